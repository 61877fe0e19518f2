import { isPlausibleTime, type ResultNode, roundToMicroseconds } from '../../model/index.js';
import { asDuration, asNumber } from '../support/json.js';
import { attributeOf, type XmlElement } from '../support/xml.js';
import { luxon } from '../support/luxon.js';

/** `20261102 02:00:00.000` until version 6, and ISO 8601 since. Neither has a zone. */
const STAMP = /^(\d{4})-?(\d\d)-?(\d\d)[T ](\d\d:\d\d):(\d\d)(?:\.(\d+))?$/;

/** A status's start as written, to the millisecond, so that it is the same in either form and in any zone. */
export function stampOf(status: XmlElement | undefined): string | undefined {
  const text = attributeOf(status, 'start') ?? attributeOf(status, 'starttime');
  return text?.replace(/\D/g, '').padEnd(17, '0').slice(0, 17).replace(/^0+$/, '') || undefined;
}

export class Times {
  /** The line of the first time that could not be read. */
  faultAt: number | undefined;
  /** A zone's rules are slow to look up, and a file has thousands of times a minute. */
  private readonly minutes = new Map<string, number>();

  constructor(private readonly zone: string) {}

  of(status: XmlElement | undefined): Pick<ResultNode, 'startTime' | 'durationMs'> {
    if (!status) return {};
    const startTime = this.time(status, 'start') ?? this.time(status, 'starttime');
    const [seconds, ms] = ['elapsed', 'elapsedtime'].map((name) => asNumber(status.attributes[name]));
    const measured = (this.time(status, 'endtime') ?? NaN) - (startTime ?? NaN);
    const duration = seconds === undefined ? (ms ?? measured) : seconds * 1000;
    return { startTime, durationMs: asDuration(roundToMicroseconds(duration)) };
  }

  private time(status: XmlElement, name: string): number | undefined {
    const text = attributeOf(status, name);
    if (text === undefined || text === 'N/A') return undefined;
    const [, year = '', month = '', day = '', clock = '', seconds, fraction = '0'] = STAMP.exec(text) ?? [];
    const minute = `${year}-${month}-${day}T${clock}`;
    const start =
      this.minutes.get(minute) ?? luxon().DateTime.fromISO(minute, { zone: this.zone }).toMillis();
    this.minutes.set(minute, start);
    const time = start + Math.round(Number(`${seconds ?? ''}.${fraction}`) * 1e6) / 1000;
    if (isPlausibleTime(time)) return time;
    this.faultAt ??= status.line;
    return undefined;
  }
}
