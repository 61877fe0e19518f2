/** The thread behind `ReadThread`. */
import { Piscina, transferableSymbol, valueSymbol, workerData } from 'piscina';
import { type ReadTask, ReadTasks } from '../ingest/reading/read-tasks.js';
import { type PlainReadSettings, readTaskSettingsOf } from './read-settings.js';

const tasks = new ReadTasks(readTaskSettingsOf(workerData as PlainReadSettings));

export default async function perform(task: ReadTask): Promise<unknown> {
  const { answer, buffers } = await tasks.perform(task);
  return Piscina.move({ [transferableSymbol]: buffers, [valueSymbol]: answer });
}
