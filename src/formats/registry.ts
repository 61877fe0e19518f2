import { FORMAT_NAMES, type FormatName } from '../model/index.js';
import { allure } from './allure/index.js';
import { ctrf } from './ctrf/index.js';
import { cucumber } from './cucumber/index.js';
import type { Format } from './format.js';
import { halos } from './halos/index.js';
import { inspect } from './inspect/index.js';
import { junit } from './junit/index.js';
import { midscene } from './midscene/index.js';
import { playwrightTrace } from './playwright-trace/index.js';
import { playwright } from './playwright/index.js';
import { promptfoo } from './promptfoo/index.js';
import { robot } from './robot/index.js';
import { testpilot } from './testpilot/index.js';
import { testrun } from './testrun/index.js';
import { trx } from './trx/index.js';

const BY_NAME: Record<FormatName, Format> = {
  allure,
  ctrf,
  cucumber,
  halos,
  inspect,
  junit,
  midscene,
  playwright,
  'playwright-trace': playwrightTrace,
  promptfoo,
  robot,
  testpilot,
  testrun,
  trx,
};

/** In the model's order, which is the order in which they are offered a file. */
export const FORMATS: readonly Format[] = FORMAT_NAMES.map((name) => BY_NAME[name]);
