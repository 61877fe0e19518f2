import { join } from 'node:path';
import { lazyPackage, UnreadableError } from '../../model/index.js';
import type { SourceFile } from '../support/source-file.js';
import { asTime } from '../support/values.js';
import type { Window } from './clip-report.js';
import { MANIFEST, SCENES, type SweepFiles } from './files.js';

const csv = lazyPackage<typeof import('csv-parse/sync')>('csv-parse/sync');

/** A clip as it was cut from the recording, graded or not. */
export interface Scene {
  clip: string;
  window?: Window;
}

function parseManifest(file: SourceFile): Scene[] {
  const text = file.text();
  if (text.trim() === '') throw new UnreadableError('empty', 'the list of clips is empty');
  let rows: Record<string, string | undefined>[];
  try {
    rows = csv().parse(text, {
      columns: true,
      record_delimiter: ['\r\n', '\n', '\r'],
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      trim: true,
    });
  } catch {
    // The parser's own message quotes the file.
    throw text.endsWith('\n')
      ? new UnreadableError('malformed', 'the list of clips is not valid CSV')
      : new UnreadableError('truncated', 'the list of clips ends within a row');
  }
  return rows.map((row, index) => {
    const [start, end] = [asTime(row.iso_start), asTime(row.iso_end)];
    if (!row.scenario_id || start === undefined || end === undefined || end < start) {
      throw new UnreadableError('invalid', `row ${index + 1} needs a scenario_id, iso_start and iso_end`);
    }
    return { clip: row.scenario_id, window: { start, end } };
  });
}

/** The clips of a scenario's recording; `undefined` while its manifest is unreadable. */
export function readScenes(directory: string, files: SweepFiles): Scene[] | undefined {
  const manifest = join(directory, MANIFEST);
  if (files.exists(manifest)) return files.parse(manifest, parseManifest);
  return files.folder
    .list(join(directory, SCENES))
    .flatMap(({ name }) => /^scn_\d+(?=\.parquet$)/.exec(name) ?? [])
    .map((clip) => ({ clip }));
}
