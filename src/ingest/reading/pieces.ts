/** A report of any size crosses between threads in pieces, since unpacking it whole would hold up scrapes. */
import { deserialize, serialize } from 'node:v8';
import { groupBy, type Test, type Work } from '../../model/index.js';
import type { PackedSubmission } from '../packed-submission.js';
import type { Submission } from '../submission.js';

const WHOLE_TESTS_PER_PIECE = 100;

type Piece = Uint8Array<ArrayBuffer>;

export interface InPieces<Report extends Submission> {
  /** Has the first tests, which are in no piece. A small report needs none. */
  submission: Report;
  tests: Piece[];
  pendingTests: Piece[];
}

export type SubmissionInPieces = InPieces<PackedSubmission>;

/** Copied, as memory that V8 has allocated cannot be handed to another thread. */
function pieceOf(tests: readonly Test[]): Piece {
  return new Uint8Array(serialize(tests));
}

/** Leaves the first few in the list. */
function cutOff(tests: Test[] = []): Piece[] {
  const pieces: Piece[] = [];
  while (tests.length > WHOLE_TESTS_PER_PIECE) pieces.push(pieceOf(tests.splice(-WHOLE_TESTS_PER_PIECE)));
  return pieces.reverse();
}

export function cutIntoPieces(submission: PackedSubmission): SubmissionInPieces {
  const { run } = submission;
  const [first = [], ...rest] = groupBy(run.tests, ({ increments }) => increments).values();
  run.tests = first;
  return { submission, tests: rest.map(pieceOf), pendingTests: cutOff(run.pendingTests) };
}

/** The same for one that is not packed. */
export function cutWholeIntoPieces(submission: Submission): InPieces<Submission> {
  const { tests, pendingTests } = submission.run;
  return { submission, tests: cutOff(tests), pendingTests: cutOff(pendingTests) };
}

export function buffersOf({ submission, tests, pendingTests }: InPieces<Submission>): ArrayBuffer[] {
  const encoded = submission.run.tests.flatMap((test) =>
    'encodedSpans' in test && test.encodedSpans ? [test.encodedSpans as Piece] : [],
  );
  return [...tests, ...pendingTests, ...encoded].map(({ buffer }) => buffer);
}

export function* joinPieces<Report extends Submission>(cut: InPieces<Report>): Work<Report> {
  for (const list of ['tests', 'pendingTests'] as const) {
    for (let piece; (piece = cut[list].shift());) {
      cut.submission.run[list]?.push(...(deserialize(piece) as Test[]));
      yield;
    }
  }
  return cut.submission;
}
