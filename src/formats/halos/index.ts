import type { Format, ReadContext, Reading, Recognition } from '../format.js';
import type { SourceFile } from '../support/source-file.js';
import { someOf } from '../support/values.js';
import { SweepFiles } from './files.js';
import { filesOf, hasOwnName, placeOf, sweepIdIn } from './locate.js';
import { readLoneScenario, readSweep, TIMEOUT_MS } from './sweep.js';

function isSweepArchive({ name }: SourceFile): boolean {
  return name.endsWith('.zip') && sweepIdIn(name) !== undefined;
}

/** A file with one of the names of Halos may be anyone's. Its folder decides, before another format is asked. */
function recognise(file: SourceFile): Recognition {
  return isSweepArchive(file) || hasOwnName(file.path) ? 'yes' : 'no';
}

function read(file: SourceFile, { folder, options }: ReadContext): Reading | undefined {
  // The archive of a sweep is large and only repeats it, so no other format should unpack it either.
  if (isSweepArchive(file)) return { runs: [] };
  const place = placeOf(file, folder);
  if (!place) return undefined;
  const claims = filesOf(place, folder);
  const files = new SweepFiles(folder);
  const run =
    place.kind === 'sweep'
      ? readSweep(place.directory, files, options)
      : readLoneScenario(place.directory, place.reports, files);
  return { runs: run ? [run] : [], problems: someOf(files.problems), claims };
}

export const halos: Format = { name: 'halos', timeoutMs: TIMEOUT_MS, recognise, read };
