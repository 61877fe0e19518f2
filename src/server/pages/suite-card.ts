import { isFailure } from '../../model/index.js';
import type { NotableTests, Suite } from '../api/suites.js';
import { type Series, trendChart, trendNote } from './chart.js';
import { suiteLink, variantOf } from './execution-parts.js';
import { toneOf, worstFindings } from './finding-list.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import { ago, badge, outcomeBadge, type Tone, TONES, type View } from './parts.js';
import { scopeText } from './run-table.js';
import { needsAttention, standingScenarioView } from './scenario-view.js';
import { numberText, percentText } from './text.js';

const PASS: Series[] = [{ ratio: 'passRatio', label: 'Passed', style: 'pass' }];
const CACHE: Series[] = [
  { ratio: 'cacheHitRatio', label: 'Cache hit', style: 'hit' },
  { ratio: 'cacheReplayRatio', label: 'Replayed', style: 'replay' },
];
const TESTS_UNFOLDED = 3;

type NotableTest = NotableTests['tests'][number];

export function executionStrip({ executions }: Pick<NotableTest, 'executions'>): Html {
  const words = executions.map(({ outcome, flaky }) => (flaky ? 'passed on retry' : outcome));
  const marks = executions.map(
    ({ outcome, flaky }) => html`<i class="${flaky ? 'warn' : TONES[outcome]}"></i>`,
  );
  return html`<span class="strip" role="img" aria-label="Oldest first: ${words.join(', ')}">${marks}</span>`;
}

function recordText({ failureStreak = 0, passRatio }: NotableTest, state: string): string | undefined {
  if (state !== 'flaky' && failureStreak === 0) return undefined;
  if (state !== 'flaky')
    return failureStreak === 1 ? '1 failure' : `${numberText(failureStreak)} failures in a row`;
  if (passRatio === undefined) return undefined;
  return passRatio === 1 ? 'passes on retry' : `passes ${percentText(passRatio, 0)}`;
}

function testItem({ root }: View, test: NotableTest, tone: Tone, state: string): Html {
  const { name, executions } = test;
  const telling = executions.findLast(({ outcome, flaky }) => flaky || isFailure(outcome));
  const link = telling
    ? html`<a href="${root}tests/${telling.key}">${name}</a>`
    : outsideLink(test.traceLink, name);
  return html`<li>
    <span class="grow">
      ${badge(tone, state)} ${link ?? name}
      <span class="muted">${joined([recordText(test, state), ...variantOf(test)])}</span>
    </span>
    ${executionStrip(test)}
  </li>`;
}

function notableTests(view: View, { newlyBroken, flaky, failing }: Suite): Content {
  const items = [
    ...newlyBroken.tests.map((test) => testItem(view, test, 'bad', 'newly broken')),
    ...flaky.tests.map((test) => testItem(view, test, 'warn', 'flaky')),
    ...failing.tests.map((test) => testItem(view, test, 'quiet', 'failing')),
  ];
  const total = newlyBroken.total + flaky.total + failing.total;
  const totals = Object.entries({ 'newly broken': newlyBroken, flaky, failing }).map(
    ([state, tests]) => tests.total > 0 && `${numberText(tests.total)} ${state}`,
  );
  const unlisted = total - items.length;
  const folded = html`<details class="more">
    <summary>In all: ${joined(totals, ', ')}</summary>
    <ul>
      ${items.slice(TESTS_UNFOLDED)}
      ${unlisted > 0 && html`<li class="muted">${numberText(unlisted)} more are not listed here</li>`}
    </ul>
  </details>`;
  return (
    total > 0 &&
    html`<div class="notable">
      <ul>
        ${items.slice(0, TESTS_UNFOLDED)}
      </ul>
      ${(items.length > TESTS_UNFOLDED || unlisted > 0) && folded}
    </div>`
  );
}

export function suiteCard(view: View, suite: Suite, page: 'overview' | 'suite'): Html {
  const { root } = view;
  const { lastRun } = suite;
  const scenarios = suite.scenarios.toSorted((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)));
  const last = lastRun
    ? html`<a class="last" href="${root}runs/${lastRun.key}">
        Last run ${ago(view, lastRun.startTime + (lastRun.durationMs ?? 0))} ${outcomeBadge(lastRun.outcome)}
      </a>`
    : html`<span class="muted">No run has closed yet</span>`;
  return html`<article class="card ${page === 'overview' && toneOf(suite)}">
    <div class="heading">
      <h2>${page === 'overview' ? suiteLink(view, suite.suite) : 'Trends'}</h2>
      <span class="muted grow">${scopeText(suite)}</span>
      ${last}
    </div>
    ${page === 'overview' && worstFindings(view, suite)}
    <div class="trends">
      <div>
        <div class="charts">${trendChart(view, suite, PASS)}${trendChart(view, suite, CACHE)}</div>
        <p class="muted small">${trendNote(suite)}</p>
      </div>
      ${notableTests(view, suite)}
    </div>
    ${scenarios.map((scenario) => standingScenarioView(view, scenario))}
  </article>`;
}
