/**
 * SQLite replays a write-ahead log onto whatever file has its name, and so damages a backup that was copied over
 * the state after a crash. Every commit therefore advances a stamp, which shows whether a log continues a file.
 */
import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync } from 'node:fs';

/** A backup or a restore starts a new lineage. The width is fixed, so that each stamp overwrites the last. */
const STAMP = /testrun-stamp:([\da-f]{16}):(\d{15}):(\d{10})/;
/** After the schema and the map that auto-vacuum keeps. */
const STAMP_PAGE = 3;
const SCHEMA_VERSION_OFFSET = 40;
/** From https://www.sqlite.org/fileformat.html#the_write_ahead_log */
const LOG = { headerBytes: 32, pageSizeOffset: 8, saltOffset: 16, frameHeaderBytes: 24, frameSaltOffset: 8 };
const SALT_BYTES = 8;
const LARGEST_PAGE_BYTES = 65_536;

interface Stamp {
  lineage: string;
  commits: number;
  schemaVersion: number;
}

function format({ lineage, commits, schemaVersion }: Stamp): string {
  return `testrun-stamp:${lineage}:${String(commits).padStart(15, '0')}:${String(schemaVersion).padStart(10, '0')}`;
}

function parse(text: string): Stamp | undefined {
  const [, lineage, commits, schemaVersion] = STAMP.exec(text) ?? [];
  return lineage ? { lineage, commits: Number(commits), schemaVersion: Number(schemaVersion) } : undefined;
}

export function firstStamp(): string {
  return format({ lineage: randomBytes(8).toString('hex'), commits: 0, schemaVersion: 0 });
}

export function nextStamp(text: string, schemaVersion: number): string {
  const stamp = parse(text);
  return stamp ? format({ ...stamp, commits: stamp.commits + 1, schemaVersion }) : firstStamp();
}

function withFile<T>(path: string, use: (read: (position: number, length: number) => Buffer) => T): T {
  const file = openSync(path, 'r');
  try {
    return use((position, length) => {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(file, bytes, 0, length, position));
    });
  } finally {
    closeSync(file);
  }
}

function firstStampInLog(path: string): (Stamp & { pageSize: number }) | undefined {
  return withFile(path, (read) => {
    const header = read(0, LOG.headerBytes);
    const pageSize = header.length < LOG.headerBytes ? Infinity : header.readUInt32BE(LOG.pageSizeOffset);
    if (pageSize > LARGEST_PAGE_BYTES) return undefined;
    const salt = header.subarray(LOG.saltOffset, LOG.saltOffset + SALT_BYTES);
    for (let at = LOG.headerBytes; ; at += LOG.frameHeaderBytes + pageSize) {
      // A frame with another salt is left from before the log last started over.
      if (!read(at + LOG.frameSaltOffset, SALT_BYTES).equals(salt)) return undefined;
      if (read(at, 4).readUInt32BE() !== STAMP_PAGE) continue;
      const stamp = parse(read(at + LOG.frameHeaderBytes, pageSize).toString('latin1'));
      return stamp && { ...stamp, pageSize };
    }
  });
}

/**
 * Whether the log beside a state was written for another file. Call it only while no connection to the state is
 * open, since closing a file drops all of a process's locks on it.
 */
export function hasForeignLog(path: string): boolean {
  const logged = existsSync(`${path}-wal`) ? firstStampInLog(`${path}-wal`) : undefined;
  if (!logged || !existsSync(path)) return false;
  return withFile(path, (read) => {
    const own = parse(read((STAMP_PAGE - 1) * logged.pageSize, logged.pageSize).toString('latin1'));
    if (own?.lineage !== logged.lineage || own.commits < logged.commits - 1) return true;
    // SQLite's own `.backup` keeps the stamp, and counts the schema's versions from the start.
    return read(SCHEMA_VERSION_OFFSET, 4).readUInt32BE() < logged.schemaVersion;
  });
}
