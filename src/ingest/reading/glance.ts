import { extname } from 'node:path';
import type { Format } from '../../formats/format.js';
import { HEADER, START } from '../../formats/inspect/archive.js';
import type { SourceFile } from '../../formats/support/source-file.js';
import { openZip } from '../../formats/support/zip.js';
import { isPlausibleTime } from '../../model/index.js';

const FIELD = /\b(?:start\w{0,8}|timestamp|generated|created\w{0,3})"?\s?[:=]\s?"?/;
const TIMES = [
  /\d{4}-\d\d-\d\d[T ][\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d)?/,
  // Robot Framework before version 7, and Mocha.
  /\d{8} [\d:.]{8,12}/,
  /\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT/,
  // Epoch milliseconds or seconds.
  /\d{10}(?:\d{3})?(?:\.\d+)?\b/,
];
const TIME_FIELD = new RegExp(`${FIELD.source}(${TIMES.map(({ source }) => source).join('|')})`, 'gi');
const PLAYWRIGHT_HEAD = /^\s*\{\s*"config"\s*:/;
const HEADER_BYTES = 8192;
const HALOS_SWEEP = /.*multi-test-(\d{8})-(\d\d)(\d\d)(\d\d)/;

function parse(text: string): number {
  if (/^[\d.]+$/.test(text)) return Number(text) * (Number(text) < 1e10 ? 1000 : 1);
  return Date.parse(text.replace(/^(\d{4})(\d\d)(\d\d) /, '$1-$2-$3T'));
}

function* timesIn(text: string): Generator<number, undefined> {
  for (const [, value = ''] of text.matchAll(TIME_FIELD)) {
    const time = parse(value);
    if (isPlausibleTime(time)) yield time;
  }
}

function statedStartOf(file: SourceFile): number | undefined {
  // Most of a sweep's files have no time but that in its folder's name.
  const sweep = HALOS_SWEEP.exec(file.directory);
  if (sweep) return parse(`${sweep[1]} ${sweep.slice(2).join(':')}`);
  if (/\.eval$/i.test(file.name)) {
    const zip = openZip(file);
    const header = zip.read(zip.names.includes(START) ? START : HEADER);
    return timesIn(header.toString('latin1', 0, HEADER_BYTES)).next().value;
  }
  // Playwright's report ends with its start. It begins with a config of any length, which may quote other times.
  if (PLAYWRIGHT_HEAD.test(file.head())) return [...timesIn(file.tail())].at(-1);
  return timesIn(file.head()).next().value;
}

/** What a small part of a file tells. A backlog is sorted by this, since reading it twice would double the work. */
export interface Glance {
  /** About when its run began. */
  start: number;
  /** False where that is only when the file was written. */
  isStartStated: boolean;
  /** Its format and extension; '' where it takes more to tell. Unset where no format would read it. */
  kind: string | undefined;
  bytes: number;
}

export const NO_GLANCE: Glance = { start: 0, isStartStated: false, kind: '', bytes: 0 };

export function glanceAt(file: SourceFile, formats: readonly Format[]): Glance {
  const glance = { ...NO_GLANCE, start: file.mtimeMs, bytes: file.size };
  try {
    const answers = formats.map((format) => format.recognise(file));
    const owner = formats[answers.indexOf('yes')];
    const kind = owner ? owner.name + extname(file.name) : answers.includes('maybe') ? '' : undefined;
    const start = statedStartOf(file);
    return start ? { ...glance, kind, start, isStartStated: true } : { ...glance, kind };
  } catch {
    // Reading it will say what is wrong.
    return glance;
  }
}
