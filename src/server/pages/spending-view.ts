/** Where a suite's time and money go, and what has got slower. */
import { formatDuration } from '../../model/index.js';
import type { Suite } from '../api/suites.js';
import { commitCode, testLink, variantOf } from './execution-parts.js';
import { type Content, html, joined } from './html.js';
import { foldedTable, type View } from './parts.js';
import { costText, counted, numberText, utcText } from './text.js';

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
    formatDuration(beforeMs),
    formatDuration(nowMs),
    `+${formatDuration(nowMs - beforeMs)}`,
    sinceRunKey &&
      html`<a href="${view.root}runs/${sinceRunKey}"
        >${commitCode(sinceCommit) || utcText(sinceTime).slice(0, 10)}</a
      >`,
  ];
}

function totalCells({
  executions,
  totalMs,
  totalCostUsd,
}: Spending['longestTests' | 'longestSteps'][number]): Content[] {
  return [
    numberText(executions),
    totalMs > 0 && formatDuration(totalMs),
    totalCostUsd !== undefined && costText(totalCostUsd),
  ];
}

function stepTable(heading: string, steps: Spending['longestSteps']): Content {
  return foldedTable(
    [heading, 'Tests', 'Executions', 'Time', 'Cost'],
    steps.map((step) => [step.name, numberText(step.tests), ...totalCells(step)]),
  );
}

export function spendingView(view: View, { spending, windows }: Suite): Content {
  const { longestTests, dearestTests, longestSteps, dearestSteps, slowerTests, slowerSteps } = spending;
  const testRows = (tests: Spending['longestTests']): Content[][] =>
    tests.map((test) => [caseCell(view, test), ...totalCells(test)]);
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
    stepTable('Steps that cost most', dearestSteps),
    stepTable('Steps that take longest', longestSteps),
  ].filter(Boolean);
  const runs = (windows.recent?.runs ?? 0) + (windows.baseline?.runs ?? 0);
  return (
    tables.length > 0 &&
    html`<div class="pair">${tables}</div>
      <p class="muted small">
        Totals cover the last ${counted(runs, 'full run')}. Before and now are medians of passes.
        ${dearestSteps.length > 0 && 'Where only a whole test has a cost, its steps share it by their use of the model.'}
      </p>`
  );
}
