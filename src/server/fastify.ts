import Fastify, { type FastifyInstance, type FastifyServerOptions } from 'fastify';
import { serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';

function noCompiler(): never {
  throw new Error('Routes have zod schemas, and no JSON Schema');
}

/** A Fastify whose route schemas are zod's. Its own schema compilers are slow to load, and are left out. */
export function createFastify(options: FastifyServerOptions = {}): FastifyInstance {
  return Fastify({
    ...options,
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
  })
    .setValidatorCompiler(validatorCompiler)
    .setSerializerCompiler(serializerCompiler);
}
