import { didRun, isFailure, keyOf, lazyPackage, type Step } from '../../model/index.js';
import { credentialsIn, looksLikePassword } from '../../model/redaction/words.js';
import { asEpochMs, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { spanOf } from '../support/outline.js';
import { privateTextIn } from '../support/private-text.js';
import { someOf } from '../support/values.js';
import { readTask } from './task.js';

const yaml = lazyPackage<typeof import('yaml')>('yaml');

/** One call of an agent, such as `aiTap`. */
export interface Execution {
  /** The same in every file that holds it, and at every stage. */
  key: string;
  id: string | undefined;
  name: string;
  loggedAt: number | undefined;
  tasks: Step[];
  /** Its last task only checked, and found nothing yet. */
  isWaiting: boolean;
  /** For a plan from the cache: the keys of each of its items, which run as the next executions. */
  flow?: string[][];
  secrets: string[];
  privateText: string[];
}

function flowIn(task: JsonObject | undefined): string[][] | undefined {
  const text = asText(asObject(task?.output)?.yamlString);
  if (text === undefined) return undefined;
  try {
    const { tasks } = asObject(yaml().parse(text, { logLevel: 'error' })) ?? {};
    return asObjects(tasks).flatMap(({ flow }) => asObjects(flow).map((item) => Object.keys(item)));
  } catch {
    // Its items then stay steps of their own.
    return undefined;
  }
}

export function readExecution(raw: JsonObject): Execution {
  const name = asText(raw.name) ?? 'unnamed step';
  const subject = name.replace(/^\w+(?: - (?:waitFor: )?|$)/, '');
  const given = asObjects(raw.tasks);
  // An instruction may spell out a password that was never typed.
  const secrets = credentialsIn(name).filter(looksLikePassword);
  let isPlanned = false;
  const tasks = given.map((task) => {
    const step = readTask(task, { subject, isPlanned, secrets });
    isPlanned ||= step.type === 'plan';
    return step;
  });
  const [id, loggedAt] = [asText(raw.id), asEpochMs(raw.logTime)];
  const lastWait = given.findLast(({ subType }) => subType !== 'Sleep');
  const contexts = given.flatMap(({ param }) => [asObject(param)?.aiActContext, asObject(param)?.context]);
  return {
    key: keyOf(id ?? name, id === undefined ? (tasks[0]?.startTime ?? loggedAt) : undefined),
    id,
    name,
    loggedAt,
    tasks,
    isWaiting:
      given.some(({ status }) => status === 'pending') ||
      (lastWait?.subType === 'WaitFor' && lastWait.output === false),
    flow: flowIn(given[0]),
    secrets,
    privateText: privateTextIn([raw.aiActContext, raw.aiActionContext, ...contexts]) ?? [],
  };
}

function hasFailed({ tasks }: Execution): boolean {
  return isFailure(tasks.findLast(didRun)?.outcome ?? 'passed');
}

function isItem({ name }: Execution, keys: string[] | undefined): boolean {
  const kind = name.split(' ', 1)[0]?.toLowerCase() ?? '';
  return keys?.some((key) => [kind, `ai${kind}`].includes(key.toLowerCase())) ?? false;
}

/** Takes from `following` the items of a cached plan and, where one failed, the fresh plan that took over. */
function takeReplay(plan: Execution, following: Execution[]): Execution[] {
  const taken = [plan];
  for (const keys of plan.flow ?? []) {
    const next = following.at(-1);
    // Older versions sleep without an execution.
    if (!next || !isItem(next, keys)) continue;
    taken.push(next);
    following.pop();
    if (hasFailed(next)) break;
  }
  const isBroken = taken.some(hasFailed);
  if (isBroken && following.at(-1)?.name.startsWith('YAML task failed')) following.pop();
  const fresh = following.at(-1);
  return isBroken && fresh?.name === plan.name ? [...taken, ...following.splice(-1)] : taken;
}

/** The last task that ran decides: a plan goes on after an action fails, and may yet succeed. */
function stepOf(first: Execution, parts: Execution[]): Step {
  const last = parts.at(-1) ?? first;
  const tasks = parts.flatMap((part) => part.tasks);
  const [plan, freshPlan] = [first.tasks[0], last.tasks[0]];
  if (plan && freshPlan && last !== first && last.name === first.name) {
    plan.cache = { result: 'fallback' };
    Object.assign(freshPlan, { name: 'Plan', cache: undefined });
  }
  const deciding = last.tasks.findLast(didRun);
  const isFailed = deciding !== undefined && isFailure(deciding.outcome);
  return {
    name: first.name,
    type: 'call',
    outcome: isFailed ? deciding.outcome : last.isWaiting || !deciding ? 'incomplete' : 'passed',
    reason: deciding?.reason,
    explanation: deciding?.explanation,
    startTime: first.loggedAt,
    ...spanOf(tasks),
    steps: someOf(tasks),
  };
}

/** A step for each call. A replayed plan is one step, as a fresh one is. */
export function stepsOf(executions: readonly Execution[]): Step[] {
  const following = executions.toReversed();
  const steps: Step[] = [];
  for (let next = following.pop(); next; next = following.pop())
    steps.push(stepOf(next, takeReplay(next, following)));
  return steps;
}
