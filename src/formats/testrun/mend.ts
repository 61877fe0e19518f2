// Walks a value beside its schema, and keeps all of it that can be read.
import * as z from 'zod';
import { asNumber, asObject, type JsonObject } from '../support/json.js';

export type Path = readonly (string | number)[];

export interface Fault {
  path: Path;
  cause: string;
  /** What was done without: the field, or the nearest thing around it that is optional. */
  lost?: { path: Path; value: unknown };
}

export interface UnknownField {
  path: Path;
  name: string;
  /** The fields that its object can have. */
  shape: Shape;
}

export type Shape = Record<string, z.ZodType>;

const UNREADABLE = Symbol('unreadable');

export function unwrapped(schema: z.ZodType): z.ZodType {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodLazy
    ? unwrapped(schema.unwrap() as z.ZodType)
    : schema;
}

function causeOf(error: z.ZodError): string {
  return error.issues[0]?.message.replace(/^Invalid (input|option): /, '') ?? 'not valid';
}

/** What a value of the wrong type or letter case can only have meant. */
function meaningsOf(value: unknown): unknown[] {
  if (typeof value === 'number') return [String(value)];
  if (typeof value !== 'string') return [];
  const word = value.trim().toLowerCase();
  return [asNumber(value), word === 'true' || word === 'false' ? word === 'true' : word];
}

export class Mender {
  readonly faults: Fault[] = [];
  readonly unknown: UnknownField[] = [];

  /** The readable part of the value. Where there is none, the last fault says why. */
  mend(schema: z.ZodType, value: unknown): unknown {
    const mended = this.visit(schema, value, []);
    return mended === UNREADABLE ? undefined : mended;
  }

  private visit(given: z.ZodType, value: unknown, path: Path): unknown {
    const schema = unwrapped(given);
    const object = asObject(value);
    if (schema instanceof z.ZodObject && object) return this.visitObject(schema, object, path);
    if (schema instanceof z.ZodRecord && object) {
      const entries = Object.entries(object).map(
        ([name, field]) =>
          [name, this.visitOptional(schema.valueType as z.ZodType, field, [...path, name])] as const,
      );
      return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
    }
    if (schema instanceof z.ZodArray) {
      if (!Array.isArray(value)) this.faults.push({ path, cause: 'expected a list' });
      return [value]
        .flat()
        .map((item, index) => this.visitOptional(schema.element as z.ZodType, item, [...path, index]))
        .filter((item) => item !== undefined);
    }
    const { error } = schema.safeParse(value);
    if (!error) return value;
    this.faults.push({ path, cause: causeOf(error) });
    return meaningsOf(value).find((meaning) => schema.safeParse(meaning).success) ?? UNREADABLE;
  }

  private visitOptional(schema: z.ZodType, value: unknown, path: Path): unknown {
    const mended = this.visit(schema, value, path);
    if (mended !== UNREADABLE) return mended;
    const fault = this.faults.at(-1);
    if (fault) fault.lost = { path, value };
    return undefined;
  }

  private visitObject(schema: z.ZodObject, value: JsonObject, path: Path): unknown {
    const shape: Shape = schema.shape;
    const mended: JsonObject = {};
    for (const name of Object.keys(value)) {
      if (!Object.hasOwn(shape, name)) this.unknown.push({ path, name, shape });
    }
    for (const [name, field] of Object.entries(shape)) {
      const isOptional = field instanceof z.ZodOptional;
      if (isOptional && value[name] === undefined) continue;
      const place = [...path, name];
      mended[name] = isOptional
        ? this.visitOptional(field, value[name], place)
        : this.visit(field, value[name], place);
      if (mended[name] === UNREADABLE) return UNREADABLE;
    }
    // A rule across fields.
    const error = schema.def.checks?.length ? schema.safeParse(mended).error : undefined;
    if (!error) return mended;
    this.faults.push({ path: [...path, ...((error.issues[0]?.path ?? []) as Path)], cause: causeOf(error) });
    return UNREADABLE;
  }
}
