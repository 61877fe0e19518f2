// The dump of a YAML script, or of Midscene's own test runner. It has verdicts, and points at the agents' executions.
import {
  type Attempt,
  entryOf,
  keyOf,
  type Outcome,
  type Run,
  type Step,
  type Test,
} from '../../model/index.js';
import { asDuration, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { explain } from '../support/messages.js';
import { idOfTitles, pathSegments, TITLE_SEPARATOR } from '../support/names.js';
import { failureReason } from '../support/reasons.js';
import { asTime, occurrenceCounter, someOf } from '../support/values.js';
import type { Session } from './dumps.js';
import { type Execution, stepsOf } from './execution.js';
import { testOf, VERDICT_ATTRIBUTE } from './tests.js';

const OUTCOME_BY_STATUS = new Map<unknown, Outcome>([
  ['success', 'passed'],
  ['failed', 'failed'],
]);
/** The title of these is their script or command. */
const UNTITLED = /script|shell|http|request/i;
const NODE_PREFIX = /^Node "[^"]*" failed: /;

function resultOf(raw: JsonObject): Attempt {
  const outcome = OUTCOME_BY_STATUS.get(raw.status) ?? 'incomplete';
  return { outcome, startTime: asTime(raw.startedAt), durationMs: asDuration(raw.durationMs) };
}

function errorsIn(raw: JsonObject): (string | undefined)[] {
  const hosts = asObjects(raw.hostErrors).map(({ error }) => error);
  return [raw.error, raw.setupError, ...asObjects(raw.teardownErrors), ...hosts].map((error) =>
    asText(asObject(error)?.message)?.replace(NODE_PREFIX, ''),
  );
}

export class Cases {
  readonly secrets: string[] = [];
  private readonly homes = new Map<string | undefined, { execution: Execution; session: Session }>();
  private readonly occurrenceOf = occurrenceCounter();

  /** The executions that a case points at are taken out of their sessions. */
  constructor(
    private readonly dump: JsonObject,
    sessions: Session[],
  ) {
    for (const session of sessions) {
      for (const execution of session.executions.values())
        this.homes.set(execution.id, { execution, session });
    }
    this.homes.delete(undefined);
  }

  /** `tag` names a script that has no file. */
  tests(tag: string | undefined): Test[] {
    return asObjects(this.dump.projects).flatMap((project) =>
      asObjects(project.documents).flatMap((document) => {
        const source = asText(document.sourcePath) ?? '<none>';
        const script = source.startsWith('<') ? tag : pathSegments(source).at(-1);
        for (const step of this.hooksOf(document)) this.stepOf(step, []);
        return asObjects(document.cases).map((raw) => this.testOf(raw, script, asText(project.name)));
      }),
    );
  }

  /** What failed outside any case. */
  errors(): Pick<Run, 'explanation'> {
    const holders = asObjects(this.dump.projects).flatMap((project) => [
      ...asObjects([project.lifecycle]),
      ...asObjects(project.collectionErrors),
      ...asObjects(project.documents).flatMap((document) => [document, ...this.hooksOf(document)]),
    ]);
    return { explanation: explain(holders.flatMap(errorsIn), this.secrets) };
  }

  private hooksOf(document: JsonObject): JsonObject[] {
    return [...asObjects(document.beforeAll), ...asObjects(document.afterAll)];
  }

  private testOf(raw: JsonObject, script: string | undefined, platform: string | undefined): Test {
    const name = [script, asText(raw.name) ?? 'unnamed case'].filter(Boolean).join(TITLE_SEPARATOR);
    const occurrence = this.occurrenceOf(`${name} ${platform ?? ''}`);
    const id = idOfTitles(name, occurrence === 0 ? undefined : String(occurrence));
    const executions: Execution[] = [];
    const attempts = asObjects(raw.attempts).map((attempt) => this.attemptOf(attempt, executions));
    const last = attempts.at(-1);
    // A case that reached no attempt may still have failed.
    if (raw.status === 'failed' && last?.outcome !== 'failed')
      attempts.splice(-1, 1, { ...last, outcome: 'failed' });
    const key = keyOf(asText(this.dump.runId), asText(this.dump.startedAt), id, platform);
    const attributes = { [VERDICT_ATTRIBUTE]: 'runner' };
    const test = testOf({ key, id, name, platform, attributes }, attempts, executions);
    return { ...test, secrets: someOf([...(test.secrets ?? []), ...this.secrets.splice(0)]) };
  }

  private attemptOf(raw: JsonObject, executions: Execution[]): Attempt & Pick<Test, 'reason'> {
    const steps = [raw.beforeEach, raw.steps, raw.afterEach]
      .flatMap(asObjects)
      .map((step) => this.stepOf(step, executions));
    const result = resultOf(raw);
    const failed =
      result.outcome === 'passed' ? undefined : steps.find(({ outcome }) => outcome !== 'passed');
    const explanation = failed?.explanation ?? explain(errorsIn(raw), this.secrets);
    return { ...result, reason: failed?.reason, explanation, steps: someOf(steps) };
  }

  private stepOf(raw: JsonObject, all: Execution[]): Step {
    const bySession = new Map<Session, Execution[]>();
    for (const { executionId } of asObjects(raw.agentDetails)) {
      const home = this.homes.get(asText(executionId));
      if (home?.session.executions.delete(home.execution.key))
        entryOf(bySession, home.session, () => []).push(home.execution);
    }
    const executions = [...bySession.values()].flat();
    all.push(...executions);
    // This one only holds a screenshot of the step's own error.
    const calls = stepsOf(executions.filter(({ name }) => !name.startsWith('YAML task failed')));
    const result = resultOf(raw);
    const [only, second] = calls;
    if (only && !second && only.outcome === result.outcome) return { ...only, ...result };
    const node = asText(raw.node) ?? 'step';
    const explanation = explain(errorsIn(raw), this.secrets);
    return {
      name: [node, UNTITLED.test(node) ? undefined : asText(raw.title)].filter(Boolean).join(' - '),
      type: raw.phase === 'steps' ? 'step' : 'hook',
      ...result,
      reason: result.outcome === 'failed' ? (failureReason(explanation) ?? 'error') : undefined,
      explanation,
      steps: someOf(calls),
    };
  }
}
