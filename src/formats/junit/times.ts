import { type Attempt, ifPlausibleTime, isPlausibleTime, roundToMicroseconds } from '../../model/index.js';
import { asDuration } from '../support/json.js';
import { parseTimestamp } from './timestamp.js';
import { attributeOf, type XmlElement } from '../support/xml.js';

const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** One thousand and more in English; a little over one in German. */
const AMBIGUOUS = /^[1-9]\d{0,2},\d{3}$/;

function usesDecimalPoint({ attributes, children }: XmlElement): boolean {
  return /\.\d+\s*$/.test(attributes.time ?? '') || children.some(usesDecimalPoint);
}

/** Reads the times of one file, and notes those that are there but cannot be read. */
export class Times {
  /** Each cause, with the first line that has it. */
  readonly faults = new Map<string, number>();
  private readonly parsed = new Map<string, number>();
  private hasDecimalPoints: boolean | undefined;

  constructor(
    private readonly root: XmlElement,
    private readonly zone: string,
  ) {}

  /** Epoch milliseconds. A placeholder date, such as year 1, is no time. */
  start(element: XmlElement | undefined): number | undefined {
    const text = attributeOf(element, 'timestamp');
    if (!element || text === undefined) return undefined;
    const time = this.parsed.get(text) ?? parseTimestamp(text, this.zone);
    this.parsed.set(text, time);
    if (Number.isNaN(time)) this.fault('a timestamp is not an ISO 8601 or RFC 2822 time', element);
    return ifPlausibleTime(time);
  }

  /** The timestamp as written, for keys: a change of the zone setting must not make a known result new. */
  stamp(element: XmlElement | undefined): string | undefined {
    return this.start(element) === undefined ? undefined : attributeOf(element, 'timestamp');
  }

  /** Milliseconds, from seconds in the number format of whatever locale the tests ran in. */
  duration(element: XmlElement): number | undefined {
    const text = attributeOf(element, 'time')?.replace(/[\s'’]|s$/g, '');
    if (text === undefined) return undefined;
    const plain = this.hasDecimalComma(text)
      ? text.replaceAll('.', '').replace(',', '.')
      : text.replaceAll(',', '');
    if (NUMBER.test(plain)) return asDuration(Math.round(Number(plain) * 1e9) / 1e6);
    // Some JavaScript reporters write these for a test that did not run.
    if (!/^(NaN|undefined|null)$/.test(text)) this.fault('a time is not a number of seconds', element);
    return undefined;
  }

  private fault(cause: string, { line }: XmlElement): void {
    if (!this.faults.has(cause)) this.faults.set(cause, line);
  }

  private hasDecimalComma(text: string): boolean {
    if (AMBIGUOUS.test(text)) return !(this.hasDecimalPoints ??= usesDecimalPoint(this.root));
    return /^[^,]*,[^,.]*$/.test(text);
  }
}

export function totalDuration(attempts: readonly Attempt[]): number {
  return attempts.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
}

/**
 * Gives the attempts that have no start one, in order. Where they add up to more than the time available they
 * ran in parallel, and are overlapped so that the run does not seem longer than it was.
 */
export function layOut(attempts: readonly Attempt[], start: number, availableMs: number | undefined): void {
  const total = totalDuration(attempts);
  const room = availableMs || total;
  let elapsed = 0;
  for (const attempt of attempts) {
    const { durationMs = 0 } = attempt;
    const offset =
      total > room ? Math.min((elapsed * room) / total, Math.max(0, room - durationMs)) : elapsed;
    elapsed += durationMs;
    if (attempt.startTime !== undefined || !isPlausibleTime(start + offset)) continue;
    attempt.startTime = roundToMicroseconds(start + offset);
    attempt.timeEstimated = true;
  }
}
