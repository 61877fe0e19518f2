import type Sqlite from 'better-sqlite3';
import { isStorageError } from './errors.js';
import { nextStamp } from './file/stamp.js';

/** SQLite with each statement prepared once. */
export class Database {
  private readonly statements = new Map<string, Sqlite.Statement>();
  private hasWritten = false;

  /** `lock` is released on closing. */
  constructor(
    readonly connection: Sqlite.Database,
    private readonly lock?: { close(): void },
  ) {}

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows its columns
  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.statement(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.statement(sql).all(...parameters) as Row[];
  }

  /** The first column of each row. */
  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.tuples<[Value]>(sql, ...parameters).map(([value]) => value);
  }

  /** Rows as arrays, which are several times cheaper to make than objects. */
  tuples<Row extends unknown[]>(sql: string, ...parameters: unknown[]): Row[] {
    return this.statement(`${sql} -- as arrays`)
      .raw()
      .all(...parameters) as Row[];
  }

  count(rows: string, ...parameters: unknown[]): number {
    return this.column<number>(`SELECT count(*) FROM ${rows}`, ...parameters)[0] ?? 0;
  }

  iterate<Row>(sql: string, ...parameters: unknown[]): IterableIterator<Row> {
    return this.statement(sql).iterate(...parameters) as IterableIterator<Row>;
  }

  /** Returns the id of the row that an INSERT made. */
  run(sql: string, ...parameters: unknown[]): number {
    if (!this.connection.inTransaction) return this.transaction(() => this.run(sql, ...parameters));
    const { changes, lastInsertRowid } = this.statement(sql).run(...parameters);
    this.hasWritten ||= changes > 0;
    return Number(lastInsertRowid);
  }

  /** Takes the write lock at once, so that `work` sees all that another process has committed. */
  transaction<T>(work: () => T): T {
    return this.connection
      .transaction(() => {
        const result = work();
        if (this.hasWritten) this.advanceStamp();
        this.hasWritten = false;
        return result;
      })
      .immediate();
  }

  advanceStamp(): void {
    const [stamp] = this.column<string>('SELECT text FROM stamp');
    this.run('UPDATE stamp SET text = ?', nextStamp(stamp ?? '', this.pragma('schema_version')));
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

  private pragma(name: string): number {
    return this.column<number>(`PRAGMA ${name}`)[0] ?? 0;
  }

  private statement(sql: string): Sqlite.Statement {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.connection.prepare(sql)));
    return statement;
  }
}
