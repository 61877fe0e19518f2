import { entryOf, UnreadableError } from '../../model/index.js';
import { asArray, asObject, asObjects, asText, type JsonObject, parseJson } from '../support/json.js';
import { decodeText } from '../support/text.js';
import type { Zip } from '../support/zip.js';

export const HEADER = 'header.json';
export const START = '_journal/start.json';

const SAMPLE = /^samples\/(.+_epoch_\d+)(?:\/sample)?\.json$/s;
const CHUNK = /^samples\/(.+_epoch_\d+)\/(events|messages|attachments)\/(\d+)\.json$/s;
const JOURNAL_SUMMARIES = /^_journal\/summaries\/\d+\.json$/;

interface Chunk {
  name: string;
  sequence: string;
  /** The index of its first item. */
  start: number;
}

export function jsonIn(zip: Zip, name: string): unknown {
  return parseJson(decodeText(zip.read(name)));
}

/** The short form of each sample, by the name that its member has. */
export function summariesIn(zip: Zip): Map<string, JsonObject> {
  const names = zip.names.includes('summaries.json')
    ? ['summaries.json']
    : zip.names.filter((name) => JOURNAL_SUMMARIES.test(name));
  const summaries = names.flatMap((name) => asObjects(jsonIn(zip, name)));
  return new Map(summaries.map((one) => [`${asText(one.id) ?? ''}_epoch_${asText(one.epoch) ?? 1}`, one]));
}

/** Puts a chunked sample back into the shape of a whole one. */
function joined(zip: Zip, name: string, chunks: Chunk[]): JsonObject {
  const shell = asObject(jsonIn(zip, name));
  if (!shell) throw new UnreadableError('invalid', 'it is not an object');
  if (chunks.length === 0) return shell;
  const itemsOf = (sequence: string): unknown[] =>
    chunks
      .filter((chunk) => chunk.sequence === sequence)
      .sort((a, b) => a.start - b.start)
      .flatMap((chunk) => asArray(jsonIn(zip, chunk.name)));
  const attachments = Object.fromEntries(itemsOf('attachments').entries());
  return { ...shell, events: itemsOf('events'), messages: itemsOf('messages'), attachments };
}

/** For each sample, a function that unpacks it, so that only one is in memory at a time. */
export function samplesIn(zip: Zip): Map<string, () => JsonObject> {
  const chunks = new Map<string, Chunk[]>();
  const samples = new Map<string, () => JsonObject>();
  for (const name of zip.names) {
    const [, owner, sequence = '', start] = CHUNK.exec(name) ?? [];
    if (owner !== undefined) entryOf(chunks, owner, () => []).push({ name, sequence, start: Number(start) });
    const sample = SAMPLE.exec(name)?.[1];
    if (sample !== undefined) samples.set(sample, () => joined(zip, name, chunks.get(sample) ?? []));
  }
  return samples;
}
