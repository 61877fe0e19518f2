import type Sqlite from 'better-sqlite3';

/** A statement that gives its rows as arrays. The driver takes several times as long as `rowOf` to make an object. */
export interface Query {
  statement: Sqlite.Statement<unknown[], unknown[]>;
  columns: string[];
  /** Has each column, so that all rows share one layout. */
  blank: Record<string, unknown>;
}

export function prepareQuery(connection: Sqlite.Database, sql: string): Query {
  // Without the plus, SQLite plans the statement again for each limit that is bound.
  const statement = connection.prepare<unknown[], unknown[]>(sql.replace(/LIMIT (?=[?@])/g, 'LIMIT +'));
  const columns = statement.reader
    ? statement
        .raw()
        .columns()
        .map(({ name }) => name)
    : [];
  return { statement, columns, blank: Object.fromEntries(columns.map((name) => [name, null])) };
}

export function rowOf({ columns, blank }: Query, values: readonly unknown[]): unknown {
  const row = { ...blank };
  for (let index = 0; index < columns.length; index++) row[columns[index] as string] = values[index];
  return row;
}
