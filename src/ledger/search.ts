/** Finds words in text of any script. SQLite's own `lower` and `LIKE` know only ASCII. */
import type { Database } from './database.js';

const prepared = new WeakSet<Database>();

/** Upper case brings ß and ss together, and the two small sigmas. The Turkish i's all become one. */
function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().toUpperCase().replaceAll('I\u0307', 'I');
}

export interface Search {
  condition: string;
  /** Its named parameters. */
  words: Record<string, string>;
}

/** The condition that `text` has the word which this parameter holds. */
export function has(text: string, word: string): string {
  return `instr(folded(${text}), ${word})`;
}

/** Every word of the query must meet its own condition, in any order. */
export function searchFor(
  db: Database,
  query: string | undefined,
  conditionOf: (word: string) => string,
): Search {
  if (!prepared.has(db)) {
    db.connection.function('folded', { deterministic: true }, (text) =>
      typeof text === 'string' ? fold(text) : '',
    );
    prepared.add(db);
  }
  const words = [...new Set(fold(query ?? '').split(/\s+/))].filter(Boolean);
  return {
    condition: words.map((_, index) => `(${conditionOf(`@word${index}`)})`).join(' AND ') || 'TRUE',
    words: Object.fromEntries(words.map((word, index) => [`word${index}`, word])),
  };
}
