import type { FormatOptions } from '../formats/format.js';
import type { FormatName, Run, Test } from '../model/index.js';
import type { RedactionOptions } from '../model/redact.js';
import type { PathPattern } from './path-pattern.js';

/** One folder to read, and what to make of its results. */
export interface WatchEntry extends FormatOptions {
  /** Absolute. */
  path: string;
  /** For one-shot commands: read only this file of the folder. */
  onlyFile?: string;
  /** With `onlyFile`: the real paths of all that the command reads. The file can be a copy only of those. */
  namedPaths?: readonly string[];
  suite: string;
  labels: Record<string, string>;
  pathPattern?: PathPattern;
  formats?: readonly FormatName[];
  ignore: readonly string[];
  artifactBaseUrl?: string;
  /** How many shards make a run. */
  shards?: number;
  runTimeoutMs?: number;
  expectedIntervalMs?: number;
  testDurationLimitMs?: number;
  /** The model behind token counts that name none. */
  model?: string;
  sweepIntervalMs?: number;
}

/** The owner of a test that names none itself. */
export type OwnerFinder = (test: Test, run: Run, suite: string) => string | undefined;

/** What is done to every run, watched or pushed, before it is recorded. */
export interface Preparation {
  redaction: RedactionOptions;
  ownerOf?: OwnerFinder;
}

export interface ReadOptions extends Preparation {
  maxFileBytes: number;
  /** Folders that are never input, such as the state's. */
  excluded: readonly string[];
}
