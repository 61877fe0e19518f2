import * as z from 'zod';
import { RequestError } from './failure.js';

export const MAX_LIMIT = 200;
const MAX_TEXT_LENGTH = 256;

function wholeNumber(min: number, max: number): z.ZodCoercedNumber {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

export const textParameter = z
  .string()
  .max(MAX_TEXT_LENGTH, { error: `expected at most ${MAX_TEXT_LENGTH} characters` })
  .optional();

export function choiceParameter<const Value extends string>(
  values: readonly Value[],
): z.ZodOptional<z.ZodEnum<{ [Each in Value]: Each }>> {
  return z.enum(values, { error: `expected one of ${values.join(', ')}` }).optional();
}

export const dateParameter = z.iso.date({ error: 'expected a date such as 2026-11-02' }).optional();

export const pageParameters = {
  limit: wholeNumber(1, MAX_LIMIT).default(50).describe('How many to return.'),
  offset: wholeNumber(0, 1e9).default(0).describe('How many to pass over first.'),
};

/** A form sends its empty fields too, so an empty value counts as none. Other names are passed over. */
export function givenParameters(schema: z.ZodObject, query: unknown): Record<string, unknown> {
  const given = Object.entries(query ?? {}).filter(
    ([name, value]) => Object.hasOwn(schema.shape, name) && value !== '',
  );
  const repeated = given.find(([, value]) => Array.isArray(value));
  if (repeated) throw new RequestError(400, `The parameter "${repeated[0]}" is given more than once.`);
  return Object.fromEntries(given);
}

export function wrongParameter(name: PropertyKey | undefined, cause: string | undefined): RequestError {
  return new RequestError(400, `The parameter "${String(name)}" is wrong: ${cause}.`);
}

/** For pages, which take several queries from one address. */
export function parseQuery<Schema extends z.ZodObject>(schema: Schema, query: unknown): z.output<Schema> {
  const result = schema.safeParse(givenParameters(schema, query));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw wrongParameter(issue?.path[0], issue?.message);
}

/** For scripts, to which a misspelt filter would otherwise give everything. */
export function refuseUnknownParameters(schema: z.ZodObject, query: unknown): void {
  const known = Object.keys(schema.shape);
  const unknown = Object.keys(query ?? {}).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new RequestError(
    400,
    `There is no parameter "${unknown}". This route takes ${known.join(', ') || 'none'}.`,
  );
}
