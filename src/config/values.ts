import * as z from 'zod';
import { labelNameFault } from '../metrics/index.js';
import { isHttpUrl, parseDuration } from '../model/index.js';

function parsedText<T>(parse: (text: string) => T | undefined, expected: string): z.ZodType<T, string> {
  return z.string({ error: `expected ${expected}` }).transform((text, context) => {
    const value = parse(text);
    if (value !== undefined) return value;
    context.issues.push({ code: 'custom', input: text, message: `expected ${expected}` });
    return z.NEVER;
  });
}

/** Node's timers overflow past this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Text such as `90s`, read as milliseconds. */
export const duration = parsedText(parseDuration, 'a duration with a unit, such as 90s, 15m, 12h or 30d');
export const interval = duration.refine(
  (ms) => ms >= 1 && ms <= LONGEST_TIMER_MS,
  'expected between 1ms and 24d',
);

function parseSize(text: string): number | undefined {
  const [, amount, prefix = '', binary] = /^(\d+(?:\.\d+)?)\s*([kmgt]?)(i?)b$/i.exec(text.trim()) ?? [];
  const bytes = Math.round(
    Number(amount) * (binary ? 1024 : 1000) ** ' kmgt'.indexOf(prefix.toLowerCase() || ' '),
  );
  return bytes > 0 ? bytes : undefined;
}

/** Text such as `128MiB`, read as bytes. */
export const size = parsedText(parseSize, 'a size with a unit, such as 128MiB or 2GB');

export const httpUrl = z.string().refine(isHttpUrl, 'expected a URL that starts with http:// or https://');

export const text = z.string().min(1, 'must not be empty');

/** YAML reads `2024` and `true` as a number and a boolean, which is not what a label's author means. */
export const scalarText = z
  .union([z.string(), z.number(), z.boolean()], { error: 'expected text' })
  .transform(String);

export const labels = z.record(z.string(), scalarText).check((context) => {
  for (const name of Object.keys(context.value)) {
    const message = labelNameFault(name);
    if (message) context.issues.push({ code: 'custom', input: name, path: [name], message });
  }
});
