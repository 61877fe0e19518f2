import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { allureResult } from '../../support/allure.js';
import { cucumberJson, cucumberMessages, ndjson } from '../../support/cucumber.js';
import { tempDir, writeTree } from '../../support/files.js';
import { sweepFiles } from '../../support/halos.js';
import { junitCase, junitReport, junitSuite } from '../../support/junit.js';
import { dumpOf, reportOf, tap } from '../../support/midscene/dumps.js';
import { call, ctrfReport, playwrightReport, spec, stream } from '../../support/playwright.js';
import { readPath } from '../../support/read.js';
import { keyword, robotOutput, robotSuite, robotTest } from '../../support/robot.js';
import { trxReport, trxResult } from '../../support/trx.js';
import { pilotReport, pilotTest } from '../../support/testpilot.js';
import { inspectLog, inspectSample, promptfooOutput, promptfooRow, second } from './agents.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const WRITTEN_AT = new Date('2026-11-03T00:00:00Z');

export const TITLE = 'café – 1';

/** The text files of a small result in each format. A trace is the only member of its zip. */
export function samplesOf(title = TITLE) {
  const rows = [
    promptfooRow({ testCase: { description: title } }),
    promptfooRow({ id: 'row-2', testIdx: 1, success: false }),
  ];
  const failure = '<failure message="not equal">one\ntwo</failure>';
  const calls = stream([call('a', 100, 200, { class: 'Frame', method: 'click' })], { title });
  return {
    testpilot: { 'report.json': json(pilotReport('r', [pilotTest('cart', { title })])) },
    halos: sweepFiles({ 'fast-5min': [{ over: 150 }, { error: title }] }, { threeD: true }),
    testrun: {
      'run.json': json({ testrun: 1, startTime: second(0), tests: [{ name: title, outcome: 'passed' }] }),
    },
    junit: { 'junit.xml': junitReport(junitSuite(junitCase(title, {}, failure))) },
    ctrf: { 'ctrf.json': json(ctrfReport([{ name: title, status: 'passed', duration: 5 }])) },
    playwright: { 'results.json': json(playwrightReport([spec(title)])) },
    'playwright-trace': { 'cart.zip/trace.trace': ndjson(calls.flat()) },
    robot: { 'output.xml': robotOutput(robotSuite('Cart', robotTest(title, keyword('Log')))) },
    trx: { 'results.trx': trxReport([trxResult(title)]) },
    midscene: { 'report.html': reportOf([dumpOf([tap('Pay')], { groupName: title })]) },
    promptfoo: { 'eval.json': json(promptfooOutput(rows)) },
    'promptfoo lines': { 'eval.jsonl': ndjson(rows) },
    allure: { 'a-result.json': json(allureResult(title, 0, { historyId: 'cart' })) },
    cucumber: { 'messages.ndjson': ndjson(cucumberMessages([{ name: title }])) },
    'cucumber json': { 'cucumber.json': json(cucumberJson([{ name: title }])) },
    inspect: { 'log.json': json(inspectLog([inspectSample({ error: { message: title } })])) },
  };
}

/** Writes a sample, each file as `save` encodes it, and reads it. */
export function readSample(files, root = tempDir(), save = (text) => text) {
  const saved = Object.entries(files).map(([path, text]) => {
    const [name, member] = path.split(/(?<=\.zip)\//);
    const bytes = Buffer.from(save(text));
    return [name, member ? zipSync({ [member]: bytes }) : bytes];
  });
  writeTree(root, Object.fromEntries(saved));
  for (const [name] of saved) utimesSync(join(root, name), WRITTEN_AT, WRITTEN_AT);
  return readPath(root);
}
