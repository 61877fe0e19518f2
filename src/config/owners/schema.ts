import * as z from 'zod';
import { scalarText, text } from '../values.js';

const ruleSchema = z
  .strictObject({
    owner: text.describe('Such as payments, "@acme/payments" or an e-mail address.'),
    test: text.optional().describe("A test's whole name or id, where * is any text."),
    file: text.optional().describe("A pattern for the test's file, as in CODEOWNERS."),
    suite: scalarText.pipe(text).optional(),
  })
  .refine(
    ({ test, file, suite }) => (test ?? file ?? suite) !== undefined,
    'expected a test, a file or a suite to own',
  );

export const ownersSchema = z.strictObject({
  rules: z
    .array(ruleSchema)
    .default([])
    .describe('The last rule that fits a test wins. They beat CODEOWNERS.'),
  codeowners: z
    .union([text, z.literal(false)], { error: 'expected a path, or false' })
    .optional()
    .describe(
      "A CODEOWNERS file, relative to this one. By default push, export and gate use the checkout's, unless this is false.",
    ),
});

export type OwnersConfig = z.output<typeof ownersSchema>;
