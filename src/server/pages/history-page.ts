import { formatDuration } from '../../model/index.js';
import type { TestHistory } from '../api/explanations.js';
import type { TestEntry } from '../api/tests.js';
import {
  commitCode,
  executionTabs,
  originFacts,
  stateBadge,
  suiteLink,
  variantOf,
} from './execution-parts.js';
import { type Content, html, joined, outsideLink } from './html.js';
import type { Page } from './layout.js';
import { badge, facts, notice, outcomeBadge, pager, table, type View } from './parts.js';
import { costText, numberText, utcText } from './text.js';

type HistoryEntry = TestHistory['executions'][number];

const HEADINGS = ['Started', 'Outcome', 'Commit', 'Branch', 'Agent', 'Duration', 'Cost', 'Cause', 'Links'];

function outcomeCell({ outcome, flaky, trials, passes }: HistoryEntry): Content {
  if (trials <= 1) return flaky ? badge('warn', 'passed on retry') : outcomeBadge(outcome);
  const tone = passes === trials ? 'good' : passes === 0 ? 'bad' : 'warn';
  return badge(tone, `${numberText(passes)} of ${numberText(trials)} passed`);
}

function executionRow({ root }: View, entry: HistoryEntry, remark: string | undefined): Content[] {
  const { key, runKey, durationMs, costUsd, cause } = entry;
  return [
    html`<a href="${root}tests/${key}"><time>${utcText(entry.startTime)}</time></a>
      ${remark && html`<span class="muted small">${remark}</span>`}`,
    outcomeCell(entry),
    commitCode(entry.commit),
    entry.branch,
    entry.agentVersion,
    durationMs !== undefined && html`<span class="count">${formatDuration(durationMs)}</span>`,
    costUsd !== undefined && html`<span class="count">${costText(costUsd)}</span>`,
    cause?.message,
    html`<span class="count"
      >${joined([html`<a href="${root}runs/${runKey}">run</a>`, outsideLink(entry.traceLink, 'span')])}</span
    >`,
  ];
}

/** `entry` is the execution that the page was asked for, or at the lasting address the newest that was judged. */
export function historyPage(view: View, entry: TestEntry, history: TestHistory): Page {
  const { name, state, defaultBranchState, quarantine, failureStreak, executions } = history;
  const remarks = new Map([
    [entry.key, 'this execution'],
    [history.lastPass?.key, 'last pass'],
    [history.firstFailure?.key, 'first failure'],
  ]);
  const rows = executions.map((each) => executionRow(view, each, remarks.get(each.key)));
  const origin = facts({
    'Failures in a row': failureStreak !== undefined && failureStreak > 0 && numberText(failureStreak),
    ...originFacts(view, history),
  });
  const body = html`<p class="muted crumb">
      ${joined([suiteLink(view, history.suite), ...variantOf(entry.test), entry.test.owner])}
    </p>
    <div class="heading">
      <h1>${name}</h1>
      ${history.total > 0 && stateBadge(state)}
      ${
        defaultBranchState &&
        html`<span class="muted"
          >on this branch, and ${stateBadge(defaultBranchState)} on the default branch</span
        >`
      }
    </div>
    ${executionTabs(view, entry.key, 'History')}
    ${quarantine && notice('info', `Quarantined until ${quarantine.until}: ${quarantine.reason}`)}
    ${
      origin &&
      html`<div class="card">
        <p>
          As of its failure${entry.test.startTime !== undefined && ` on ${utcText(entry.test.startTime)}`}:
        </p>
        ${origin}
      </div>`
    }
    <section id="executions">
      <div class="heading">
        <h2 class="grow">Executions</h2>
        <span>
          ${joined([
            html`<a href="${view.root}${history.pagePath}">Lasting address</a>`,
            html`<a href="${view.root}api/v1/tests/${entry.key}/history">JSON</a>`,
          ])}
        </span>
      </div>
      ${
        rows.length > 0
          ? table(HEADINGS, rows, 'figures')
          : html`<p class="empty">
              ${entry.test.clip ? 'A safety clip has no history of its own.' : 'None here.'}
            </p>`
      }
      ${
        executions.some(({ trials }) => trials > 1) &&
        html`<p class="muted small">
          Of several trials, the duration, cost and cause are those of the worst.
        </p>`
      }
      ${pager(view, history, 'executions')}
    </section>`;
  return { title: `History of ${name}`, section: 'Runs', body };
}
