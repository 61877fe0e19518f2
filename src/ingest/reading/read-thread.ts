import { Piscina } from 'piscina';
import type { ReadAnswers, ReadTask } from './read-tasks.js';

/** Starting a thread takes a fraction of a second, and keeping one some tens of megabytes. */
const IDLE_MS = 20_000;
/** So many are sent ahead, so that the thread need not wait for this one between them. */
const TASKS_IN_FLIGHT = 16;

/** Somewhere to run `ReadTasks`. */
export interface TaskRunner {
  run<Task extends ReadTask>(task: Task): Promise<ReadAnswers[Task['kind']]>;
  close(): Promise<void>;
}

/** One thread, which starts with its first task and ends when it has been idle for a while. */
export class ReadThread implements TaskRunner {
  private pool: Piscina<ReadTask, unknown> | undefined;
  private running = 0;
  private timer: NodeJS.Timeout | undefined;
  private isWorthKeeping = false;

  /** `file` exports the function that performs a task. */
  constructor(
    private readonly file: URL,
    private readonly workerData: unknown,
  ) {}

  start(): Piscina<ReadTask, unknown> {
    if (this.pool) return this.pool;
    const pool = new Piscina<ReadTask, unknown>({
      filename: this.file.href,
      workerData: this.workerData,
      minThreads: 1,
      maxThreads: 1,
      concurrentTasksPerWorker: TASKS_IN_FLIGHT,
      // A thread that waits on atomics never gets to collect its garbage.
      atomics: 'disabled',
      recordTiming: false,
    });
    // A thread that fails between tasks costs nothing: the next task starts another.
    pool.on('error', () => this.pool === pool && void this.close());
    this.endWhenIdle();
    return (this.pool = pool);
  }

  async run<Task extends ReadTask>(task: Task): Promise<ReadAnswers[Task['kind']]> {
    this.running++;
    try {
      const answer = await this.start().run(task);
      if (task.kind === 'rest') this.isWorthKeeping = (answer as ReadAnswers['rest']).knowsMuch;
      return answer as ReadAnswers[Task['kind']];
    } finally {
      this.running--;
      this.endWhenIdle();
    }
  }

  async close(): Promise<void> {
    const { pool } = this;
    clearTimeout(this.timer);
    this.pool = undefined;
    await pool?.destroy();
  }

  private endWhenIdle(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (this.running === 0 && !this.isWorthKeeping) void this.close();
    }, IDLE_MS).unref();
  }
}
