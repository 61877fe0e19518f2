/** Ways to put the product in a bad place. */
import { execFileSync } from 'node:child_process';
import { chmodSync, closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { MAIN } from '../../support/cli.js';
import { tempDir } from '../../support/files.js';

const NOBODY = 65534;

/** A `watchFunction` for a mount that gives no file events. */
export function noEvents() {
  const watcher = { on: () => watcher, close() {} };
  return watcher;
}

/** A folder that any user may write to, and spawn options for a user whom permissions bind, as root is not. */
export function ordinaryUser({ skip }) {
  skip(process.getuid === undefined, 'this system has no POSIX permissions');
  const home = tempDir();
  chmodSync(home, 0o777);
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: home } : { cwd: home };
  try {
    execFileSync(process.execPath, [MAIN, '--version'], { ...user, stdio: 'ignore' });
  } catch {
    skip('root ignores permissions, and no other user can run this checkout');
  }
  return { home, user };
}

/** Overwrites the first page of tables and their indexes, in a state that has no unmerged log. */
export function damage(stateDirectory, ...tables) {
  const path = join(stateDirectory, 'ledger.db');
  const connection = new Sqlite(path, { readonly: true });
  const size = connection.pragma('page_size', { simple: true });
  const find = connection
    .prepare('SELECT rootpage FROM sqlite_schema WHERE tbl_name = ? AND rootpage > 0')
    .pluck();
  const pages = tables.flatMap((table) => find.all(table));
  connection.close();
  const descriptor = openSync(path, 'r+');
  for (const page of pages) writeSync(descriptor, Buffer.alloc(size, 0xa5), 0, size, (page - 1) * size);
  closeSync(descriptor);
}

/** The command exits with 1, and its last line says why. */
export async function expectRefusal(exited, message) {
  const { code, stderr } = await exited;
  expect(stderr.trim().split('\n').at(-1)).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(code).toBe(1);
}
