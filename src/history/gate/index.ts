export * from './answer.js';
export type { BaselineSource, Candidate } from './baseline.js';
export * from './gate.js';
export * from './request.js';
export { type GateRules, gateRulesSchema, overlayRules } from './rules.js';
