import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { openLedger } from '../../src/ledger/index.js';
import { tempDir } from '../support/files.js';

/** A transaction that has queued a span and stored `bytes`, and stays open until it is ended. */
async function openTransaction(bytes = 1) {
  const directory = tempDir();
  const ledger = openLedger(directory);
  onTestFinished(() => ledger.close());
  let ending;
  function* work() {
    ledger.outbox.appendRoot(null, { kind: 'run' }, '{}', 0);
    ledger.db.run('INSERT INTO details VALUES (1, hex(zeroblob(?)))', bytes);
    while (!ending) yield;
    return ending();
  }
  const done = ledger.transactionInTurns(work());
  while (ledger.outbox.queued === 0) await nextTurn();
  const end = (last) => {
    ending = last;
    return done;
  };
  return { directory, ledger, end };
}

it('gives way while it is open, and offers its spans only once they are stored', async () => {
  const { ledger, end } = await openTransaction();
  expect(ledger.outbox.head).toBe(0);
  expect(await end(() => 'stored')).toBe('stored');
  expect(ledger.outbox.read({ from: 0, to: ledger.outbox.head })).toHaveLength(1);
});

it('refuses a write from outside, and lets one that waits go after it, even when it is taken back', async () => {
  const { ledger, end } = await openTransaction();
  expect(() => ledger.db.setMeta('early', 1)).toThrow('in the middle of another transaction');
  const waiting = ledger.db.whenFree(() => ledger.db.setMeta('late', 1));
  await expect(end(() => JSON.parse('{'))).rejects.toThrow(SyntaxError);
  await waiting;
  expect([ledger.db.count('details'), ledger.outbox.queued, ledger.db.meta('late')]).toEqual([0, 0, 1]);
});

it("moves a large one into the state's file, and does not take that for another process's change", async () => {
  const { directory, ledger, end } = await openTransaction(10_000_000);
  await end(() => undefined);
  expect(statSync(join(directory, 'ledger.db')).size).toBeGreaterThan(20_000_000);
  expect(ledger.isBehind()).toBe(false);
});

it('keeps the log short over many small ones', async () => {
  const { directory, ledger, end } = await openTransaction();
  await end(() => undefined);
  function* store() {
    yield;
    ledger.db.run('INSERT INTO details VALUES (NULL, zeroblob(1000000))');
  }
  for (let count = 0; count < 30; count++) await ledger.transactionInTurns(store());
  expect(statSync(join(directory, 'ledger.db-wal')).size).toBeLessThan(9_000_000);
  expect(ledger.db.count('details')).toBe(31);
});

it('syncs later writes as before, after one that did not wait for the disk has failed', async () => {
  const { ledger, end } = await openTransaction();
  await end(() => undefined);
  expect(() => ledger.db.transactionUnsynced(() => JSON.parse('{'))).toThrow(SyntaxError);
  const FULL = 2;
  expect(ledger.db.column('PRAGMA synchronous')).toEqual([FULL]);
});
