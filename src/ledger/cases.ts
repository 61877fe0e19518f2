import type { Database } from './database.js';
import { parseStored } from './errors.js';
import { bytesOf } from './packing.js';
import type { TestDescription } from './records.js';

export interface CaseReference {
  caseId: number;
  descriptionId: number;
}

/** What results are executions of. A description is what stays the same between them, and is stored once. */
export class CaseStore {
  constructor(private readonly db: Database) {}

  /** Finds or starts the case, and makes `description` its present one. */
  describe(suiteId: number, key: string, description: string): CaseReference {
    const known = this.db.get<CaseReference & { isSame: number }>(
      `SELECT cases.id AS caseId, description_id AS descriptionId, body = ? AS isSame
       FROM cases JOIN descriptions ON descriptions.id = description_id WHERE suite_id = ? AND key = unhex(?)`,
      description,
      suiteId,
      key,
    );
    if (known?.isSame) return known;
    const descriptionId = this.db.run('INSERT INTO descriptions VALUES (NULL, ?)', description);
    if (known) this.db.run('UPDATE cases SET description_id = ? WHERE id = ?', descriptionId, known.caseId);
    const sql = 'INSERT INTO cases VALUES (NULL, ?, unhex(?), ?)';
    return { caseId: known?.caseId ?? this.db.run(sql, suiteId, key, descriptionId), descriptionId };
  }

  /** Version 1 knew a test only by its redacted text. Its history continues under the key of the original. */
  adoptRedacted(suiteId: number, key: string, redactedKey: string): void {
    const sql = 'UPDATE OR IGNORE cases SET key = ? WHERE suite_id = ? AND key = ?';
    this.db.run(sql, bytesOf(key), suiteId, bytesOf(redactedKey));
  }

  idOf(suiteId: number, key: string): number | undefined {
    const sql = 'SELECT id FROM cases WHERE suite_id = ? AND key = ?';
    return this.db.column<number>(sql, suiteId, bytesOf(key))[0];
  }

  keyOf(caseId: number): string | undefined {
    return this.db.column<string>('SELECT lower(hex(key)) FROM cases WHERE id = ?', caseId)[0];
  }

  description(id: number): TestDescription {
    const [body = ''] = this.db.column<string>('SELECT body FROM descriptions WHERE id = ?', id);
    return parseStored(body) as TestDescription;
  }

  /** Each of these cases' key, and its description with that id. In one query, as a run may have thousands. */
  described(references: readonly CaseReference[]): { key: string; description: TestDescription }[] {
    const sql = `
      SELECT lower(hex(cases.key)), body FROM json_each(?) AS given
        LEFT JOIN cases ON cases.id = given.value ->> 0 LEFT JOIN descriptions ON descriptions.id = given.value ->> 1`;
    const ids = JSON.stringify(references.map(({ caseId, descriptionId }) => [caseId, descriptionId]));
    return this.db
      .tuples<[string, string | null]>(sql, ids)
      .map(([key, body]) => ({ key, description: parseStored(body ?? '') as TestDescription }));
  }

  /** Removes those of these cases and descriptions that no result refers to any more. */
  prune(references: readonly CaseReference[]): void {
    for (const { caseId, descriptionId } of references) {
      const ids = { caseId, descriptionId };
      const sql = 'SELECT description_id FROM results WHERE case_id = ? ORDER BY start_time DESC LIMIT 1';
      const [newest] = this.db.column<number>(sql, caseId);
      if (newest === descriptionId) continue;
      if (newest === undefined) this.db.run('DELETE FROM cases WHERE id = ?', caseId);
      else this.db.run('UPDATE cases SET description_id = ? WHERE id = ?', newest, caseId);
      this.db.run(
        `DELETE FROM descriptions WHERE id = @descriptionId AND NOT EXISTS (
           SELECT 1 FROM results WHERE case_id = @caseId AND description_id = @descriptionId)`,
        ids,
      );
    }
  }
}
