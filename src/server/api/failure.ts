import * as z from 'zod';

/** The request cannot be answered. The message is for whoever sent it. */
export class RequestError extends Error {
  constructor(
    readonly statusCode: 400 | 404,
    message: string,
  ) {
    super(message);
  }
}

export const failureSchema = z
  .object({ error: z.string().describe('What went wrong, as a sentence.') })
  .meta({ id: 'Failure' });
