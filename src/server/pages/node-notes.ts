/** What a test, step or action says beyond its name and time. */
import {
  type Action,
  type Check,
  formatDuration,
  isFailure,
  type ResultEvent,
  type ResultNode,
  type Score,
  type Step,
  type Usage,
} from '../../model/index.js';
import { type Content, html, joined } from './html.js';
import { attributeList, badge, outcomeBadge, valueText } from './parts.js';
import { codeText, costText, figureText, numberText } from './text.js';

/** Any level of the tree, with the fields that only some levels have. */
export type DetailedNode = ResultNode &
  Partial<Omit<Step, 'steps' | 'actions'> & Pick<Action, 'typedText' | 'input' | 'output'>> & {
    usage?: Usage | Usage[];
  };

const LISTED = 100;
const CACHE_WORDS = { replayed: 'replayed', fallback: 'cache fallback', unused: 'not cached' };

function usageTags({ model, inputTokens, outputTokens, costUsd }: Usage): Content[] {
  const tokens = [
    inputTokens !== undefined && `${numberText(inputTokens)} in`,
    outputTokens !== undefined && `${numberText(outputTokens)} out`,
  ].filter(Boolean);
  return [
    model,
    tokens.length > 0 && `tokens: ${tokens.join(', ')}`,
    costUsd !== undefined && costText(costUsd),
  ];
}

export function nodeTags(
  { cache, reason, ran, name, type, usage = [] }: DetailedNode,
  isStep: boolean,
): Content[] {
  const cacheText = cache && cache.eligible !== false && CACHE_WORDS[cache.result];
  return [
    !isStep && type !== undefined && name?.replaceAll('_', ' ') !== codeText(type) && `(${codeText(type)})`,
    ...[usage].flat().flatMap(usageTags),
    ran === false && 'did not run',
    reason !== undefined && reason.replaceAll('_', '-') !== name && codeText(reason),
    cacheText && cache.result === 'fallback' ? badge('warn', cacheText) : cacheText,
  ];
}

function list(items: readonly Content[]): Content {
  const rest = items.length - LISTED;
  return (
    items.length > 0 &&
    html`<ul class="notes">
      ${items.slice(0, LISTED).map((item) => html`<li>${item}</li>`)}
      ${rest > 0 && html`<li class="muted">${numberText(rest)} more are in the JSON</li>`}
    </ul>`
  );
}

function checkText({ outcome, name, type, priority, explanation }: Check): Content {
  return [
    outcomeBadge(outcome),
    ' ',
    joined([name, codeText(type), priority !== 'normal' && priority, explanation]),
  ];
}

function scoreItem({ name, value, label, explanation }: Score): Content {
  return [`Score ${name}: `, joined([value !== undefined && figureText(value), label, explanation])];
}

/** An event's attributes, without our prefix and the one that repeats its kind. */
function eventFigures({ kind, attributes = {} }: ResultEvent): Content {
  const figures = Object.entries(attributes)
    .filter(([, value]) => value !== kind)
    .map(([name, value]) => `${codeText(name.replace(/^testrun\.\w+\./, ''))}: ${valueText(value)}`);
  return figures.length > 0 && html`<span class="muted">${joined(figures, '; ')}</span>`;
}

function eventText(event: ResultEvent, start: number): Content {
  const { name, kind, time, message } = event;
  const moment = time !== undefined && time >= start && `at ${formatDuration(time - start)}`;
  return joined([codeText(name), kind && codeText(kind), moment, message, eventFigures(event)]);
}

function labelled(label: string, text: string | undefined): Content[] {
  return text === undefined ? [] : [html`${label}: <span class="verbatim">${text}</span>`];
}

/** Why a node went wrong; with `isFull`, everything else about it too. */
export function nodeNotes(node: DetailedNode, isFull: boolean): Content[] {
  const { explanation, outcome, checks = [], scores = [], events = [], claim, judge, cache } = node;
  const tone = outcome && isFailure(outcome) ? 'bad' : 'quiet';
  const telling = [
    ...checks.filter((check) => isFull || isFailure(check.outcome)).map(checkText),
    ...(judge && (isFull || judge.verdict === 'failed')
      ? [
          ...labelled('Agent', claim && [claim.outcome, claim.explanation].filter(Boolean).join('. ')),
          ...labelled('Judge', [codeText(judge.verdict), judge.explanation].filter(Boolean).join('. ')),
        ]
      : []),
  ];
  const cacheCause = cache?.explanation ?? (cache?.status && codeText(cache.status));
  const further = (): Content[] => [
    ...labelled('Cache', cache?.result === 'replayed' ? undefined : cacheCause),
    ...(['prompt', 'reply', 'typedText', 'input', 'output'] as const).flatMap((field) =>
      labelled(field === 'typedText' ? 'typed' : field, node[field]),
    ),
    ...scores.map(scoreItem),
    ...events.map((event) => eventText(event, node.startTime ?? Infinity)),
  ];
  return [
    explanation !== undefined && html`<p class="explanation verbatim ${tone}">${explanation}</p>`,
    list(isFull ? [...telling, ...further()] : telling),
    isFull && attributeList(node.attributes),
  ].filter(Boolean);
}
