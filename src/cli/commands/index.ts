import { adminCommand } from './admin.js';
import { backfillCommand } from './backfill.js';
import { checkCommand } from './check.js';
import { compareCommand } from './compare.js';
import { demoCommand } from './demo.js';
import { exportCommand } from './export.js';
import { gateCommand } from './gate.js';
import { inspectCommand } from './inspect.js';
import { pushCommand } from './push.js';
import { serveCommand } from './serve.js';

/** In the order that --help lists them. */
export const COMMANDS = [
  serveCommand,
  inspectCommand,
  exportCommand,
  pushCommand,
  compareCommand,
  gateCommand,
  backfillCommand,
  adminCommand,
  demoCommand,
  checkCommand,
];
