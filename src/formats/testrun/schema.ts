import * as z from 'zod';
import { checkSchema, groupSchema, runSchema, stepFields, testSchema } from '../../model/index.js';

export const VERSION = 1;

// The model's schemas, with what can be worked out made optional.

const checksSchema = z
  .array(
    checkSchema
      .partial({ outcome: true })
      .refine((check) => check.outcome !== undefined || check.unplaced, {
        path: ['outcome'],
        error: 'required, unless the check is unplaced',
      })
      .meta({ id: 'check' }),
  )
  .optional();

const stepInputFields = stepFields.partial({ outcome: true }).extend({ checks: checksSchema });

export interface StepInput extends z.output<typeof stepInputFields> {
  steps?: StepInput[];
}

const stepsSchema: z.ZodOptional<z.ZodType<StepInput[]>> = z
  .array(stepInputFields.extend({ steps: z.lazy(() => stepsSchema).optional() }))
  .meta({ id: 'steps' })
  .optional();

const attemptSchema = testSchema.shape.otherAttempts.unwrap().element.extend({ steps: stepsSchema });

export const testInputSchema = testSchema
  .partial({ key: true, id: true, flaky: true })
  .extend({ steps: stepsSchema, checks: checksSchema, otherAttempts: z.array(attemptSchema).optional() })
  .meta({ id: 'test' });

/** A run without its tests, which are read one by one. */
export const headerInputSchema = runSchema
  .omit({ tests: true, pendingTests: true })
  .partial({ format: true, key: true, completion: true })
  .extend({
    groups: z.array(groupSchema.partial({ key: true })).optional(),
    model: z.string().optional().describe('For the tests that name none.'),
    configuration: z.string().optional().describe('For the tests that name none.'),
  });

export type CheckInput = NonNullable<z.output<typeof checksSchema>>[number];
export type TestInput = z.output<typeof testInputSchema>;
export type HeaderInput = z.output<typeof headerInputSchema>;
