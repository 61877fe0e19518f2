/** Failures by cause: those of one run, and the broken tests of a suite. */
import type { ExecutionEntry } from '../api/executions.js';
import type { RunCauses } from '../api/explanations.js';
import type { Suite } from '../api/suites.js';
import { momentLink, originFacts, testLink, variantOf } from './execution-parts.js';
import { type Content, type Html, html, joined } from './html.js';
import { badge, facts, pager, queryString, section, type View } from './parts.js';
import { counted, numberText } from './text.js';

const TESTS_NAMED = 5;
const NO_MESSAGE = 'No message says why, so these may have nothing in common.';

interface Failures {
  count: number;
  tests: readonly ExecutionEntry[];
}

function causeItem(
  view: View,
  message: string,
  { count, tests }: Failures,
  more: string,
  about: Content,
): Html {
  const named = tests.slice(0, TESTS_NAMED).map((test) => {
    const variant = joined(variantOf(test), ', ');
    return [testLink(view, test), variant.length > 0 && html` <span class="muted">(${variant})</span>`];
  });
  const rest =
    count > named.length && html`<a href="${more}">and ${numberText(count - named.length)} more</a>`;
  return html`<li>
    <p>${badge('bad', counted(count, 'test'))} <b>${message}</b></p>
    <p class="small">${joined([...named, rest])}</p>
    ${about}
  </li>`;
}

export function runCauses(view: View, runKey: string, list: RunCauses): Content {
  const { causes, withoutCause, total, offset, limit } = list;
  const items = causes.map((cause) => {
    const { id, message, firstSeen, incident } = cause;
    const about = joined([
      firstSeen.key === runKey
        ? 'First seen in this run'
        : ['First seen ', momentLink(view, 'runs', firstSeen)],
      incident && 'an incident, which makes none of its tests flaky',
    ]);
    const more = `${queryString({ cause: id })}#tests`;
    return causeItem(view, message, cause, more, html`<p class="muted small">${about}</p>`);
  });
  if (withoutCause.count > 0 && offset + limit >= total)
    items.push(causeItem(view, NO_MESSAGE, withoutCause, '?cause=none#tests', undefined));
  return (
    (items.length > 0 || total > 0) &&
    section('causes', 'Causes', [
      html`<ul class="card items">
        ${items}
      </ul>`,
      pager(view, list, 'causes', 'causeOffset'),
    ])
  );
}

export function brokenTests(view: View, { broken, lastRun }: Suite): Content {
  const items = broken.map((group) => {
    const { cause, overflow, owner, failureStreak, tests } = group;
    const [example] = tests;
    const runKey = example?.runKey ?? lastRun?.key;
    const more = `${view.root}runs/${runKey}${queryString({ cause: overflow ? undefined : (cause?.id ?? 'none') })}#tests`;
    const about = facts({
      Owner: owner,
      'Failures in a row': numberText(failureStreak),
      ...originFacts(view, group),
      Steps: example && testLink(view, { ...example, name: 'Against the last pass' }, '/diff'),
    });
    return causeItem(view, overflow ? 'Further causes' : (cause?.message ?? NO_MESSAGE), group, more, about);
  });
  return (
    items.length > 0 &&
    html`<ul class="card items">
      ${items}
    </ul>`
  );
}
