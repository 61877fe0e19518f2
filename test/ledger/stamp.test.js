/** After a crash, a state's own log must never be taken for that of another file. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { hasForeignLog } from '../../src/ledger/file/stamp.js';
import { openLedger } from '../../src/ledger/index.js';
import { tempDir } from '../support/files.js';

const commitsOf = (db) => Number(db.column('SELECT text FROM stamp')[0].split(':')[2]);

function writeNested(db) {
  for (const key of ['a', 'b', 'c']) db.transaction(() => db.setMeta(key, 1));
}

function* writeInTurns(db) {
  yield;
  writeNested(db);
}

it.each([
  ['one with others inside it', (db) => db.transaction(() => writeNested(db))],
  ['one in turns', (db) => db.transactionInTurns(writeInTurns(db), () => undefined)],
  ['one that does not wait for the disk', (db) => db.transactionUnsynced(() => writeNested(db))],
  ['one of the stamp alone', (db) => db.advanceStamp()],
])('takes a log for its own where its first commit is %s', async (_, commit) => {
  const [directory, crashed] = [tempDir(), tempDir()];
  const ledger = openLedger(directory);
  onTestFinished(() => ledger.close());
  ledger.db.emptyLog();
  const before = commitsOf(ledger.db);
  await commit(ledger.db);
  cpSync(directory, crashed, { recursive: true });
  expect(hasForeignLog(join(crashed, 'ledger.db'))).toBe(false);
  expect(commitsOf(ledger.db)).toBe(before + 1);
});

it('advances the stamp by one at a start, since a crash may come before that commit has left the log', () => {
  const directory = tempDir();
  const [first, second] = [1, 2].map(() => {
    const ledger = openLedger(directory);
    const commits = commitsOf(ledger.db);
    ledger.close();
    return commits;
  });
  expect(second).toBe(first + 1);
});
