import { setImmediate as nextTurn } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { runInTurns, type Work } from '../model/index.js';
import { isStorageError } from './errors.js';
import { checkpoint, syncLog } from './file/disk-waits.js';
import { prepareQuery, type Query, rowOf } from './query.js';
import { nextStamp } from './file/stamp.js';

/** 8 MB. At this length of the log, a commit moves it into the state's file by itself, and holds up scrapes. */
export const CHECKPOINT_PAGES = 512;
/** So a little earlier, another thread does it. */
const THREAD_CHECKPOINT_PAGES = 448;

/** SQLite with each statement prepared once. */
export class Database {
  private readonly queries = new Map<string, Query>();
  private hasWritten = false;
  /** Settles when the transaction that runs in turns has ended. */
  private open: Promise<unknown> | undefined;
  private isBetweenTurns = false;
  private syncing: Promise<void> | undefined;

  /** `lock` is released on closing. */
  constructor(
    readonly connection: Sqlite.Database,
    private readonly lock?: { close(): void },
  ) {}

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows its columns
  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    const query = this.query(sql);
    const values = query.statement.get(...parameters);
    return values && (rowOf(query, values) as Row);
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    const query = this.query(sql);
    return query.statement.all(...parameters).map((values) => rowOf(query, values) as Row);
  }

  /** The first column of each row. */
  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.tuples<[Value]>(sql, ...parameters).map(([value]) => value);
  }

  /** Rows as arrays. */
  tuples<Row extends unknown[]>(sql: string, ...parameters: unknown[]): Row[] {
    return this.query(sql).statement.all(...parameters) as Row[];
  }

  count(rows: string, ...parameters: unknown[]): number {
    return this.column<number>(`SELECT count(*) FROM ${rows}`, ...parameters)[0] ?? 0;
  }

  *iterate<Row>(sql: string, ...parameters: unknown[]): Generator<Row> {
    const query = this.query(sql);
    for (const values of query.statement.iterate(...parameters)) yield rowOf(query, values) as Row;
  }

  /** Returns the id of the row that an INSERT made. */
  run(sql: string, ...parameters: unknown[]): number {
    if (!this.connection.inTransaction || this.isBetweenTurns)
      return this.transaction(() => this.run(sql, ...parameters));
    const { changes, lastInsertRowid } = this.query(sql).statement.run(...parameters);
    this.hasWritten ||= changes > 0;
    return Number(lastInsertRowid);
  }

  /** Takes the write lock at once, so that `work` sees all that another process has committed. */
  transaction<T>(work: () => T): T {
    if (this.isBetweenTurns)
      throw new Error('The ledger was written to in the middle of another transaction');
    const isNested = this.connection.inTransaction;
    return this.connection
      .transaction(() => {
        const result = work();
        if (!isNested) this.stampIfWritten();
        return result;
      })
      .immediate();
  }

  /** The same for what a power cut may take back. The sync to disk goes on behind, and holds up no scrape. */
  transactionUnsynced(work: () => void): void {
    const { connection } = this;
    if (connection.inTransaction) {
      this.transaction(work);
      return;
    }
    connection.exec('PRAGMA synchronous = NORMAL');
    try {
      this.transaction(work);
    } finally {
      connection.exec('PRAGMA synchronous = FULL');
    }
    this.syncing ??= syncLog(connection.name)
      .catch(() => undefined)
      .finally(() => (this.syncing = undefined));
  }

  /**
   * A transaction for long work, which gives way to the event loop while its transaction stays open. Others may read
   * meanwhile, and see what is not yet committed; to write they must wait for `whenFree`. `ended` is called
   * before any of them goes on.
   */
  async transactionInTurns<T>(work: Work<T>, ended: (isCommitted: boolean) => void): Promise<T> {
    // Those who waited for the last one go first.
    await nextTurn();
    return this.whenFree(() => {
      const result = this.runOpen(work, ended);
      this.open = result.catch(() => undefined).then(() => (this.open = undefined));
      return result;
    });
  }

  /** Calls `use` as soon as no transaction is open: at once, if none is. */
  async whenFree<T>(use: () => T | Promise<T>): Promise<T> {
    while (this.open) await this.open;
    return use();
  }

  /** Commits nothing but the next stamp. */
  advanceStamp(): void {
    this.transaction(() => (this.hasWritten = true));
  }

  /** Changes whenever another process has committed. */
  dataVersion(): number {
    return this.pragma('data_version');
  }

  meta(key: string): number {
    return this.get<{ value: number }>('SELECT value FROM meta WHERE key = ?', key)?.value ?? 0;
  }

  setMeta(key: string, value: number): void {
    this.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', key, value);
  }

  /** `undefined` where the file is too damaged to say, since a scrape must still be answered. */
  sizeBytes(): number | undefined {
    try {
      return this.pragma('page_count') * this.pragma('page_size');
    } catch (error) {
      if (!isStorageError(error)) throw error;
      return undefined;
    }
  }

  /** Gives up to this many unused pages back to the file system. Returns whether there are more. */
  shrink(pages: number): boolean {
    if (this.pragma('freelist_count') === 0) return false;
    this.transaction(() => {
      this.connection.exec(`PRAGMA incremental_vacuum(${pages})`);
      this.hasWritten = true;
    });
    const hasMore = this.pragma('freelist_count') > 0;
    if (!hasMore) this.emptyLog();
    return hasMore;
  }

  /** Moves the write-ahead log into the file, and cuts it to nothing. Returns false where a reader still needs it. */
  emptyLog(): boolean {
    const [outcome] = this.connection.pragma('wal_checkpoint(TRUNCATE)') as { busy: number }[];
    return outcome?.busy === 0;
  }

  close(): void {
    this.connection.close();
    this.lock?.close();
  }

  private async runOpen<T>(work: Work<T>, ended: (isCommitted: boolean) => void): Promise<T> {
    const between = async (wait: Promise<void>): Promise<void> => {
      this.isBetweenTurns = true;
      await wait.finally(() => (this.isBetweenTurns = false));
    };
    const { connection } = this;
    let isCommitted = false;
    try {
      connection.exec('PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0');
      this.query('BEGIN IMMEDIATE').statement.run();
      const result = await runInTurns(work, () => between(nextTurn()));
      this.stampIfWritten();
      this.query('COMMIT').statement.run();
      isCommitted = true;
      await between(syncLog(connection.name));
      if (this.pagesInLog() >= THREAD_CHECKPOINT_PAGES) await between(checkpoint(connection.name));
      return result;
    } finally {
      // After some errors SQLite has rolled back by itself.
      if (connection.inTransaction) this.query('ROLLBACK').statement.run();
      connection.exec(`PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
      ended(isCommitted);
    }
  }

  /** Those that are not yet in the state's file. */
  private pagesInLog(): number {
    const [[, log = 0, moved = 0] = []] = this.tuples<number[]>('PRAGMA wal_checkpoint(NOOP)');
    return log - moved;
  }

  /** Once for each commit and no more: a log that skips a stamp is taken for another file's. */
  private stampIfWritten(): void {
    if (!this.hasWritten) return;
    const [stamp] = this.column<string>('SELECT text FROM stamp');
    this.run('UPDATE stamp SET text = ?', nextStamp(stamp ?? '', this.pragma('schema_version')));
    this.hasWritten = false;
  }

  private pragma(name: string): number {
    return this.column<number>(`PRAGMA ${name}`)[0] ?? 0;
  }

  private query(sql: string): Query {
    let query = this.queries.get(sql);
    if (!query) this.queries.set(sql, (query = prepareQuery(this.connection, sql)));
    return query;
  }
}
