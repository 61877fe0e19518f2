import { ifPlausibleTime } from '../../model/index.js';
import { asDuration, asNumber, type JsonObject } from '../support/json.js';
import { asTime } from '../support/values.js';

/** As milliseconds this is 1973, and as seconds the year 5138. */
const SECONDS_BELOW = 1e11;

export function isInSeconds(value: unknown): boolean {
  return (asNumber(value) ?? Infinity) < SECONDS_BELOW;
}

/** The specification asks for epoch milliseconds; the Playwright reporter gives seconds. */
export function asCtrfTime(value: unknown): number | undefined {
  const number = asNumber(value);
  if (number === undefined) return asTime(value);
  return ifPlausibleTime(isInSeconds(number) ? number * 1000 : number);
}

/** How many milliseconds a `duration` of 1 is, where `stop - start` shows it. */
export function unitOf(raw: JsonObject): number | undefined {
  const [start, stop, duration] = [asCtrfTime(raw.start), asCtrfTime(raw.stop), asDuration(raw.duration)];
  if (start === undefined || stop === undefined || !duration) return undefined;
  const elapsed = stop - start;
  const isRounded = start % 1000 === 0 && stop % 1000 === 0;
  if (duration * 1000 > elapsed * 1.1 + (isRounded ? 1000 : 1)) return 1;
  // Set-up can take up much of the time between the two, and rounding to seconds all of it.
  return duration * 1000 >= elapsed / 2 && elapsed > (isRounded ? 1000 : 0) ? 1000 : undefined;
}

/** The unit of the durations that do not show their own: that of most that do. */
export function usualUnitOf(tests: readonly JsonObject[]): number {
  const units = tests.flatMap((test) => unitOf(test) ?? []);
  return units.filter((unit) => unit === 1000).length > units.length / 2 ? 1000 : 1;
}
