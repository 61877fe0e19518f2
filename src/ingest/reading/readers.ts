import type { GateRequest } from '../../history/gate/index.js';
import { runInTurns, UnreadableError } from '../../model/index.js';
import type { PackedSubmission } from '../packed-submission.js';
import type { Submission } from '../submission.js';
import type { FileReading, FolderReader } from './file-reader.js';
import { type InPieces, joinPieces } from './pieces.js';
import {
  type ReadAnswers,
  type ReadConditions,
  type ReadTask,
  ReadTasks,
  type ReadTaskSettings,
  type Refused,
} from './read-tasks.js';
import type { TaskRunner } from './read-thread.js';

/** A push of this size is read in a few milliseconds, which is less than starting a thread would take. */
const SMALL_PUSH_BYTES = 128 * 1024;

/** Pushes have a thread of their own, so that none waits behind a backlog of files. */
export interface ReadThreads {
  files: TaskRunner;
  pushes: TaskRunner;
}

export interface ReadBody<Report> {
  submissions: Report[];
  warnings: string[];
}

function unlessRefused<Answer extends object>(answer: Answer | Refused): Answer {
  if ('refusal' in answer) throw new UnreadableError(answer.refusal.reason, answer.refusal.message);
  return answer;
}

function runnerOnThisThread(settings: ReadTaskSettings): TaskRunner {
  const tasks = new ReadTasks(settings);
  return {
    run: async <Task extends ReadTask>(task: Task) =>
      (await tasks.perform(task)).answer as ReadAnswers[Task['kind']],
    close: () => Promise.resolve(),
  };
}

async function joinAll<Report extends Submission>(reports: readonly InPieces<Report>[]): Promise<Report[]> {
  const joined: Report[] = [];
  for (const report of reports) joined.push(await runInTurns(joinPieces(report)));
  return joined;
}

/** Reads, redacts and packs files and pushes. Without `threads`, it does so on this one. */
export class Readers {
  private readonly here: TaskRunner;
  private readonly threads: ReadThreads;
  private isClosed = false;

  constructor(settings: ReadTaskSettings, threads?: ReadThreads) {
    this.here = runnerOnThisThread(settings);
    this.threads = threads ?? { files: this.here, pushes: this.here };
  }

  /** For the watched folder at an index of the settings' entries. */
  forFolder(entry: number, conditions: () => ReadConditions): FolderReader<PackedSubmission> {
    const run: TaskRunner['run'] = (task) =>
      this.isClosed ? Promise.reject(new Error('The exporter is stopping')) : this.threads.files.run(task);
    return {
      glance: (round, paths) => run({ kind: 'glance', entry, round, paths }),
      async read(round, requests) {
        const readings: (FileReading<PackedSubmission> | undefined)[] = [];
        for (const each of await run({ kind: 'read', entry, round, requests, conditions: conditions() }))
          readings.push(each?.kind === 'read' ? { ...each, reports: await joinAll(each.reports) } : each);
        return readings;
      },
      rest: () => void run({ kind: 'rest', entry }).catch(() => undefined),
    };
  }

  /** Throws `UnreadableError` unless all its runs and tests can be stored. */
  async readPush(body: Buffer, query: URLSearchParams, now: number): Promise<ReadBody<PackedSubmission>> {
    const answer = unlessRefused(
      await this.runnerFor(body).run({ kind: 'push', body, query: String(query), now }),
    );
    return { ...answer, submissions: await joinAll(answer.submissions) };
  }

  /** The same for a body that is only to be judged. */
  async readForGate(
    body: Buffer,
    query: URLSearchParams,
    now: number,
  ): Promise<ReadBody<Submission> & { request: GateRequest | { fault: string } }> {
    const answer = unlessRefused(
      await this.runnerFor(body).run({ kind: 'gate', body, query: String(query), now }),
    );
    return { ...answer, submissions: await joinAll(answer.submissions) };
  }

  /** What is being read is given up. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.threads.files.close(), this.threads.pushes.close()]);
  }

  private runnerFor(body: Buffer): TaskRunner {
    return body.length <= SMALL_PUSH_BYTES || this.isClosed ? this.here : this.threads.pushes;
  }
}
