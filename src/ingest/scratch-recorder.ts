import type { Ledger, RunRecord } from '../ledger/index.js';
import { runAtOnce } from '../model/index.js';
import { packSubmission } from './packed-submission.js';
import { type Receipt, Recorder, type RecorderOptions } from './recorder.js';
import type { Submission } from './submission.js';

/** A `Recorder` for commands that keep no state, and have no scrapes to give way to. */
export class ScratchRecorder {
  private readonly recorder: Recorder;

  constructor(
    ledger: Ledger,
    private readonly options: RecorderOptions,
  ) {
    this.recorder = new Recorder(ledger, { ...options, testWindow: undefined }, Date.now);
  }

  record(submission: Submission): Receipt {
    const run = { ...submission.run, tests: [...submission.run.tests] };
    return runAtOnce(this.recorder.record(packSubmission({ ...submission, run }, this.options.prices)));
  }

  close(run: RunRecord): void {
    runAtOnce(this.recorder.close(run));
  }

  summariseChanged(): void {
    runAtOnce(this.recorder.summariseChanged());
  }
}
