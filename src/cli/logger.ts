import { destination, type DestinationStream, type Logger, pino, stdTimeFunctions } from 'pino';
import type { Settings } from '../config/settings.js';
import { printable } from './output.js';

async function streamOf(isJson: boolean): Promise<DestinationStream> {
  // Written at once, so that the last lines before an exit are not lost.
  if (isJson) return destination({ fd: 2, sync: true });
  const { build } = await import('pino-pretty');
  return build({
    destination: 2,
    sync: true,
    singleLine: true,
    messageFormat: (entry, key) => printable(String(entry[key])),
    translateTime: 'SYS:HH:MM:ss',
    colorize: process.stderr.isTTY && process.stderr.hasColors(),
  });
}

/** Logs go to stderr, which leaves stdout to results. */
export async function createLogger({ level, format }: Settings['log']): Promise<Logger> {
  const formatters = { level: (label: string) => ({ level: label }) };
  const isJson = format === 'json' || (format === 'auto' && !process.stderr.isTTY);
  // JSON leaves some control characters as they are. The text form parses it again, so there they are spelled twice.
  const spell = (found: string): string =>
    isJson ? printable(found) : printable(found).replace('\\', '\\\\');
  const hooks = { streamWrite: (line: string) => line.replace(/[^\n -~]/gu, spell) };
  return pino(
    { level, base: undefined, timestamp: stdTimeFunctions.isoTime, formatters, hooks },
    await streamOf(isJson),
  );
}
