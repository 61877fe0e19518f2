import { parseTime } from '../../model/index.js';
import { luxon } from '../support/luxon.js';

/** An ISO time without an offset. TestNG follows it with the JVM's name for its zone. */
const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))?(?: ?([A-Z]{3,5}))?$/;

/** Only names with one meaning: IST, CST and BST each stand for several zones. */
const ZONE_NAMES: Partial<Record<string, string>> = {
  UTC: 'UTC',
  GMT: 'UTC',
  WET: 'UTC',
  WEST: 'UTC+1',
  CET: 'UTC+1',
  CEST: 'UTC+2',
  EET: 'UTC+2',
  EEST: 'UTC+3',
  MSK: 'UTC+3',
  SGT: 'UTC+8',
  HKT: 'UTC+8',
  JST: 'UTC+9',
  KST: 'UTC+9',
  AEST: 'UTC+10',
  AEDT: 'UTC+11',
  NZST: 'UTC+12',
  NZDT: 'UTC+13',
  BRT: 'UTC-3',
  EDT: 'UTC-4',
  EST: 'UTC-5',
  CDT: 'UTC-5',
  MDT: 'UTC-6',
  MST: 'UTC-7',
  PDT: 'UTC-7',
  PST: 'UTC-8',
};

function parseWithOffset(text: string): number {
  const iso = text
    .replace(/ ?(UTC|GMT)(?=[+-])/, '')
    // Java adds the region to the offset, and leaves out seconds that are zero.
    .replace(/\[[\w/+-]+\]$/, '')
    .replace(/(?<=T\d\d:\d\d)(?=[Z+-])/, ':00');
  return parseTime(iso) ?? luxon().DateTime.fromRFC2822(text.replace(/UTC$/, 'GMT')).toMillis();
}

/** Epoch milliseconds, or NaN. `zone` is that of a time that does not tell its own. */
export function parseTimestamp(text: string, zone: string): number {
  const [, date, clock = '', fraction = '0', name = ''] = LOCAL_TIME.exec(text) ?? [];
  if (date === undefined) return parseWithOffset(text);
  return (
    luxon()
      .DateTime.fromISO(`${date}T${clock}`, { zone: ZONE_NAMES[name] ?? zone })
      .toMillis() +
    Math.round(Number(`0.${fraction}`) * 1e6) / 1000
  );
}
