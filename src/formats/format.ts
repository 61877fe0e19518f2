import type { FormatName, Problem, Run, Test } from '../model/index.js';
import type { SourceFile } from './support/source-file.js';

export interface FolderEntry {
  name: string;
  isDirectory: boolean;
}

/** A read-only view of one watched folder. Paths are absolute; what lies outside it does not exist. */
export interface Folder {
  readonly root: string;
  file(path: string): SourceFile | undefined;
  /** Differs whenever a listed file may have changed. Much cheaper than `file`. */
  versionOf(path: string): string | undefined;
  /** Sorted by name; empty for a folder that is missing. */
  list(directory: string): readonly FolderEntry[];
}

export interface FormatOptions {
  /** The IANA zone of timestamps that have none, unless their writer is known to mean UTC. */
  timezone?: string;
  /** JUnit: a case that repeats the name of one that did not pass is its next attempt. */
  foldRepeats?: boolean;
  /** TestPilot: which id follows a test from run to run. */
  trackTestsBy?: 'id' | 'test_case_id';
  /** The branch whose runs alerts look at. Unset, `main` and `master` are. */
  defaultBranch?: string;
  /** Takes the place of a format's own wait for a file that never shows itself finished. */
  runTimeoutMs?: number;
  /** The only formats that are read. Unset, all are. */
  formats?: readonly FormatName[];
  /** For one-shot commands: read only this file of the folder. */
  onlyFile?: string;
  /** With `onlyFile`: all that the command reads. The same list for each of its files. */
  namedPaths?: readonly string[];
  /** Adds advice for the file's author, such as its unknown fields, to the problems. */
  withNotes?: boolean;
}

export interface ReadContext {
  folder: Folder;
  options: FormatOptions;
}

export interface Reading {
  runs: Run[];
  /** Each names a file that exists. The results beside a problem are still recorded. */
  problems?: Problem[];
  /** Other files that this reading accounts for. They are not read again until they change. */
  claims?: string[];
  /**
   * Asks to be read again, after richer files have had their turn and no sooner than this time (epoch ms,
   * by the result's own clock), because a richer report of the same tests may be on its way.
   */
  holdUntil?: number;
}

/** `maybe` is for a file that only its whole content, or its neighbours, can tell. */
export type Recognition = 'yes' | 'maybe' | 'no';

/** A format has no clock and no state: the same files always give the same reading. */
export interface Format {
  readonly name: FormatName;
  /** How long after its newest result a run that never shows itself complete is closed. */
  readonly timeoutMs: number;
  /** Whether a file is this format's, by its name and head alone. After `no`, `read` is not called. */
  recognise(file: SourceFile): Recognition;
  /**
   * Returns `undefined` for a file that proves not to be this format's. Throws `UnreadableError` for one that
   * is, but yields nothing. Artifact paths are absolute.
   */
  read(file: SourceFile, context: ReadContext): Reading | undefined;
  /** Whether a run that was read from `file` only repeats a richer report of this format nearby. */
  isCopy?(run: Run, file: SourceFile, context: ReadContext): boolean;
  /**
   * For a format whose tests other files nearby may hold too. Is given every reading, its own included, to add
   * its detail to those that count a test and to take the test out of those that do not.
   */
  reconcile?(reading: Reading, file: SourceFile, context: ReadContext): void;
  /**
   * For a format with a file an attempt: every key under which a test may have been recorded. Its pending tests have
   * results, which a retry may yet change.
   */
  readonly attemptKeysOf?: (test: Test) => string[];
}
