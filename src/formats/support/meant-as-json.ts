import type { Recognition } from '../format.js';
import type { SourceFile } from './source-file.js';

/** By its start or its name. Prose that only quotes a format's fields is not a broken file of that format. */
export function isMeantAsJson(file: SourceFile): boolean {
  return file.syntax() === 'json' || (file.syntax() === 'other' && /\.jsonl?$/i.test(file.name));
}

/** For a JSON format. Fields come in any order, so a head without its signs rules out no JSON file. */
export function recogniseJson(file: SourceFile, looksOurs: (file: SourceFile) => boolean): Recognition {
  if (looksOurs(file)) return 'yes';
  return isMeantAsJson(file) ? 'maybe' : 'no';
}
