import { type Command, Option } from 'commander';
import * as z from 'zod';
import { UsageError } from '../../config/errors.js';
import { type Flags, resolveSettings, type Settings } from '../../config/settings.js';
import {
  compareSides,
  comparisonSchema,
  type Dimension,
  DIMENSIONS,
  readSide,
  type Side,
  valuesIn,
} from '../../history/compare/index.js';
import type { Ledger, RunRecord } from '../../ledger/index.js';
import { describeComparison } from '../compare-text.js';
import { Failure } from '../failure.js';
import { recordPaths } from '../one-shot.js';
import { CONFIG_OPTION, FOLD_OPTION } from '../options.js';
import { print, printError, problemText } from '../output.js';

interface CompareFlags extends Flags {
  by?: Dimension;
  base?: string;
  head?: string;
  runs?: string;
  json?: boolean;
}

interface Source {
  path: string;
  ledger: Ledger;
  /** Newest first. */
  runs: RunRecord[];
  isIntact: boolean;
}

async function readSource(path: string, settings: Settings): Promise<Source> {
  const { ledger, recorder, problems } = await recordPaths([path], settings);
  for (const problem of problems) printError(problemText(problem));
  ledger.transaction(() => ledger.runs.open().forEach((run) => recorder.close(run)));
  const runs = ledger.runs.all().reverse();
  if (runs.length === 0) throw new Failure(`No results were found in ${path}.`);
  return { path, ledger, runs, isIntact: problems.length === 0 };
}

/** In the order in which they first ran. */
function valuesOf({ ledger, runs }: Source, by: Dimension): string[] {
  return [...new Set(runs.toReversed().flatMap((run) => valuesIn(ledger, run, by)))];
}

/** A value may go unnamed where there is no other to take. */
function chooseValues(base: Source, head: Source, by: Dimension, flags: CompareFlags): [string, string] {
  const choose = (source: Source, name: 'base' | 'head', other: string | undefined): string => {
    const values = valuesOf(source, by);
    const free = values.filter((value) => base !== head || value !== other);
    const isFirstOfTwo = base === head && other === undefined && values.length === 2;
    const value = flags[name] ?? (free.length === 1 || isFirstOfTwo ? free[0] : undefined);
    if (value !== undefined && values.includes(value)) return value;
    if (values.length === 0) throw new UsageError(`No test in ${source.path} names its ${by}.`);
    throw new UsageError(`--${name} must name a ${by} in ${source.path}, which has: ${values.join(', ')}.`);
  };
  const first = choose(base, 'base', flags.head);
  return [first, choose(head, 'head', first)];
}

async function compare(basePath: string, headPath: string | undefined, flags: CompareFlags): Promise<number> {
  const { by } = flags;
  if (by === undefined && (flags.base ?? flags.head) !== undefined)
    throw new UsageError('--base and --head need --by.');
  if (by === undefined && headPath === undefined)
    throw new UsageError(`Give two paths, or one with --by and one of ${DIMENSIONS.join(', ')}.`);
  if (!/^[1-9]\d*$/.test(flags.runs ?? '1')) throw new UsageError('--runs must be a whole number, from 1.');
  const settings = resolveSettings({ config: flags.config, foldRepeats: flags.foldRepeats });
  const base = await readSource(basePath, settings);
  const head = headPath === undefined ? base : await readSource(headPath, settings);
  try {
    const [baseChoice, headChoice] = by
      ? chooseValues(base, head, by, flags).map((value) => ({ by, value }))
      : [];
    const limit = Number(flags.runs ?? Infinity);
    const sides: [Side, Side] = [
      await readSide(base.ledger, base.runs, { choice: baseChoice, limit }),
      await readSide(head.ledger, head.runs, { choice: headChoice, limit }),
    ];
    const comparison = compareSides(...sides, settings.traceLink);
    if (flags.json) print(JSON.stringify(z.encode(comparisonSchema, comparison), undefined, 2).split('\n'));
    else print(describeComparison(comparison));
    return base.isIntact && head.isIntact ? 0 : 1;
  } finally {
    for (const { ledger } of new Set([base, head])) ledger.close();
  }
}

export function compareCommand(program: Command): void {
  program
    .command('compare')
    .description('compare two runs, configurations or agent versions case by case, with no server')
    .argument('<base>', 'a result file or folder')
    .argument('[head]', 'the one to judge against it; with --by, the same by default')
    .addOption(new Option('--by <what>', 'compare two of these').choices(DIMENSIONS))
    .option('--base <name>', 'with --by, the one to compare against (default: the first of two)')
    .option('--head <name>', 'with --by, the one to judge (default: the other)')
    .option('--runs <count>', 'use only the newest runs of each side (default: all, as trials)')
    .option('--json', 'print the comparison as JSON')
    .option(...FOLD_OPTION)
    .option(...CONFIG_OPTION)
    .action(async (base: string, head: string | undefined, flags: CompareFlags) => {
      process.exitCode = await compare(base, head, flags);
    });
}
