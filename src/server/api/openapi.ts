import { z } from 'zod';
import { failureSchema } from './failure.js';
import { describeGate } from './openapi-gate.js';
import { describePush } from './openapi-push.js';
import { API_ROOT, type Operation, OPERATIONS } from './operations.js';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const SECURITY_SCHEMES = {
  readPassword: { type: 'http', scheme: 'basic' },
  readToken: { type: 'http', scheme: 'bearer' },
  pushToken: { type: 'http', scheme: 'bearer' },
};

/** Gathers the schemas that have an id under `components`, where OpenAPI wants them. */
class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  /** Times are text on the wire, which is the input side of their codec. */
  convert(schema: z.ZodType): JsonSchema {
    const text = JSON.stringify(z.toJSONSchema(z.object({ schema }), { io: 'input' }));
    const { properties, $defs } = JSON.parse(
      text.replaceAll('"#/$defs/', '"#/components/schemas/'),
    ) as JsonSchema;
    Object.assign(this.schemas, $defs);
    return properties?.schema as JsonSchema;
  }

  content(description: string, schema: z.ZodType): object {
    return { description, content: { 'application/json': { schema: this.convert(schema) } } };
  }
}

function describeRead({ id, path, summary, query, answer }: Operation, components: Components): object {
  const hasKey = path.includes('{key}');
  const inQuery = Object.entries<z.ZodType>(query.shape).map(([name, field]) => {
    const { description, ...schema } = components.convert(field);
    return { name, in: 'query', description, schema };
  });
  const inPath = hasKey ? [{ name: 'key', in: 'path', required: true, schema: { type: 'string' } }] : [];
  return {
    operationId: id,
    summary,
    parameters: [...inPath, ...inQuery],
    responses: {
      200: components.content(summary, answer),
      400: components.content('A parameter is unknown or wrong', failureSchema),
      401: components.content('Credentials are configured, and missing or wrong', failureSchema),
      ...((hasKey || 'base' in query.shape) && {
        404: components.content('Nothing has this key', failureSchema),
      }),
    },
  };
}

export function openApiDocument(version: string): object {
  const components = new Components();
  const paths: Record<string, object> = Object.fromEntries(
    OPERATIONS.map((operation) => [API_ROOT + operation.path, { get: describeRead(operation, components) }]),
  );
  const runs = `${API_ROOT}/runs`;
  paths[runs] = { ...paths[runs], post: describePush((text, schema) => components.content(text, schema)) };
  paths[`${API_ROOT}/gate`] = { post: describeGate((text, schema) => components.content(text, schema)) };
  return {
    openapi: '3.1.0',
    info: {
      title: 'testrun-exporter',
      version,
      description:
        'What the exporter has recorded. Times are RFC 3339, ratios run from 0 to 1, and a figure with no ' +
        'data is left out. Later versions may add fields.',
    },
    // Relative to this document, so that it holds behind a path prefix.
    servers: [{ url: '../..' }],
    paths,
    security: [{}, { readPassword: [] }, { readToken: [] }],
    components: { schemas: components.schemas, securitySchemes: SECURITY_SCHEMES },
  };
}
