import { existsSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { UsageError } from '../../config/errors.js';
import { type Flags, resolveSettings, type Settings } from '../../config/settings.js';
import { type Ledger, openLedgerToRead } from '../../ledger/index.js';
import { type BackfillOptions, writeHistory } from '../../metrics/backfill/index.js';
import { labelNameFault } from '../../metrics/index.js';
import { codeOf, messageOf, parseDuration, parseTime } from '../../model/index.js';
import { Failure } from '../failure.js';
import { CONFIG_OPTION, STATE_OPTION } from '../options.js';
import { printError } from '../output.js';

interface BackfillFlags extends Flags {
  label?: string[];
  since?: string;
  until?: string;
  step: string;
  everySeries?: boolean;
}

const TARGET_LABELS = ['job', 'instance'];
/** How far back Prometheus looks for a sample when a query names no range. */
const LOOKBACK = '5m';
const TIME_FORMS = 'such as 2026-03-02T14:00:00Z, 2026-03-02, Unix seconds, or 3h for three hours ago';

function parseLabelFlags(pairs: readonly string[]): Record<string, string> {
  const labels: Record<string, string> = {};
  for (const pair of pairs) {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (name === undefined || value === undefined)
      throw new UsageError(`--label needs NAME=VALUE, such as job=testrun, but got "${pair}".`);
    const fault = TARGET_LABELS.includes(name) ? undefined : labelNameFault(name);
    if (fault) throw new UsageError(`--label: ${fault}.`);
    if (Object.hasOwn(labels, name)) throw new UsageError(`--label: "${name}" is given twice.`);
    labels[name] = value;
  }
  return labels;
}

function timeOf(flag: string, text: string, now: number): number {
  const ago = parseDuration(text);
  const unix = /^\d{1,10}(\.\d+)?$/.test(text) ? Number(text) * 1000 : undefined;
  const time =
    unix ?? parseTime(text) ?? parseTime(`${text}T00:00:00Z`) ?? (ago === undefined ? ago : now - ago);
  if (time === undefined) throw new UsageError(`${flag} needs a time ${TIME_FORMS}, but got "${text}".`);
  return Math.round(time);
}

function periodOf(flags: BackfillFlags, now: number): Pick<BackfillOptions, 'since' | 'until' | 'stepMs'> {
  // Prometheus would refuse every scrape until it had passed a sample from the future.
  const until = flags.until === undefined ? now : Math.min(timeOf('--until', flags.until, now), now);
  const since = flags.since === undefined ? 0 : timeOf('--since', flags.since, now);
  if (since >= until) throw new UsageError('--until must be later than --since, and after 1970.');
  const stepMs = Math.round(parseDuration(flags.step) ?? 0);
  if (stepMs < 1000)
    throw new UsageError(`--step needs a duration of 1s or more, such as 5m, but got "${flags.step}".`);
  return { since, until, stepMs };
}

function checkLedger(ledger: Ledger, labels: Record<string, string>): void {
  if (!ledger.hasCaughtUp()) {
    throw new Failure(
      'The exporter has not finished recording the files that it found at its first start. Wait for its /readyz, and try again.',
    );
  }
  for (const scope of ledger.totals.scopes()) {
    const taken = Object.keys(labels).find((name) => Object.hasOwn(scope.labels, name));
    if (taken) throw new UsageError(`--label: the suite "${scope.labels.suite}" already has "${taken}".`);
  }
}

/** With no config, the state of the bundled examples is meant only where it is the only one. */
function settingsOf(flags: BackfillFlags): Settings {
  const settings = resolveSettings(flags);
  if (!settings.isWatchingExamples) return settings;
  const own = resolveSettings({ ...flags, folders: ['.'] });
  return existsSync(settings.stateDirectory) && !existsSync(own.stateDirectory) ? settings : own;
}

async function backfill(flags: BackfillFlags): Promise<void> {
  const labels = parseLabelFlags(flags.label ?? []);
  const period = periodOf(flags, Date.now());
  const { stateDirectory, gauges } = settingsOf(flags);
  const ledger = openLedgerToRead(stateDirectory);
  try {
    checkLedger(ledger, labels);
    const missing = TARGET_LABELS.filter((name) => !(name in labels));
    if (missing.length > 0)
      printError(`Without --label for ${missing.join(' and ')}, this will not join the scraped series.`);
    const options = { ...period, everySeries: flags.everySeries ?? false, labels, gauges };
    await pipeline(writeHistory(ledger, options), process.stdout, { end: false });
  } catch (error) {
    if (codeOf(error) === 'EPIPE')
      throw new Failure('The history is incomplete: its reader closed the pipe.');
    if (!/^(ENOSPC|SQLITE_(FULL|CANTOPEN|IOERR))/.test(codeOf(error) ?? '')) throw error;
    throw new Failure(
      `The history is incomplete (${messageOf(error)}). It needs room for its output, and a writable temporary folder (TMPDIR).`,
    );
  } finally {
    ledger.close();
  }
}

export function backfillCommand(program: Command): void {
  program
    .command('backfill')
    .description('print history as OpenMetrics at its real times, for promtool to load')
    .option(...STATE_OPTION)
    .option(
      '--label <name=value>',
      "a label for every series; give the scrape's job and instance (repeatable)",
      (pair: string, pairs: string[] | undefined) => [...(pairs ?? []), pair],
    )
    .option('--until <time>', `where history ends, ${TIME_FORMS} (default: now)`)
    .option('--since <time>', 'where history starts (default: the first result)')
    .option('--step <duration>', 'how often the headline series are repeated between runs', LOOKBACK)
    .option('--every-series', 'repeat every series at each step, not only the headlines; far larger')
    .option(...CONFIG_OPTION)
    .action(backfill);
}
