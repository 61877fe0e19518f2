import { type Action, cacheStatusOf, type ResultEvent, type StepCache } from '../../model/index.js';
import { align } from './align.js';
import { isWrong, type Part } from './attempt.js';
import { maskVarying, oneLine } from './mask.js';

export const DIFFERENCE_KINDS = ['added', 'removed', 'actions', 'cache', 'event', 'outcome'] as const;
export type DifferenceKind = (typeof DIFFERENCE_KINDS)[number];

export interface StepChange {
  kind: DifferenceKind;
  note: string;
}

const NOTE_LENGTH = 200;
const TARGET_ATTRIBUTES = ['text', 'test_id', 'name', 'id'].map((field) => `testrun.element.${field}`);

function stepChangeOf(kind: DifferenceKind, note: string | undefined): StepChange[] {
  return note === undefined ? [] : [{ kind, note: oneLine(note, NOTE_LENGTH) }];
}

/** An agent's actions are all called "click", and only their element tells them apart. */
export function actionNameOf({ name, attributes, toolCalls = [] }: Action): string {
  const target = TARGET_ATTRIBUTES.map((key) => attributes?.[key]).find(Boolean);
  return [name, target && `"${String(target)}"`, ...toolCalls.map((call) => call.name)]
    .filter(Boolean)
    .join(' ');
}

/** A fault of the application, as against something that the test did or saw. */
export function isFault({ name, attributes }: ResultEvent): boolean {
  return name.endsWith('_error') || attributes?.['http.response.status_code'] !== undefined;
}

/** Only a fault's message is compared, since the others may be a model's prose. */
export function eventKeyOf(event: ResultEvent): string {
  return [
    event.name,
    event.kind,
    isFault(event) ? maskVarying(oneLine(event.message ?? '', NOTE_LENGTH)) : '',
  ].join('|');
}

function outcomeNote(now: Part, then: Part): string | undefined {
  const [outcome, earlier] = [now.value.outcome ?? 'passed', then.value.outcome ?? 'passed'];
  return outcome === earlier ? undefined : `Outcome: ${outcome}, was ${earlier}.`;
}

function cacheNote(now: StepCache | undefined, then: StepCache | undefined): string | undefined {
  if (!now || !then || now.result === then.result) return undefined;
  const status = now.result === 'replayed' ? '' : ` (${cacheStatusOf(now).replaceAll('_', ' ')})`;
  return `Cache: ${now.result}${status}, was ${then.result}.`;
}

/** In a step that failed, the action that failed and those never reached are part of its outcome. */
function actionsNote(now: Action[], then: Action[], hasFailed: boolean): string | undefined {
  const pairs = align(then, now, actionNameOf);
  const reached = hasFailed ? pairs.slice(0, pairs.findLastIndex(([, action]) => action) + 1) : pairs;
  for (const [at, [earlier, action]] of reached.entries()) {
    if (earlier && action) {
      const [outcome, was] = [action.outcome ?? 'passed', earlier.outcome ?? 'passed'];
      const isTheFailure = hasFailed && isWrong(outcome) && action.type !== 'guardrail';
      if (outcome !== was && !isTheFailure) return `${actionNameOf(action)}: ${outcome}, was ${was}.`;
    } else if (action) return `New action: ${actionNameOf(action)}.`;
    else if (earlier) {
      const [paired, instead] = reached[at + 1] ?? [];
      return instead && !paired
        ? `${actionNameOf(instead)}, in place of ${actionNameOf(earlier)}.`
        : `Missing action: ${actionNameOf(earlier)}.`;
    }
  }
  return undefined;
}

function onlyIn(events: ResultEvent[], others: ResultEvent[]): ResultEvent[] {
  if (events.length === 0) return events;
  const known = new Set(others.map(eventKeyOf));
  return events.filter((event) => !known.has(eventKeyOf(event)));
}

function eventNote(opening: string, event: ResultEvent | undefined): string | undefined {
  const detail = event?.message ?? event?.kind;
  return event && `${opening} ${event.name.replaceAll('_', ' ')}${detail === undefined ? '' : `: ${detail}`}`;
}

export interface StepSide {
  part: Part;
  actions: Action[];
  events: ResultEvent[];
}

/** How a step differs from its last pass, the most telling way first. */
export function stepChangesOf(now: StepSide, then: StepSide): StepChange[] {
  const hasFailed = isWrong(now.part.value.outcome);
  const cacheOf = ({ part }: StepSide): StepCache | undefined =>
    part.kind === 'step' ? part.value.cache : undefined;
  const gained = onlyIn(now.events, then.events);
  const fault = gained.find(isFault);
  const lost = hasFailed ? undefined : onlyIn(then.events, now.events)[0];
  const event = stepChangeOf('event', eventNote('New', fault ?? gained[0]) ?? eventNote('No longer a', lost));
  const rest = [
    ...stepChangeOf('outcome', outcomeNote(now.part, then.part)),
    ...stepChangeOf('cache', cacheNote(cacheOf(now), cacheOf(then))),
    ...stepChangeOf('actions', actionsNote(now.actions, then.actions, hasFailed)),
  ];
  // A new fault of the application explains a failure, where the other changes follow from one.
  return fault && fault.name !== 'console_error' ? [...event, ...rest] : [...rest, ...event];
}
