import type { Command } from 'commander';
import * as z from 'zod';
import { type Flags, resolveSettings } from '../../config/settings.js';
import type { Ledger, RunRecord } from '../../ledger/index.js';
import { type Run, runSchema } from '../../model/index.js';
import { describeRun } from '../inspect-text.js';
import { type Recorded, recordPaths } from '../one-shot.js';
import { CONFIG_OPTION, FOLD_OPTION } from '../options.js';
import { print, printError, problemText } from '../output.js';

function runOf(ledger: Ledger, record: RunRecord): Run {
  // A run that is still open here may yet be finished, and has no outcome.
  const { partial, unfinished } = ledger.parts.overviewOf(record.id);
  const completion = partial > 0 ? 'partial' : unfinished > 0 ? 'unknown' : 'complete';
  return { ...ledger.readRun(record), completion };
}

function toJson(
  ledger: Ledger,
  records: readonly RunRecord[],
  findings: Pick<Recorded, 'problems' | 'notes'>,
): string {
  const runs = records.map((record) => {
    const { suite, format, ref_kind, ...labels } = ledger.totals.scope(record.scopeId).labels;
    return { suite, labels, traceId: record.trace.traceId, ...z.encode(runSchema, runOf(ledger, record)) };
  });
  return JSON.stringify({ testrun: 1, runs, ...findings }, undefined, process.stdout.isTTY ? 2 : undefined);
}

async function inspect(paths: string[], flags: Flags & { json?: boolean }): Promise<number> {
  const settings = resolveSettings({ config: flags.config, foldRepeats: flags.foldRepeats });
  const { ledger, recorder, problems, notes } = await recordPaths(paths, settings);
  // Runs that only wait for more files of their kind are shown as they would close.
  const finished = ledger.runs.open().filter((run) => ledger.parts.overviewOf(run.id).partial === 0);
  ledger.transaction(() => finished.forEach((run) => recorder.close(run)));
  const records = ledger.runs.all();
  if (flags.json) print(toJson(ledger, records, { problems, notes }).split('\n'));
  else {
    for (const record of records)
      print(describeRun(runOf(ledger, record), record, ledger.totals.scope(record.scopeId).labels));
    if (records.length === 0) print('No results were found.');
    for (const problem of problems) printError(problemText(problem));
  }
  for (const { path, message } of notes) printError(`Note on ${path}: ${message}`);
  ledger.close();
  return problems.length > 0 ? 1 : 0;
}

export function inspectCommand(program: Command): void {
  program
    .command('inspect')
    .description('show what would be exported, with no state or network')
    .argument('<path...>', 'result files or folders')
    .option('--json', 'print the results in the testrun format')
    .option(...FOLD_OPTION)
    .option(...CONFIG_OPTION)
    .action(async (paths: string[], flags: Flags) => {
      process.exitCode = await inspect(paths, flags);
    });
}
