import { Command, CommanderError } from 'commander';
import { AdminError } from '../admin/index.js';
import { PushError } from '../ci/index.js';
import { UsageError } from '../config/errors.js';
import { VERSION } from '../config/version.js';
import { StateError } from '../ledger/index.js';
import { COMMANDS } from './commands/index.js';
import { Failure } from './failure.js';
import { printError } from './output.js';

/** Their messages are for the user, and need no stack. */
const USER_ERRORS = [UsageError, Failure, StateError, PushError, AdminError];

/** Runs the command that the arguments name, and sets `process.exitCode`. */
export async function runProgram(args: readonly string[]): Promise<void> {
  const program = new Command('testrun-exporter')
    .description('Turns test results into OpenTelemetry traces and Prometheus metrics.')
    .version(VERSION)
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();

  for (const addCommand of COMMANDS) addCommand(program);

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else if (error instanceof Error && USER_ERRORS.some((kind) => error instanceof kind)) {
      printError(error.message.split('\n'));
      process.exitCode = error instanceof UsageError ? 2 : 1;
    } else throw error;
  }
}
