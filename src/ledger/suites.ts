import type { Database } from './database.js';

export interface Suite {
  id: number;
  name: string;
  /** The present name first. A result's key holds the name that its suite had then. */
  names: readonly string[];
}

/** A suite keeps its identity when it is renamed, and results that come under a former name still go to it. */
export class SuiteStore {
  constructor(private readonly db: Database) {}

  byId(id: number): Suite {
    const names = this.db.column<string>(
      'SELECT name FROM suites WHERE id = ? UNION ALL SELECT name FROM former_names WHERE suite_id = ?',
      id,
      id,
    );
    const [name] = names;
    if (name === undefined) throw new Error(`The ledger has no suite ${id}`);
    return { id, name, names };
  }

  /** By its present name or a former one. */
  find(name: string): Suite | undefined {
    const [id] = this.db.column<number>(
      'SELECT id FROM suites WHERE name = ? UNION ALL SELECT suite_id FROM former_names WHERE name = ?',
      name,
      name,
    );
    return id === undefined ? undefined : this.byId(id);
  }

  ensure(name: string): Suite {
    return this.find(name) ?? this.byId(this.db.run('INSERT INTO suites VALUES (NULL, ?)', name));
  }

  /** The names of the suites that have runs. */
  names(): string[] {
    return this.db.column('SELECT name FROM suites WHERE id IN (SELECT suite_id FROM runs) ORDER BY name');
  }

  rename({ id, name }: Suite, newName: string): void {
    this.db.run('DELETE FROM former_names WHERE name = ?', newName);
    this.db.run('INSERT INTO former_names VALUES (?, ?)', name, id);
    this.db.run('UPDATE suites SET name = ? WHERE id = ?', newName, id);
  }

  /** Gives `target` all of `source`'s names, runs and cases. */
  merge(source: Suite, target: Suite): void {
    const ids = { source: source.id, target: target.id };
    const shared = this.db.tuples<[number, number]>(
      `SELECT old.id, new.id FROM cases AS old JOIN cases AS new ON new.suite_id = @target AND new.key = old.key
       WHERE old.suite_id = @source`,
      ids,
    );
    for (const [oldId, newId] of shared) {
      this.db.run('UPDATE results SET case_id = ? WHERE case_id = ?', newId, oldId);
      this.db.run('DELETE FROM cases WHERE id = ?', oldId);
    }
    for (const table of ['cases', 'runs', 'former_names', 'acceptances'])
      this.db.run(`UPDATE ${table} SET suite_id = @target WHERE suite_id = @source`, ids);
    this.db.run('DELETE FROM suites WHERE id = ?', source.id);
    this.db.run('INSERT INTO former_names VALUES (?, ?)', source.name, target.id);
  }
}
