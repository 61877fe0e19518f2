import * as z from 'zod';
import { runSchema } from '../../model/index.js';
import { headerInputSchema, testInputSchema, VERSION } from './schema.js';

/** The JSON Schema of the `testrun` format, made from the schemas that read it. */
export function testrunJsonSchema(): object {
  const run = headerInputSchema
    .extend({
      tests: z.array(testInputSchema),
      pendingTests: z
        .array(testInputSchema)
        .optional()
        .meta({ ...runSchema.shape.pendingTests.meta() }),
    })
    .meta({ id: 'run' });
  const document = z
    .intersection(
      z.object({ testrun: z.literal(VERSION).describe('The version of the format.') }),
      z.union([run, z.object({ runs: z.array(run) })]),
    )
    .meta({
      title: 'testrun',
      description: 'Test results for testrun-exporter: one run, or a list of runs.',
    });
  return z.toJSONSchema(document, { io: 'input', target: 'draft-7' });
}
