/** Turns some tests of a run into a report. Each carries the whole run's header, so any may come first. */
import { dirname } from 'node:path';
import { keyOf, type Problem, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { Folder } from '../format.js';
import { asObject, asText, type JsonObject } from '../support/json.js';
import { Losses } from '../support/losses.js';
import { someOf } from '../support/values.js';
import type { Catalogue } from './catalogue.js';
import { fixturesOf, type Result } from './entry.js';
import { decidingOf, type Execution, type FolderRun, isSettled, RUN_GAP_MS } from './runs.js';
import { explanationOf } from './steps.js';
import { type RawAttempt, readTest } from './test.js';

/** For a run with a failure, which only a retry could still change. */
export const FAILED_RUN_TIMEOUT_MS = 2 * 60_000;
const MOST_ERRORS_SHOWN = 20;

/** Nothing shows that a test is running until it has ended. */
function timeoutOf({ isOver, hasFailure, longestMs }: FolderRun): number {
  return isOver ? 0 : Math.max(hasFailure ? FAILED_RUN_TIMEOUT_MS : RUN_GAP_MS, 2 * longestMs);
}

export class Reporter {
  readonly problems: Problem[] = [];

  constructor(
    private readonly catalogue: Catalogue,
    private readonly folder: Folder,
  ) {}

  report(run: FolderRun, executions: Iterable<Execution>): Run {
    const [tests, pendingTests]: [Test[], Test[]] = [[], []];
    for (const execution of executions)
      (run.isOver || isSettled(execution) ? tests : pendingTests).push(this.testOf(execution));
    const { first, period } = run;
    return {
      format: 'allure',
      key: keyOf(
        'allure',
        'run',
        first.start,
        first.kind === 'result' ? (first.uuid ?? first.historyId) : undefined,
      ),
      completion: 'unknown',
      timeoutMs: timeoutOf(run),
      ...this.endingOf(run),
      startTime: period.start,
      durationMs: period.end - period.start,
      tests,
      pendingTests: someOf(pendingTests),
    };
  }

  private endingOf(run: FolderRun): Pick<Run, 'outcome' | 'explanation' | 'secrets'> {
    const { withBrokenFile, withFailedFixture } = this.catalogue.layout;
    const context = { directory: '', hidden: [], secrets: [] };
    const errors = run.globals
      .slice(0, MOST_ERRORS_SHOWN)
      .flatMap((globals) => globals.errors.slice(0, MOST_ERRORS_SHOWN))
      .map((error) => explanationOf(error, context) ?? 'An error outside any test.');
    if (withFailedFixture.has(run)) errors.push('A fixture failed, though its test did not.');
    if (errors.length === 0) return { outcome: withBrokenFile.has(run) ? 'incomplete' : undefined };
    return {
      outcome: 'errored',
      explanation: [...new Set(errors)].join('\n\n'),
      secrets: someOf(context.secrets),
    };
  }

  /** One whose steps cannot be read keeps its verdict. */
  private testOf(execution: Execution): Test {
    const deciding = decidingOf(execution);
    const read = (attemptOf: (result: Result) => RawAttempt): Test =>
      readTest(
        attemptOf(deciding),
        execution.filter((result) => result !== deciding).map(attemptOf),
        dirname(deciding.path),
      );
    const losses = new Losses(deciding.path);
    const test =
      losses.attempt('its steps were left out', () => read((result) => this.attemptOf(result))) ??
      read(({ path }) => ({ raw: { ...this.load(path), steps: [] }, befores: [], afters: [] }));
    this.problems.push(...losses.problems());
    if (
      test.outcome === 'incomplete' &&
      (asText(this.load(deciding.path).status) ?? 'unknown') !== 'unknown'
    ) {
      const message = 'its status is not passed, failed, broken or skipped';
      this.problems.push({ path: deciding.path, reason: 'invalid', message });
    }
    return test;
  }

  private attemptOf(result: Result): RawAttempt {
    const fixtures = this.catalogue
      .containersOf(result)
      .map(({ shared, path }) => shared ?? fixturesOf(this.load(path)));
    return {
      raw: this.load(result.path),
      befores: fixtures.flatMap(({ befores }) => befores),
      afters: fixtures.flatMap(({ afters }) => afters),
    };
  }

  private load(path: string): JsonObject {
    const raw = asObject(this.folder.file(path)?.jsonIf(() => false));
    if (!raw)
      throw new UnreadableError('io_error', 'a file of the same test changed while it was being read');
    return raw;
  }
}
