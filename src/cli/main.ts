#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { PushError } from '../ci/index.js';
import { UsageError } from '../config/errors.js';
import { VERSION } from '../config/version.js';
import { StateError } from '../ledger/index.js';
import { codeOf } from '../model/index.js';
import { COMMANDS } from './commands/index.js';
import { Failure } from './failure.js';

/** Their messages are for the user, and need no stack. */
const USER_ERRORS = [UsageError, Failure, StateError, PushError];

const program = new Command('testrun-exporter')
  .description('Turns test results into OpenTelemetry traces and Prometheus metrics.')
  .version(VERSION)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

for (const addCommand of COMMANDS) addCommand(program);

// A reader such as `head` may close the pipe once it has enough.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof Error && USER_ERRORS.some((kind) => error instanceof kind)) {
    console.error(error.message);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  } else throw error;
}
