import type * as z from 'zod';
import { failureSchema } from './failure.js';

export interface JsonResponse<Schema extends z.ZodType> {
  description: string;
  content: { 'application/json': { schema: Schema } };
}

export function jsonResponse<Schema extends z.ZodType>(
  description: string,
  schema: Schema,
): JsonResponse<Schema> {
  return { description, content: { 'application/json': { schema } } };
}

/** A route's error responses, from the reason for each status. */
export function failureResponses(reasons: Record<number, string>): object {
  return Object.fromEntries(
    Object.entries(reasons).map(([status, reason]) => [status, jsonResponse(reason, failureSchema)]),
  );
}
