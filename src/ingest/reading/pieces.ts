/** A report of any size crosses between threads in pieces, since unpacking it whole would hold up scrapes. */
import { deserialize, serialize } from 'node:v8';
import { groupBy, type Test, type Work } from '../../model/index.js';
import type { PackedSubmission, PackedTest } from '../packed-submission.js';

const PENDING_TESTS_PER_PIECE = 100;

type Piece = Uint8Array<ArrayBuffer>;

export interface SubmissionInPieces {
  /** Has the tests that are in no piece. A small report needs none. */
  submission: PackedSubmission;
  tests: Piece[];
  pendingTests: Piece[];
}

/** Copied, as memory that V8 has allocated cannot be handed to another thread. */
function pieceOf(tests: readonly Test[]): Piece {
  return new Uint8Array(serialize(tests));
}

export function cutIntoPieces(submission: PackedSubmission): SubmissionInPieces {
  const { run } = submission;
  const [first = [], ...rest] = groupBy(run.tests, ({ increments }) => increments).values();
  const pendingTests: Piece[] = [];
  run.tests = first;
  while (run.pendingTests && run.pendingTests.length > PENDING_TESTS_PER_PIECE)
    pendingTests.unshift(pieceOf(run.pendingTests.splice(-PENDING_TESTS_PER_PIECE)));
  return { submission, tests: rest.map(pieceOf), pendingTests };
}

export function buffersOf({ submission, tests, pendingTests }: SubmissionInPieces): ArrayBuffer[] {
  const own = submission.run.tests.flatMap(({ encodedSpans }) => encodedSpans ?? []) as Piece[];
  return [...tests, ...pendingTests, ...own].map(({ buffer }) => buffer);
}

export function* joinPieces({ submission, tests, pendingTests }: SubmissionInPieces): Work<PackedSubmission> {
  const { run } = submission;
  for (let piece; (piece = tests.shift());) {
    run.tests.push(...(deserialize(piece) as PackedTest[]));
    yield;
  }
  for (let piece; (piece = pendingTests.shift());) {
    run.pendingTests?.push(...(deserialize(piece) as Test[]));
    yield;
  }
  return submission;
}
