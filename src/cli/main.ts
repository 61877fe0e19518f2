#!/usr/bin/env node
import { outliveClosedPipes } from './output.js';
import { runProgram } from './program.js';

outliveClosedPipes();
await runProgram(process.argv.slice(2));
