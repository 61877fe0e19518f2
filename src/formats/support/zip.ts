import { crc32, inflateRawSync } from 'node:zlib';
import { codeOf, UnreadableError } from '../../model/index.js';
import type { SourceFile } from './source-file.js';
import { decodeZstd } from './zstd.js';

export interface Zip {
  /** In the archive's order, without folders. A name that was written twice stands for its last content. */
  readonly names: string[];
  /** Unpacks one member. Every call counts against the file's size limit. Throws `UnreadableError`. */
  read(name: string): Buffer;
}

interface Member {
  /** Problems give this in place of the name, which is text from the file. */
  number: number;
  isEncrypted: boolean;
  method: number;
  checksum: number;
  packedBytes: number;
  offset: number;
}

// The layout is that of PKWARE's APPNOTE.TXT, section 4.3.
const LOCAL_HEADER = Buffer.from('PK\x03\x04', 'latin1');
const DIRECTORY_ENTRY = Buffer.from('PK\x01\x02', 'latin1');
const DIRECTORY_END = Buffer.from('PK\x05\x06', 'latin1');
const ZIP64_LOCATOR = Buffer.from('PK\x06\x07', 'latin1');
const SEE_ZIP64 = 0xffffffff;
const STORED = 0;
const DEFLATE = 8;
const ZSTD = 93;
/** How much of each end of an oversized archive is searched for names. */
const PEEK_BYTES = 1024 * 1024;

function hasAt(bytes: Buffer, signature: Buffer, at: number): boolean {
  return at >= 0 && signature.equals(bytes.subarray(at, at + signature.length));
}

function zip64Values(extra: Buffer): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue;
    const length = Math.min(3, extra.readUInt16LE(at + 2) >> 3);
    return Array.from({ length }, (_, index) => Number(extra.readBigUInt64LE(at + 4 + index * 8)));
  }
  return [];
}

function findDirectory(bytes: Buffer): { start: number; count: number } {
  const end = bytes.lastIndexOf(DIRECTORY_END);
  if (end < 0 || end + 22 > bytes.length || end < bytes.length - 22 - 0xffff) {
    throw new UnreadableError('truncated', `the archive ends early, at byte ${bytes.length}`);
  }
  if (!hasAt(bytes, ZIP64_LOCATOR, end - 20)) {
    return { start: bytes.readUInt32LE(end + 16), count: bytes.readUInt16LE(end + 10) };
  }
  const end64 = Number(bytes.readBigUInt64LE(end - 12));
  return {
    start: Number(bytes.readBigUInt64LE(end64 + 48)),
    count: Number(bytes.readBigUInt64LE(end64 + 32)),
  };
}

function readDirectory(bytes: Buffer): Map<string, Member> {
  const members = new Map<string, Member>();
  const { start, count } = findDirectory(bytes);
  for (let number = 1, at = start; number <= count; number++) {
    if (!hasAt(bytes, DIRECTORY_ENTRY, at)) throw new RangeError('no directory entry');
    const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
    const extraEnd = nameEnd + bytes.readUInt16LE(at + 30);
    const wide = zip64Values(bytes.subarray(nameEnd, extraEnd));
    const [, packedBytes = 0, offset = 0] = [24, 20, 42]
      .map((field) => bytes.readUInt32LE(at + field))
      .map((value) => (value === SEE_ZIP64 ? wide.shift() : value));
    // Windows PowerShell writes its own separator, against the specification.
    const name = bytes.toString('utf8', at + 46, nameEnd).replaceAll('\\', '/');
    if (!name.endsWith('/')) {
      const isEncrypted = (bytes.readUInt16LE(at + 8) & 1) === 1;
      const [method, checksum] = [bytes.readUInt16LE(at + 10), bytes.readUInt32LE(at + 16)];
      members.set(name, { number, isEncrypted, method, checksum, packedBytes, offset });
    }
    at = extraEnd + bytes.readUInt16LE(at + 32);
  }
  return members;
}

/** `undefined` where the content is longer than `limit`. The size that a header claims is never used. */
function unpack(bytes: Buffer, member: Member, limit: number): Buffer | undefined {
  const { number, method, offset } = member;
  if (member.isEncrypted || ![STORED, DEFLATE, ZSTD].includes(method)) {
    const cause = member.isEncrypted ? 'is encrypted' : `uses compression method ${method}`;
    throw new UnreadableError('unsupported', `member ${number} of the archive ${cause}`);
  }
  const start = offset + 30 + bytes.readUInt16LE(offset + 26) + bytes.readUInt16LE(offset + 28);
  const packed = bytes.subarray(start, start + member.packedBytes);
  if (method === STORED) return packed;
  const stop = new Error('over the limit');
  try {
    if (method === DEFLATE) return inflateRawSync(packed, { maxOutputLength: limit + 1 });
    const blocks: Uint8Array[] = [];
    let length = 0;
    decodeZstd(packed, (block) => {
      if ((length += block.length) > limit) throw stop;
      blocks.push(block);
    });
    return Buffer.concat(blocks);
  } catch (error) {
    if (error === stop || codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw error;
  }
}

function orMalformed<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof UnreadableError ? error : new UnreadableError('malformed', `${what} is damaged`);
  }
}

/** Opens an archive in memory. Throws `UnreadableError` for one that is cut, damaged or too large. */
export function openZip(file: SourceFile): Zip {
  const bytes = file.bytes();
  const members = orMalformed("the archive's directory", () => readDirectory(bytes));
  let remaining = file.maxBytes;
  const read = (name: string): Buffer => {
    const member = members.get(name);
    if (!member) throw new UnreadableError('invalid', 'a member of the archive is missing');
    return orMalformed(`member ${member.number} of the archive, at byte ${member.offset},`, () => {
      const content = unpack(bytes, member, remaining);
      if (!content || content.length > remaining) {
        remaining = 0;
        throw new UnreadableError(
          'too_large',
          `it unpacks to more than the limit of ${file.maxBytes} bytes (limits.file_size)`,
        );
      }
      remaining -= content.length;
      if (crc32(content) !== member.checksum) throw new Error('wrong checksum');
      return content;
    });
  };
  return { names: [...members.keys()], read };
}

function* localNames(bytes: Buffer): Generator<string> {
  for (let at = 0; at >= 0 && at + 30 <= bytes.length;) {
    const nameEnd = at + 30 + bytes.readUInt16LE(at + 26);
    yield bytes.toString('utf8', at + 30, nameEnd);
    // A streamed member has no size here, so the next header is searched for.
    const packedBytes = bytes.readUInt32LE(at + 18);
    at = bytes.indexOf(LOCAL_HEADER, nameEnd + (packedBytes === SEE_ZIP64 ? 0 : packedBytes));
  }
}

function* directoryNames(bytes: Buffer): Generator<string> {
  for (let at = bytes.indexOf(DIRECTORY_ENTRY); at >= 0 && at + 46 <= bytes.length;) {
    const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
    yield bytes.toString('utf8', at + 46, nameEnd);
    at = bytes.indexOf(DIRECTORY_ENTRY, nameEnd);
  }
}

/** Whether an archive that `openZip` may refuse has a member whose name matches. Never throws. */
export function looksLikeZipWith(file: SourceFile, pattern: RegExp): boolean {
  const hasMatch = (names: Iterable<string>): boolean => {
    for (const name of names) if (name.search(pattern) >= 0) return true;
    return false;
  };
  try {
    if (file.syntax() !== 'zip') return false;
    if (file.size <= file.maxBytes) return hasMatch(localNames(file.bytes()));
    const peek = (position: number): Buffer => file.bytesFrom(Math.max(0, position), PEEK_BYTES);
    return hasMatch(localNames(peek(0))) || hasMatch(directoryNames(peek(file.size - PEEK_BYTES)));
  } catch {
    return false;
  }
}
