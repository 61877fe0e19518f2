/** The thread behind `ReadThread`. */
import { Piscina, transferableSymbol, valueSymbol, workerData } from 'piscina';
import { ownerFinderOf } from '../config/owners/index.js';
import { type ReadTask, ReadTasks } from '../ingest/reading/read-tasks.js';
import type { ReadWorkerData } from './read-threads.js';

const { settings, owners } = workerData as ReadWorkerData;
const tasks = new ReadTasks({ ...settings, read: { ...settings.read, ownerOf: ownerFinderOf(owners) } });

export default async function perform(task: ReadTask): Promise<unknown> {
  const { answer, buffers } = await tasks.perform(task);
  return Piscina.move({ [transferableSymbol]: buffers, [valueSymbol]: answer });
}
