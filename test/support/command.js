import { Writable } from 'node:stream';
import { runProgram } from '../../src/cli/program.js';

/** Commands share this process's environment, folder and streams, so they take turns. */
let lastCommand = Promise.resolve();

function capture(output, name) {
  const original = Object.getOwnPropertyDescriptor(process, name);
  const stream = new Writable({
    write(chunk, _encoding, done) {
      output[name] += chunk.toString();
      done();
    },
  });
  Object.defineProperty(process, name, { configurable: true, value: stream });
  return () => Object.defineProperty(process, name, original);
}

async function runAlone(args, { env = {}, cwd = process.cwd() }) {
  const original = { env: process.env, cwd: process.cwd() };
  const output = { stdout: '', stderr: '' };
  process.chdir(cwd);
  process.env = { PATH: original.env.PATH, ...env };
  const restorers = Object.keys(output).map((name) => capture(output, name));
  try {
    await runProgram(args);
    return { code: process.exitCode ?? 0, ...output };
  } finally {
    for (const restore of restorers) restore();
    process.exitCode = undefined;
    process.env = original.env;
    process.chdir(original.cwd);
  }
}

/**
 * `runCli` without the cost of a process, for commands that end by themselves. Use `runCli` for signals,
 * pipes, another user, the log and the variables that Node itself reads.
 */
export function runCommand(args, options = {}) {
  const result = lastCommand.then(() => runAlone(args, options));
  lastCommand = result.catch(() => {});
  return result;
}

export async function inspectJson(...args) {
  return JSON.parse((await runCommand(['inspect', '--json', ...args])).stdout);
}
