import { FORMAT_NAMES, type FormatName } from '../model/index.js';
import type { Format } from './format.js';

async function load(name: FormatName): Promise<Format> {
  const path = `./${name}/index.js`;
  const exported = (await import(path)) as Record<string, Partial<Format> | undefined>;
  const format = Object.values(exported).find((value) => value?.name === name && value.read);
  if (!format) throw new Error(`src/formats/${name}/index.ts exports no format named "${name}"`);
  return format as Format;
}

/** Loaded by name, so that the model's list of formats is the only one. */
export const FORMATS: readonly Format[] = await Promise.all(FORMAT_NAMES.map(load));
