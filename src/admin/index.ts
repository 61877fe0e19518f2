export * from './accept.js';
export * from './action.js';
export * from './forget.js';
export * from './redact.js';
export * from './rename.js';
