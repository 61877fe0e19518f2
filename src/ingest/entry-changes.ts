/** Compares the watch entries with one another, and with what was recorded from their folders. */
import { isInside } from '../formats/support/disk-folder.js';
import { canonical, type Ledger, moveHistory, type Scope, type ScopeLabels } from '../ledger/index.js';
import { findReportPaths, type ReportPath } from '../ledger/queries.js';
import { groupBy, idOf } from '../model/index.js';
import { fileFilterOf, realOrSame, relativeTo } from './file-filter.js';
import { isFolded } from './scopes.js';
import { labelsOfPath } from './submission.js';
import type { WatchEntry } from './watch-entry.js';

const LABELLING_KEY = 'labelling';

interface Folder {
  entry: WatchEntry;
  root: string;
  /** Whether the entry reads what is at this absolute path. */
  covers: (path: string) => boolean;
}

function foldersOf(entries: readonly WatchEntry[]): Folder[] {
  return entries.map((entry) => {
    const [root, filter] = [realOrSame(entry.path), fileFilterOf(entry, [])];
    const covers = (path: string): boolean =>
      path === root || (isInside(root, path) && !filter.isHidden(relativeTo(root, path)));
    return { entry, root, covers };
  });
}

/** The labels that a recorded report would get today, once for each entry that reads it. */
function labelsToday(
  ledger: Ledger,
  folders: readonly Folder[],
  { labels: had }: Scope,
  path: string,
): ScopeLabels[] {
  return folders
    .filter(
      ({ entry, covers }) => covers(path) && (entry.formats?.some((name) => name === had.format) ?? true),
    )
    .map(({ entry, root }) => {
      const { suite, labels } = labelsOfPath(entry, relativeTo(root, path));
      return {
        ...labels,
        suite: ledger.suites.find(suite)?.name ?? suite,
        format: had.format,
        ref_kind: had.ref_kind,
      };
    });
}

/** Where a folder's labels have changed, its runs become the history of the new set. Returns what was done. */
export function followLabelChanges(ledger: Ledger, entries: readonly WatchEntry[]): string[] {
  const folders = foldersOf(entries);
  const settings = folders.map(({ root, entry }) => [
    root,
    entry.suite,
    entry.labels,
    entry.pathPattern?.text,
    entry.formats,
    entry.ignore,
  ]);
  const labelling = Number.parseInt(idOf(JSON.stringify([settings, ledger.suites.names()])).slice(0, 12), 16);
  if (ledger.db.meta(LABELLING_KEY) === labelling) return [];
  return ledger.transaction(() => {
    const notes: string[] = [];
    for (const scope of ledger.totals.scopes().filter((each) => !isFolded(each))) {
      const targetOf = ({ path }: ReportPath): string | undefined => {
        const sets = labelsToday(ledger, folders, scope, path)
          .filter(({ suite }) => suite === scope.labels.suite)
          .map(canonical);
        return sets.includes(canonical(scope.labels)) ? undefined : sets[0];
      };
      for (const [target, reports] of groupBy(findReportPaths(ledger, scope.id), targetOf)) {
        if (target === undefined) continue;
        moveHistory(
          ledger,
          reports.map(({ runId }) => runId),
          scope,
          JSON.parse(target) as ScopeLabels,
        );
        notes.push(`The history of ${canonical(scope.labels)} continues under ${target}`);
      }
    }
    ledger.db.setMeta(LABELLING_KEY, labelling);
    return notes;
  });
}

function suiteWarnings(ledger: Ledger, folders: readonly Folder[], activeSince: number): string[] {
  const changed = ledger.totals.scopes().flatMap((scope) => {
    const [newest] =
      scope.recordedAt < activeSince || isFolded(scope) ? [] : findReportPaths(ledger, scope.id, 1);
    const suites = newest ? labelsToday(ledger, folders, scope, newest.path).map(({ suite }) => suite) : [];
    const [{ suite: old }, [today]] = [scope.labels, suites];
    if (today === undefined || suites.includes(old)) return [];
    const folder = folders.find(({ covers }) => covers(newest?.path ?? ''))?.entry.path ?? '';
    return (
      `The results in ${folder} were recorded as suite "${old}", which is now "${today}". They are recorded again, and both ` +
      `names can alert. To carry the history over, run this with the exporter's --config or --state-dir: testrun-exporter admin rename-suite ${JSON.stringify(old)} ${JSON.stringify(today)}`
    );
  });
  const renamed = folders.flatMap(({ entry: { path, suite, pathPattern } }) => {
    const name = pathPattern?.names.includes('suite') ? suite : (ledger.suites.find(suite)?.name ?? suite);
    return name === suite
      ? []
      : `Suite "${suite}" was renamed, so the results in ${path} go to "${name}". Use that name in the config.`;
  });
  return [...changed, ...renamed];
}

export function overlapWarnings(entries: readonly WatchEntry[]): string[] {
  const folders = foldersOf(entries);
  return folders.flatMap((one, index) =>
    folders.slice(index + 1).flatMap((other) => {
      const [a, b] = [one.entry, other.entry];
      const sharesFormat = a.formats?.some((name) => b.formats?.includes(name) ?? true) ?? true;
      if (!sharesFormat || !(one.covers(other.root) || other.covers(one.root))) return [];
      const isOneSuite =
        a.suite === b.suite && ![a, b].some(({ pathPattern }) => pathPattern?.names.includes('suite'));
      const effect = isOneSuite
        ? 'takes the labels of whichever reads it first'
        : 'is counted twice, once in each suite';
      return `The watch entries ${a.path} and ${b.path} overlap, so a result in both ${effect}. Add "ignore" to the outer one, or give each its own "formats".`;
    }),
  );
}

/** What would make results count twice. Suites that have been idle since `activeSince` are passed over. */
export function entryWarnings(ledger: Ledger, entries: readonly WatchEntry[], activeSince: number): string[] {
  return [
    ...new Set([...overlapWarnings(entries), ...suiteWarnings(ledger, foldersOf(entries), activeSince)]),
  ];
}
