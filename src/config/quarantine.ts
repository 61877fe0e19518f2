import * as z from 'zod';
import { parseTime, type Quarantine } from '../model/index.js';
import { scalarText, text } from './values.js';

const DAY_MS = 86_400_000;
const EXPECTED_END = 'expected a date such as 2027-01-31, or a time such as 2027-01-31T18:00:00+01:00';

const words = z.string().trim().min(1, 'must not be empty');

/** A date includes its whole day, in UTC. */
function quarantineEndOf(until: string): number | undefined {
  const dayStart = parseTime(`${until}T00:00:00Z`);
  return dayStart === undefined ? parseTime(until) : dayStart + DAY_MS;
}

export const quarantineSchema = z
  .strictObject({
    pattern: words.describe("A test's whole name or id, where * is any text."),
    reason: words.describe('Why, such as a ticket.'),
    until: z
      .string({ error: EXPECTED_END })
      .refine((until) => quarantineEndOf(until) !== undefined, EXPECTED_END)
      .describe('The last day, in UTC, such as 2027-01-31. Or a time with an offset.'),
    suite: scalarText.pipe(text).optional().describe('By default every suite.'),
  })
  .transform((entry): Quarantine => ({ ...entry, endsAt: quarantineEndOf(entry.until) ?? 0 }));
