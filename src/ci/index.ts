export * from './detect.js';
export { postJson, PushError, type PushTarget, type Route } from './push-client.js';
export * from './push-run.js';
