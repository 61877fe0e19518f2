/** Where a suite's time and money go, and what has got slower. */
import type { Suite } from '../api/suites.js';
import { commitCode, testLink, variantOf } from './execution-parts.js';
import { type Content, html, joined } from './html.js';
import { foldedTable, type View } from './parts.js';
import { costText, counted, durationText, numberText, utcText } from './text.js';

type Spending = Suite['spending'];

function caseCell(view: View, test: Spending['longestTests' | 'slowerTests'][number]): Content {
  return html`${testLink(view, test, '/history')}
    <span class="muted small">${joined(variantOf(test))}</span>`;
}

function slowdownRow(view: View, slowdown: Spending['slowerSteps'][number]): Content[] {
  const { step, tests, beforeMs, nowMs, sinceRunKey, sinceCommit, sinceTime = 0 } = slowdown;
  const test = testLink(view, slowdown, '/history');
  const where =
    tests > 1 ? html`A step of ${counted(tests, 'test')}, worst in ${test}` : html`A step of ${test}`;
  return [
    step === undefined ? caseCell(view, slowdown) : html`${step} <span class="muted small">${where}</span>`,
    durationText(beforeMs),
    durationText(nowMs),
    `+${durationText(nowMs - beforeMs)}`,
    sinceRunKey &&
      html`<a href="${view.root}runs/${sinceRunKey}"
        >${commitCode(sinceCommit) || utcText(sinceTime).slice(0, 10)}</a
      >`,
  ];
}

export function spendingView(view: View, { spending, windows }: Suite): Content {
  const { longestTests, dearestTests, longestSteps, slowerTests, slowerSteps } = spending;
  const testRows = (tests: Spending['longestTests']): Content[][] =>
    tests.map((test) => [
      caseCell(view, test),
      numberText(test.executions),
      test.totalMs > 0 && durationText(test.totalMs),
      test.totalCostUsd !== undefined && costText(test.totalCostUsd),
    ]);
  const slower = (heading: string, all: Spending['slowerSteps']): Content =>
    foldedTable(
      [heading, 'Before', 'Now', 'Change', 'Since'],
      all.map((each) => slowdownRow(view, each)),
    );
  const tables = [
    slower('Steps that got slower', slowerSteps),
    slower('Tests that got slower', slowerTests),
    foldedTable(['Tests that cost most', 'Executions', 'Time', 'Cost'], testRows(dearestTests)),
    foldedTable(['Tests that take longest', 'Executions', 'Time', 'Cost'], testRows(longestTests)),
    foldedTable(
      ['Steps that take longest', 'Tests', 'Executions', 'Time'],
      longestSteps.map(({ name, tests, executions, totalMs }) => [
        name,
        numberText(tests),
        numberText(executions),
        durationText(totalMs),
      ]),
    ),
  ].filter(Boolean);
  const runs = (windows.recent?.runs ?? 0) + (windows.baseline?.runs ?? 0);
  return (
    tables.length > 0 &&
    html`<div class="pair">${tables}</div>
      <p class="muted small">
        Totals cover the last ${counted(runs, 'full run')}. Before and now are medians of passes.
      </p>`
  );
}
