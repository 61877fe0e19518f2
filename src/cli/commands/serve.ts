import type { Command } from 'commander';
import { type Flags, resolveSettings } from '../../config/settings.js';
import { createLogger } from '../logger.js';
import { CONFIG_OPTION, FOLD_OPTION, HOST_OPTION, PORT_OPTION, STATE_OPTION } from '../options.js';

export function serveCommand(program: Command): void {
  program
    .command('serve')
    .description('watch folders, serve /metrics and send traces')
    .argument('[dir...]', 'folders to watch, in place of those in the config file')
    .option(...FOLD_OPTION)
    .option(...CONFIG_OPTION)
    .option(...HOST_OPTION)
    .option(...PORT_OPTION)
    .option(...STATE_OPTION)
    .action(async (folders: string[], flags: Flags) => {
      const settings = resolveSettings({ ...flags, folders });
      // Loaded here, so that the other commands do not pay for the server's start-up.
      const { serveUntilStopped } = await import('../serving.js');
      await serveUntilStopped(settings, await createLogger(settings.log));
    });
}
