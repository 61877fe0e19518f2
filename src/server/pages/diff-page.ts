import type { AlignedStep } from '../../history/index.js';
import { formatDuration } from '../../model/index.js';
import type { ExecutionEntry } from '../api/executions.js';
import type { TestDiff } from '../api/explanations.js';
import { commitCode, executionTabs, suiteLink } from './execution-parts.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import type { Page } from './layout.js';
import { badge, facts, notice, offsetOf, outcomeBadge, pager, table, type View } from './parts.js';
import { costText, utcText } from './text.js';
import { MAX_INDENT } from './waterfall.js';

const STEPS_PER_PAGE = 500;

function executionCard({ root }: View, title: string, execution: ExecutionEntry): Html {
  const { key, durationMs, costUsd, cause } = execution;
  return html`<div class="card">
    <div class="heading">
      <h2><a href="${root}tests/${key}">${title}</a></h2>
      ${outcomeBadge(execution.outcome)} ${outsideLink(execution.traceLink, 'span')}
    </div>
    ${facts({
      Started: utcText(execution.startTime),
      Commit: commitCode(execution.commit),
      Branch: execution.branch,
      'Agent version': execution.agentVersion,
      Duration: durationMs !== undefined && formatDuration(durationMs),
      Cost: costUsd !== undefined && costText(costUsd),
    })}
    ${cause && html`<p class="explanation verbatim bad">${cause.message}</p>`}
  </div>`;
}

function sideCell(side: AlignedStep['execution'], absence: string): Html {
  if (!side) return html`<span class="muted">${absence}</span>`;
  return html`<span class="count"
    >${outcomeBadge(side.outcome)} ${side.durationMs !== undefined && formatDuration(side.durationMs)}</span
  >`;
}

function stepRow(step: AlignedStep, isFirst: boolean): Content[] {
  const { execution, lastPass, differences, slower } = step;
  const gainMs = (execution?.durationMs ?? 0) - (lastPass?.durationMs ?? 0);
  const marks = [
    isFirst && html`<span id="first">${badge('bad', 'first difference')}</span>`,
    slower && badge('warn', `${formatDuration(gainMs)} slower`),
    ...differences.map(({ note }) => note),
  ];
  return [
    html`<span class="step depth-${Math.min(MAX_INDENT, step.depth)}">${step.name}</span>`,
    sideCell(lastPass, 'absent'),
    sideCell(execution, step.unreached ? 'not reached' : 'absent'),
    joined(marks, ' '),
  ];
}

/** Steps may share a name, so the row is found by its span, or as the first such step that was removed. */
function firstRowOf({ steps, firstDifference: first }: TestDiff): number {
  return steps.findIndex(
    ({ name, execution, differences }) =>
      name === first?.step && execution?.span === first.span && differences.length > 0,
  );
}

function differenceSummary(
  { against, detailDropped, steps, firstDifference }: TestDiff,
  first: number,
): Html {
  if (!against)
    return notice('quiet', 'No pass is recorded before this execution, so there is nothing to compare.');
  if (firstDifference) {
    const note = steps[first]?.differences.find(({ kind }) => kind === firstDifference.kind)?.note;
    return notice(
      'bad',
      html`The first difference is at <a href="#first">${firstDifference.step}</a>. ${note}`,
    );
  }
  if (detailDropped)
    return notice('quiet', 'One of the two is past retention, so its steps have been dropped.');
  const isComparable = steps.some(({ execution }) => execution) && steps.some(({ lastPass }) => lastPass);
  return notice(
    'quiet',
    isComparable
      ? 'No step differs in its outcome, actions, cache use or events.'
      : 'The steps cannot be compared, since a report gives none.',
  );
}

export function diffPage(view: View, suite: string, diff: TestDiff): Page {
  const { execution, against, steps } = diff;
  const first = firstRowOf(diff);
  const offset = offsetOf(view, first, STEPS_PER_PAGE);
  const rows = steps
    .slice(offset, offset + STEPS_PER_PAGE)
    .map((step, at) => stepRow(step, offset + at === first));
  const body = html`<p class="muted crumb">${suiteLink(view, suite)}</p>
    <h1>${execution.name}</h1>
    ${executionTabs(view, execution.key, 'Against the last pass')} ${differenceSummary(diff, first)}
    <div class="pair">
      ${against && executionCard(view, 'Last pass', against)}${executionCard(view, 'This execution', execution)}
    </div>
    ${
      steps.length > 0 &&
      html`<section id="steps">
        <h2>Steps</h2>
        ${table(['Step', 'Last pass', 'This execution', 'Difference'], rows, 'diff')}
        ${pager(view, { total: steps.length, limit: STEPS_PER_PAGE, offset }, 'steps')}
      </section>`
    }
    <p><a href="${view.root}api/v1/tests/${execution.key}/diff">JSON</a></p>`;
  return { title: `${execution.name}, against its last pass`, section: 'Runs', body };
}
