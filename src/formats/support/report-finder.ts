import type { Run } from '../../model/index.js';
import type { Format, ReadContext } from '../format.js';
import { Digests } from './digests.js';
import { filesNear } from './nearby.js';
import type { SourceFile } from './source-file.js';

interface Search<Summary> {
  extensions: readonly string[];
  readReport: Format['read'];
  summarise: (run: Run, file: SourceFile) => Summary;
}

/** Builds a search for the reports of one format that lie near a file, up to `levels` folders above it. */
export function reportFinder<Summary>({
  extensions,
  readReport,
  summarise,
}: Search<Summary>): (file: SourceFile, levels: number, context: ReadContext) => Generator<Summary> {
  const reports = new Digests<{ summary: Summary; tests: number }>(
    { test: (name) => extensions.some((end) => name.toLowerCase().endsWith(end)) },
    (file, context) => {
      const runs = readReport(file, context)?.runs ?? [];
      if (runs.length === 0 && file.syntax() !== 'empty') return undefined;
      return runs.map((run) => ({ summary: summarise(run, file), tests: run.tests.length }));
    },
    ({ tests }) => tests,
  );

  return function* (file, levels, context) {
    const filesIn = (directory: string): string[] => reports.filesIn(directory, context);
    for (const path of filesNear(file.path, filesIn, levels, context.folder))
      for (const { summary } of reports.of(path, context) ?? []) yield summary;
  };
}
