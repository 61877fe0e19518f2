import { resolve } from 'node:path';
import type { Command } from 'commander';
import {
  acceptSuite,
  type AdminAction,
  administer,
  type Changes,
  forgetRun,
  forgetSuite,
  redactState,
  renameSuite,
} from '../../admin/index.js';
import { UsageError } from '../../config/errors.js';
import { type Flags, resolveSettings, type Settings } from '../../config/settings.js';
import { isLabelValue, LABEL_VALUE_RULE } from '../../ingest/index.js';
import {
  backUpState,
  openDatabaseToAdminister,
  restoreState,
  type StateOverview,
} from '../../ledger/index.js';
import { countOf, SYSTEM_CLOCK } from '../../model/index.js';
import { CONFIG_OPTION, STATE_OPTION } from '../options.js';
import { print, printError } from '../output.js';
import { upgradeReporter } from '../upgrade-progress.js';

interface AdminFlags extends Flags {
  dryRun?: boolean;
}

interface Request {
  settings: Settings;
  isDryRun: boolean;
  args: string[];
}

interface Subcommand {
  usage: string;
  description: string;
  run: (request: Request) => Changes | Promise<Changes>;
}

function onLedger(actionOf: (args: string[], settings: Settings) => AdminAction): Subcommand['run'] {
  return ({ settings, isDryRun, args }) => {
    const directory = settings.stateDirectory;
    const action = actionOf(args, settings);
    const database = openDatabaseToAdminister(directory, isDryRun, upgradeReporter(printError));
    return administer(database, action, { directory, isDryRun, clock: SYSTEM_CLOCK });
  };
}

function describe({ version, runs, bytes }: StateOverview): string {
  return `${countOf(runs, 'run')}, ${(bytes / 1e6).toFixed(1)} MB, state version ${version}`;
}

function backup({ settings, isDryRun, args: [file = ''] }: Request): Changes {
  const path = resolve(settings.workingDirectory, file);
  const overview = backUpState(settings.stateDirectory, path, isDryRun);
  return {
    summary: `copy the state in ${settings.stateDirectory} to ${path} (${describe(overview)})`,
    notes: [],
  };
}

function restore({ settings, isDryRun, args: [file = ''] }: Request): Changes {
  const path = resolve(settings.workingDirectory, file);
  const overview = restoreState(settings.stateDirectory, path, isDryRun);
  return {
    summary: `replace the state in ${settings.stateDirectory} with ${path} (${describe(overview)})`,
    notes: [
      'Later results are recorded again if their files are still in a watched folder. Later pushes are lost.',
    ],
  };
}

function rename([oldName = '', newName = '']: string[]): AdminAction {
  if (newName === '' || !isLabelValue(newName))
    throw new UsageError(`The new name must be ${LABEL_VALUE_RULE}, and not empty.`);
  return renameSuite(oldName, newName);
}

const SUBCOMMANDS: readonly Subcommand[] = [
  { usage: 'backup <file>', description: 'copy the state to one file', run: backup },
  {
    usage: 'restore <file>',
    description: 'put a backup in the place of the state; stop the exporter first',
    run: restore,
  },
  {
    usage: 'forget-run <key>',
    description: 'take a run out of pages, windows and test states',
    run: onLedger(([key = '']) => forgetRun(key)),
  },
  {
    usage: 'forget-suite <name>',
    description: 'take all runs of a suite out, and its series off /metrics',
    run: onLedger(([name = '']) => forgetSuite(name)),
  },
  {
    usage: 'rename-suite <old> <new>',
    description: "carry a suite's history over to another name",
    run: onLedger(rename),
  },
  {
    usage: 'redact',
    description: "apply today's redaction rules, and the config's patterns, to all that is stored",
    run: onLedger((_args, { read }) => redactState(read.redaction)),
  },
  {
    usage: 'accept <suite>',
    description: "make a suite's present level the normal one, which ends the alerts on its declines",
    run: onLedger(([name = ''], { gauges }) => acceptSuite(name, gauges, SYSTEM_CLOCK.now())),
  },
];

export function adminCommand(program: Command): void {
  const admin = program
    .command('admin')
    .description('back up, restore or change the state, also while an exporter uses it')
    .configureHelp({ showGlobalOptions: true })
    .option(...STATE_OPTION)
    .option('--dry-run', 'say what would change, and change nothing')
    .option(...CONFIG_OPTION);
  for (const { usage, description, run } of SUBCOMMANDS) {
    const command = admin.command(usage).description(description);
    command.action(async () => {
      const flags = admin.opts<AdminFlags>();
      const isDryRun = flags.dryRun ?? false;
      // With no folder named, the default would be the state of the bundled examples.
      const settings = resolveSettings({ ...flags, folders: ['.'] });
      const { summary, notes } = await run({ settings, isDryRun, args: command.args });
      print([
        isDryRun ? `Would ${summary}.` : `Done: ${summary}.`,
        ...notes,
        ...(isDryRun ? ['Nothing was changed.'] : []),
      ]);
    });
  }
}
