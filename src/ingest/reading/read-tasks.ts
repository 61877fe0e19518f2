/** What a reading thread does. Every task and answer is plain data. */
import { readGateRequest } from '../../history/gate/index.js';
import type { Prices } from '../../metrics/index.js';
import { entryOf, type ProblemReason, UnreadableError } from '../../model/index.js';
import { packSubmission, type SpanEncoder } from '../packed-submission.js';
import { compilePathPattern } from '../path-pattern.js';
import { readPushedDocument } from '../push/pushed-document.js';
import type { Submission } from '../submission.js';
import type { ReadOptions, WatchEntry } from '../watch-entry.js';
import { FileReader, type FileReading, type ReadRequest, type RoundOfReading } from './file-reader.js';
import type { Glance } from './glance.js';
import {
  buffersOf,
  cutIntoPieces,
  cutWholeIntoPieces,
  type InPieces,
  type SubmissionInPieces,
} from './pieces.js';
import { type Mark, ReadingMark } from './reading-mark.js';

export interface ReadTaskSettings {
  entries: (Omit<WatchEntry, 'pathPattern'> & { pathPattern?: string })[];
  read: ReadOptions;
  prices: Prices;
  stateDirectory: string;
  /** Set where a destination takes protobuf. */
  encodeSpans?: SpanEncoder;
}

/** What a reading needs to know of the exporter just now. */
export interface ReadConditions {
  suspect: Mark | undefined;
  hasRoomForSpans: boolean;
}

/** A `testrun` document from a request: to be stored, or to be judged. */
export interface BodyTask {
  kind: 'push' | 'gate';
  body: Uint8Array;
  query: string;
  now: number;
}

export interface Refused {
  refusal: { reason: ProblemReason; message: string };
}

/** `entry` is an index of the settings' entries. */
export type ReadTask =
  | { kind: 'glance'; entry: number; round: RoundOfReading; paths: readonly string[] }
  | {
      kind: 'read';
      entry: number;
      round: RoundOfReading;
      requests: readonly ReadRequest[];
      conditions: ReadConditions;
    }
  | { kind: 'rest'; entry: number }
  | BodyTask;

export interface ReadAnswers {
  glance: Glance[];
  read: (FileReading<SubmissionInPieces> | undefined)[];
  /** `knowsMuch` is as in `FileReader`, for any folder. */
  rest: { knowsMuch: boolean };
  push: { submissions: SubmissionInPieces[]; warnings: string[] } | Refused;
  gate:
    | { submissions: InPieces<Submission>[]; warnings: string[]; request: ReturnType<typeof readGateRequest> }
    | Refused;
}

export interface ReadOutput {
  answer: ReadAnswers[ReadTask['kind']];
  /** What of it can be handed over without a copy. */
  buffers: ArrayBuffer[];
}

const MOST_TESTS_ENCODED = 1000;

export class ReadTasks {
  private readonly readers = new Map<number, FileReader<SubmissionInPieces>>();
  private readonly mark: ReadingMark;
  private conditions: ReadConditions | undefined;

  constructor(private readonly settings: ReadTaskSettings) {
    this.mark = new ReadingMark(settings.stateDirectory);
  }

  async perform(task: ReadTask): Promise<ReadOutput> {
    if ('body' in task) return this.readBody(task);
    const reader = this.readerOf(task.entry);
    if (task.kind === 'glance') return { answer: await reader.glance(task.round, task.paths), buffers: [] };
    if (task.kind === 'rest') {
      reader.rest();
      this.mark.close();
      return {
        answer: { knowsMuch: [...this.readers.values()].some((each) => each.knowsMuch) },
        buffers: [],
      };
    }
    this.conditions = task.conditions;
    const answer = await reader.read(task.round, task.requests);
    return {
      answer,
      buffers: answer.flatMap((each) => (each?.kind === 'read' ? each.reports.flatMap(buffersOf) : [])),
    };
  }

  private readBody({ kind, body, query, now }: BodyTask): ReadOutput {
    try {
      const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
      const { read, prices } = this.settings;
      const { submissions, warnings, root } = readPushedDocument(
        bytes,
        new URLSearchParams(query),
        read,
        now,
      );
      const answer =
        kind === 'gate'
          ? { submissions: submissions.map(cutWholeIntoPieces), warnings, request: readGateRequest(root) }
          : { submissions: submissions.map((each) => cutIntoPieces(packSubmission(each, prices))), warnings };
      return { answer, buffers: answer.submissions.flatMap(buffersOf) };
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      return { answer: { refusal: { reason: error.reason, message: error.message } }, buffers: [] };
    }
  }

  private finish(submission: Submission): SubmissionInPieces {
    const { prices, encodeSpans } = this.settings;
    // Those of a very large report would not fit beside the rest.
    const isWanted = this.conditions?.hasRoomForSpans && submission.run.tests.length <= MOST_TESTS_ENCODED;
    return cutIntoPieces(packSubmission(submission, prices, isWanted ? encodeSpans : undefined));
  }

  private readerOf(index: number): FileReader<SubmissionInPieces> {
    return entryOf(this.readers, index, () => {
      const { pathPattern, ...entry } = this.settings.entries[index] as ReadTaskSettings['entries'][number];
      const pattern = pathPattern === undefined ? undefined : compilePathPattern(pathPattern);
      return new FileReader({ ...entry, pathPattern: pattern }, this.settings.read, {
        finish: (submission) => this.finish(submission),
        entering: (path, signature) => {
          const { suspect } = this.conditions ?? {};
          const deaths = suspect?.path === path && suspect.signature === signature ? suspect.deaths : 0;
          this.mark.write({ path, signature, deaths });
        },
      });
    });
  }
}
