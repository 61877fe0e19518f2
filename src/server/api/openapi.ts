import swagger, { type SwaggerTransformObject } from '@fastify/swagger';
import { createJsonSchemaTransform, createJsonSchemaTransformObject } from 'fastify-type-provider-zod';
import * as z from 'zod';
import type { ServerContext } from '../context.js';
import { createFastify } from '../fastify.js';
import { registerPushRoutes } from '../push-route.js';
import { registerReadRoutes } from './routes.js';

const SECURITY_SCHEMES = {
  readPassword: { type: 'http', scheme: 'basic' },
  readToken: { type: 'http', scheme: 'bearer' },
  pushToken: { type: 'http', scheme: 'bearer' },
} as const;

const zodToJsonConfig: Pick<z.core.ToJSONSchemaParams, 'override'> = {
  override({ zodSchema, jsonSchema }) {
    // Later versions may add fields to an answer.
    if (zodSchema instanceof z.ZodObject && !zodSchema.def.catchall) delete jsonSchema.additionalProperties;
    // An answer is encoded, so a time is text: the input side of its codec.
    if (zodSchema instanceof z.ZodCodec) jsonSchema.type = z.toJSONSchema(zodSchema.def.in).type;
  },
};

/** The names of the component schemas that a part of the document refers to, directly or through one another. */
function namesUsedBy(
  part: unknown,
  schemas: Record<string, unknown>,
  names = new Set<string>(),
): Set<string> {
  for (const [, name = ''] of JSON.stringify(part).matchAll(/"#\/components\/schemas\/([^"]+)"/g))
    if (!names.has(name)) namesUsedBy(schemas[name], schemas, names.add(name));
  return names;
}

/** The provider gives every named schema of the process, twice over, and most are no part of the API. */
const withUsedSchemas: SwaggerTransformObject = (source) => {
  const document = createJsonSchemaTransformObject({ zodToJsonConfig })(source);
  const schemas = ('components' in document ? document.components?.schemas : undefined) ?? {};
  const used = namesUsedBy(document.paths, schemas);
  for (const name of Object.keys(schemas)) if (!used.has(name)) Reflect.deleteProperty(schemas, name);
  return document;
};

/** Registers the API's routes on a Fastify that never listens, so that the server starts without `@fastify/swagger`. */
export async function openApiDocument(context: ServerContext): Promise<object> {
  const app = createFastify();
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'testrun-exporter',
        version: context.version,
        description:
          'What the exporter has recorded. Times are RFC 3339, ratios run from 0 to 1, and a figure with no ' +
          'data is left out. Later versions may add fields.',
      },
      // Relative to this document, so that it holds behind a path prefix.
      servers: [{ url: '../..' }],
      security: [{}, { readPassword: [] }, { readToken: [] }],
      components: { securitySchemes: SECURITY_SCHEMES },
    },
    stripBasePath: false,
    convertConstToEnum: false,
    transform: createJsonSchemaTransform({ zodToJsonConfig }),
    transformObject: withUsedSchemas,
  });
  registerReadRoutes(app, context);
  registerPushRoutes(app, context);
  await app.ready();
  return app.swagger();
}
