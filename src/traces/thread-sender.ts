import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtFile, messageOf } from '../model/index.js';
import type { Batch } from './batch.js';
import type { Destination, SendResult } from './destination.js';

const WORKER = builtFile('traces/send-worker');

/** Encodes and sends batches on a second core, one at a time, while the first goes on recording. */
export class ThreadSender {
  private worker: Worker | undefined;

  constructor(
    private readonly destination: Destination,
    private readonly version: string,
  ) {}

  get isRunning(): boolean {
    return this.worker !== undefined;
  }

  async send(batch: Batch, signal: AbortSignal): Promise<SendResult> {
    const { destination, version } = this;
    const worker = (this.worker ??= new Worker(WORKER, { workerData: { destination, version } }));
    try {
      worker.postMessage(batch);
      const [result] = (await once(worker, 'message', { signal })) as [SendResult];
      return result;
    } catch (error) {
      this.release();
      return {
        kind: 'unavailable',
        cause: 'down',
        message: `the sending thread failed: ${messageOf(error)}`,
      };
    }
  }

  /** Ends the thread, which gives back its memory. The next batch starts another. */
  release(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }
}
