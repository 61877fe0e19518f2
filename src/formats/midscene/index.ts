import type { Format } from '../format.js';
import { readReport, recognise, RUN_TIMEOUT_MS } from './report.js';
import { reconcile } from './runners.js';

export const midscene: Format = {
  name: 'midscene',
  timeoutMs: RUN_TIMEOUT_MS,
  recognise,
  read: readReport,
  reconcile,
};
