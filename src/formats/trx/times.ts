import { type ResultNode, roundToMicroseconds } from '../../model/index.js';
import { asDuration } from '../support/json.js';
import { asTime } from '../support/values.js';
import { attributeOf, type XmlElement } from '../support/xml.js';

/** .NET's `TimeSpan`: `[days.]hours:minutes:seconds[.fraction]`. */
const TIME_SPAN = /^(?:(\d+)\.)?(\d+):(\d\d):(\d\d(?:\.\d+)?)$/;
/** A result's times and its duration come from two clocks. */
const CLOCKS_DIFFER_MS = 1;

/** What the test framework measured, which is what a JUnit logger writes too. */
export function statedDurationOf(result: XmlElement): number | undefined {
  const [, days = 0, hours, minutes, seconds] = TIME_SPAN.exec(attributeOf(result, 'duration') ?? '') ?? [];
  const total = ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
  return asDuration(roundToMicroseconds(total * 1000));
}

export function periodOf(element: XmlElement | undefined, from: string, to: string): ResultNode {
  const [startTime, end] = [from, to].map((name) => asTime(attributeOf(element, name)));
  return { startTime, durationMs: asDuration(roundToMicroseconds((end ?? NaN) - (startTime ?? NaN))) };
}

/** `isShared` where other rows of its test have the same start and end. */
export function timesOf(result: XmlElement, isShared: boolean): ResultNode {
  const { startTime, durationMs: between } = periodOf(result, 'startTime', 'endTime');
  const stated = statedDurationOf(result);
  if (startTime === undefined || between === undefined || stated === undefined)
    return { startTime, durationMs: stated ?? between };
  // Older NUnit adapters give whole seconds.
  const isCoarse =
    startTime % 1000 === 0 && between % 1000 === 0 && Math.abs(stated - between) > CLOCKS_DIFFER_MS;
  if (isShared || isCoarse) return { startTime, durationMs: stated, timeEstimated: true };
  if (stated <= between + CLOCKS_DIFFER_MS) return { startTime, durationMs: between };
  // xUnit's adapter sets neither time, so both are the moment at which it reported the result.
  return { startTime: roundToMicroseconds(startTime + between - stated), durationMs: stated };
}
