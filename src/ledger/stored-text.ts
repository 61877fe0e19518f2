/** Goes through all the text from results that the ledger holds, and stores what a `Rewriter` makes of it. */
import type { FormatName, Group, RunHeader, Test } from '../model/index.js';
import { parseStored } from './errors.js';
import type { Ledger } from './ledger.js';
import { packPieces, unpackResult } from './packing.js';
import type { SeriesRecord, TestFigures } from './records.js';
import { type ResultRow, SELECT_WHOLE_RESULTS } from './result-rows.js';

export interface StoredResult {
  result: Test | Group;
  figures?: TestFigures;
  hasLostDetail: boolean;
}

/** Each method changes what it is given in place. */
export interface Rewriter {
  result(stored: StoredResult, format: FormatName): void;
  header(header: RunHeader): void;
  /** Any other value, such as a run's summary. */
  other(value: object): void;
  labels(metric: string, labels: Record<string, string>): void;
}

/** How many of each were changed. */
export interface Rewritten {
  results: number;
  runs: number;
  series: number;
}

const IDS_PER_PAGE = 5000;

function rewriteResult(ledger: Ledger, id: number, format: FormatName, rewriter: Rewriter): boolean {
  const { db } = ledger;
  const row = db.get(`${SELECT_WHOLE_RESULTS} WHERE results.id = ?`, id) as ResultRow;
  const stored: StoredResult = {
    result: unpackResult(row) as Test | Group,
    figures: row.summary === null ? undefined : (parseStored(row.summary) as TestFigures),
    hasLostDetail: row.hasLostDetail === 1,
  };
  const before = JSON.stringify(stored);
  rewriter.result(stored, format);
  if (JSON.stringify(stored) === before) return false;
  const { description, body, detail } = packPieces(stored.result);
  db.run(
    'UPDATE descriptions SET body = ? WHERE id = (SELECT description_id FROM results WHERE id = ?)',
    description,
    id,
  );
  db.run('UPDATE results SET body = ? WHERE id = ?', body, id);
  if (detail !== null) db.run('UPDATE details SET body = ? WHERE result_id = ?', detail, id);
  if (stored.figures) ledger.failures.setFigures(id, stored.figures);
  return true;
}

function rewriteResults(ledger: Ledger, rewriter: Rewriter): number {
  const formats = new Map(ledger.db.tuples<[number, FormatName]>(`SELECT id, header ->> 'format' FROM runs`));
  /** By description, whether it changed. A result with no text of its own needs no more than that. */
  const described = new Map<number, boolean>();
  let changed = 0;
  for (let after = 0; ;) {
    const rows = ledger.db.tuples<[id: number, runId: number, descriptionId: number, isPlain: number]>(
      `SELECT id, run_id, description_id, body IS NULL AND summary IS NULL AND NOT has_detail FROM results
       WHERE id > ? ORDER BY id LIMIT ${IDS_PER_PAGE}`,
      after,
    );
    for (const [id, runId, descriptionId, isPlain] of rows) {
      const known = isPlain ? described.get(descriptionId) : undefined;
      const isChanged = known ?? rewriteResult(ledger, id, formats.get(runId) ?? 'testrun', rewriter);
      if (isPlain) described.set(descriptionId, isChanged);
      if (isChanged) changed++;
      after = id;
    }
    if (rows.length < IDS_PER_PAGE) return changed;
  }
}

/** Returns how many values of a JSON column changed. */
function rewriteColumn(
  { db }: Ledger,
  table: string,
  column: string,
  rewrite: (value: never) => void,
): number {
  let changed = 0;
  for (const id of db.column<number>(`SELECT rowid FROM ${table} WHERE ${column} IS NOT NULL`)) {
    const [text = ''] = db.column<string>(`SELECT ${column} FROM ${table} WHERE rowid = ?`, id);
    const value = parseStored(text);
    rewrite(value as never);
    if (JSON.stringify(value) === text) continue;
    db.run(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, JSON.stringify(value), id);
    changed++;
  }
  return changed;
}

function rewriteSeries({ db, totals }: Ledger, rewriter: Rewriter): number {
  let changed = 0;
  for (const scope of totals.scopes()) {
    const all = [...totals.seriesOf(scope.id)];
    const nameOf = ({ metric, labels }: Pick<SeriesRecord, 'metric' | 'labels'>): string =>
      metric + JSON.stringify(labels);
    const taken = new Set(all.map(nameOf));
    for (const { id, metric, labels: old } of all) {
      const labels = { ...old };
      rewriter.labels(metric, labels);
      const rewritten = Object.keys(labels).find((name) => labels[name] !== old[name]);
      if (rewritten === undefined) continue;
      // Two counters cannot become one without a step in it.
      if (taken.has(nameOf({ metric, labels }))) labels[rewritten] = `${labels[rewritten] ?? ''}~${id}`;
      taken.add(nameOf({ metric, labels }));
      db.run('UPDATE series SET labels = ? WHERE id = ?', JSON.stringify(labels), id);
      changed++;
    }
  }
  return changed;
}

/** Needs a transaction around it. */
export function rewriteStoredText(ledger: Ledger, rewriter: Rewriter): Rewritten {
  const results =
    rewriteResults(ledger, rewriter) +
    rewriteColumn(ledger, 'pending_tests', 'body', (result: Test) =>
      rewriter.result({ result, hasLostDetail: false }, 'testrun'),
    );
  const runs = rewriteColumn(ledger, 'runs', 'header', (header: RunHeader) => rewriter.header(header));
  ledger.db.run(`UPDATE runs SET branch = header ->> '$.ci.branch', commit_id = header ->> '$.ci.commit'`);
  rewriteColumn(ledger, 'runs', 'summary', (summary: object) => rewriter.other(summary));
  rewriteColumn(
    ledger,
    'outbox',
    'envelope',
    ({ failure }: { failure?: object }) => failure && rewriter.other(failure),
  );
  rewriteColumn(ledger, 'outbox', 'body', (document: RunHeader) => rewriter.header(document));
  const series = rewriteSeries(ledger, rewriter);
  ledger.invalidate();
  return { results, runs, series };
}

/** Writes the file anew and empties its log, so that neither holds bytes of what was replaced. Returns whether it could. */
export function eraseOldBytes({ db }: Ledger): boolean {
  db.connection.exec('VACUUM');
  return db.emptyLog();
}
