export * from './batch.js';
export * from './delivery.js';
export * from './destination.js';
export type { HealthState } from './destination-health.js';
export type { Span, SpanOptions } from './span.js';
export * from './transport.js';
