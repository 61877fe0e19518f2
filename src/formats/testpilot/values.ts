import {
  CACHE_STATUSES,
  ifPlausibleTime,
  type Outcome,
  parseDuration,
  parseTime,
} from '../../model/index.js';
import { asArray, asNumber, asObject, type JsonObject } from '../support/json.js';

/** Protobuf JSON tools may write `start_time` for `startTime`. Returns the object itself where none does. */
export function camelCased(value: unknown): JsonObject | undefined {
  const object = asObject(value);
  for (const key in object) {
    if (!key.includes('_')) continue;
    return Object.fromEntries(
      Object.entries(object).map(([name, field]) => [
        name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
        field,
      ]),
    );
  }
  return object;
}

/** Reads an enum by number or by name. An absent one is zero; one from a newer TestPilot is `unknown`. */
function enumReader<const Name extends string>(prefix: string, names: readonly Name[]) {
  return (value: unknown): Name | 'unknown' => {
    const number = asNumber(value ?? 0);
    if (number !== undefined) return names[number] ?? 'unknown';
    const spelled = typeof value === 'string' ? value.toLowerCase().replace(prefix, '') : '';
    return names.find((name) => name === spelled) ?? 'unknown';
  };
}

export const statusOf = enumReader('status_', [
  'unspecified',
  'pending',
  'succeeded',
  'failed',
  'incomplete',
]);
export const stepTypeOf = enumReader('step_type_', [
  'unspecified',
  'regular_action',
  'form_filling',
  'verification',
]);
export const readCacheStatus = enumReader('cache_status_', CACHE_STATUSES);
export const executionModeOf = enumReader('execution_mode_', [
  'unspecified',
  'cua',
  'cache',
  'cache_fallback_to_cua',
  'fallback_to_cua',
  'non_cua',
  'script',
  'form_filler',
]);

export function outcomeOf(status: ReturnType<typeof statusOf>): Outcome {
  if (status === 'succeeded') return 'passed';
  return status === 'failed' ? 'failed' : 'incomplete';
}

/** Collects the fields that are present but cannot be read, so that no figure goes missing in silence. */
export class Faults {
  readonly fields: string[] = [];

  duration(value: unknown, field: string): number | undefined {
    if (value === undefined || value === null || value === '') return undefined;
    const ms = typeof value === 'string' ? parseDuration(value) : undefined;
    if (ms === undefined) this.fields.push(`${field} is not a duration such as "1m30.5s"`);
    return ms;
  }

  time(value: unknown, field: string): number | undefined {
    if (value === undefined || value === null || value === '') return undefined;
    const time = typeof value === 'string' ? parseTime(value) : undefined;
    if (time === undefined) this.fields.push(`${field} is not an RFC 3339 time with an offset`);
    // Go writes year 1 for a time that was never set.
    return ifPlausibleTime(time);
  }

  /** The objects of a list, with either spelling of their keys. */
  objects(value: unknown, field: string): JsonObject[] {
    if (value === undefined || value === null) return [];
    const objects = asArray(value)
      .map(camelCased)
      .filter((item) => item !== undefined);
    if (!Array.isArray(value) || objects.length < value.length)
      this.fields.push(`${field} is not a list of objects`);
    return objects;
  }
}
