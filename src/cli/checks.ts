import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Signal } from '../config/destinations.js';
import { type Flags, resolveSettings, type Settings } from '../config/settings.js';
import { overlapWarnings, readOnce, type WatchEntry } from '../ingest/index.js';
import { checkState, STATE_FILE } from '../ledger/index.js';
import { encodeMetrics } from '../metrics/otlp.js';
import { codeOf, hasExpired, messageOf } from '../model/index.js';
import { createTransport, type Destination, displayEndpoint, encodeBatch } from '../traces/index.js';
import { print } from './output.js';

interface Finding {
  level: 'ok' | 'warn' | 'FAIL';
  text: string;
}

const PROBLEMS_SHOWN = 10;

async function checkFolder(entry: WatchEntry, settings: Settings): Promise<Finding[]> {
  const { path, pathPattern } = entry;
  if (!existsSync(path))
    return [
      {
        level: 'FAIL',
        text: `${path} does not exist. Correct the path, or create the folder; serve would wait for it.`,
      },
    ];
  const formats = new Set<string>();
  const problems: Finding[] = [];
  let unmatched: string | undefined;
  for await (const progress of readOnce(entry, settings.read, Date.now)) {
    for (const { run, origin } of progress.submissions) {
      formats.add(run.format);
      if (origin && pathPattern && !pathPattern.match(origin.path.slice(origin.root.length + 1)))
        unmatched ??= origin.path;
    }
    for (const problem of progress.problems)
      problems.push({ level: 'FAIL', text: `Cannot read ${problem.path}: ${problem.message}` });
  }
  const findings: Finding[] = [
    formats.size > 0
      ? { level: 'ok', text: `${path} holds results: ${[...formats].join(', ')}` }
      : { level: 'warn', text: `${path} holds no results yet` },
    ...problems.slice(0, PROBLEMS_SHOWN),
  ];
  if (problems.length > PROBLEMS_SHOWN)
    findings.push({
      level: 'FAIL',
      text: `And ${problems.length - PROBLEMS_SHOWN} more; "inspect ${path}" lists them`,
    });
  if (unmatched !== undefined)
    findings.push({
      level: 'warn',
      text: `path_pattern does not fit ${unmatched}, which gets no labels from it`,
    });
  return findings;
}

function checkStateFolder(directory: string): Finding {
  let nearest = directory;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    accessSync(`${nearest}/.`, constants.W_OK);
    if (!existsSync(join(directory, STATE_FILE)))
      return { level: 'ok', text: `The state will be created in ${directory}` };
    accessSync(join(directory, STATE_FILE), constants.W_OK);
  } catch (error) {
    return {
      level: 'FAIL',
      text: `The state in ${directory} cannot be written (${codeOf(error) ?? ''}). Mend its permissions, or choose another --state-dir.`,
    };
  }
  try {
    checkState(directory);
    return { level: 'ok', text: `The state in ${directory} is sound` };
  } catch (error) {
    return { level: 'FAIL', text: messageOf(error) };
  }
}

function emptyRequest({ protocol }: Destination, signal: Signal, { spans }: Settings): Uint8Array {
  if (signal === 'traces')
    return encodeBatch({ entries: [], range: { from: 0, to: 0 }, protocol, options: spans });
  return encodeMetrics([], { isJson: protocol === 'http/json', resource: {}, version: spans.version });
}

/** Sends a request with nothing in it, which tries the address, protocol and credentials and stores nothing. */
async function checkDestination(
  destination: Destination,
  signal: Signal,
  settings: Settings,
): Promise<Finding> {
  const { name, protocol } = destination;
  const transport = await createTransport(destination, signal, settings.spans.version);
  const result = await transport.send(emptyRequest(destination, signal, settings));
  transport.close();
  const subject = `Destination ${name} at ${displayEndpoint(destination)} (${protocol})`;
  if (result.kind === 'accepted') return { level: 'ok', text: `${subject} accepts ${signal}` };
  const isDown = result.kind === 'server_error' || (result.kind === 'unavailable' && result.cause === 'down');
  const advice = isDown ? ' Check that it is running, and its address and protocol.' : '';
  return { level: 'FAIL', text: `${subject}: ${result.message}.${advice}` };
}

/** Prints what it finds, and returns the exit code. */
export async function check(flags: Flags): Promise<number> {
  const settings = resolveSettings(flags);
  const findings: Finding[] = [];
  const report = (...found: Finding[]): void => {
    for (const { level, text } of found) print(`${level.padEnd(5)}${text}`);
    findings.push(...found);
  };
  report({
    level: 'ok',
    text:
      settings.configPath === undefined
        ? 'No config file, so the defaults apply'
        : `${settings.configPath} is valid`,
  });
  for (const { pattern, until } of settings.quarantine.filter((entry) => hasExpired(entry, Date.now())))
    report({
      level: 'warn',
      text: `The quarantine of "${pattern}" ended on ${until}, so its tests alert and block again. Remove or extend it`,
    });
  for (const entry of settings.entries) report(...(await checkFolder(entry, settings)));
  for (const text of overlapWarnings(settings.entries)) report({ level: 'warn', text });
  report(checkStateFolder(settings.stateDirectory));
  report(
    ...(await Promise.all(
      settings.destinations.map((destination) => checkDestination(destination, 'traces', settings)),
    )),
  );
  if (settings.destinations.length === 0)
    report({ level: 'warn', text: 'No trace destination is set, so no spans are sent' });
  if (settings.metricsPush)
    report(await checkDestination(settings.metricsPush.destination, 'metrics', settings));
  return findings.some(({ level }) => level === 'FAIL') ? 1 : 0;
}
