export * from './detect.js';
export { PushError, type PushTarget } from './push-client.js';
export * from './push-run.js';
