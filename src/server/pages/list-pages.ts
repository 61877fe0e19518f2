import { OUTCOMES } from '../../model/index.js';
import type { RunList } from '../api/runs.js';
import type { Status } from '../api/status.js';
import type { SuiteList } from '../api/suites.js';
import { type Html, html } from './html.js';
import type { Page } from './layout.js';
import { filterForm, pager, selectField, type View } from './parts.js';
import { runTable } from './run-table.js';
import { statusNotices, statusSections } from './status-page.js';
import { suiteCard } from './suite-card.js';
import { counted } from './text.js';

const STATUS_ROWS = 10;

export function overviewPage(view: View, suites: SuiteList, recent: RunList, status: Status): Page {
  const body = html`<h1 class="unseen">Overview</h1>
    ${statusNotices(status)}
    <div id="suites">${suites.suites.map((suite) => suiteCard(view, suite, 'overview'))}</div>
    ${pager(view, suites, 'suites')}
    <section>
      <div class="heading">
        <h2 class="grow">Recent runs</h2>
        ${recent.total > 0 && html`<a href="${view.root}runs">Browse and filter ${counted(recent.total, 'run')}</a>`}
      </div>
      ${
        recent.total > 0
          ? runTable(view, recent.runs)
          : html`<p class="empty">
              No runs yet. They appear here as results land in a watched folder or are pushed.
            </p>`
      }
    </section>
    ${statusSections(view, status, STATUS_ROWS)}`;
  return { title: 'Overview', section: 'Overview', body };
}

function dateField({ query }: View, name: string, label: string): Html {
  return html`<div>
    <label for="${name}">${label}</label>
    <input id="${name}" name="${name}" type="date" value="${query[name]}" />
  </div>`;
}

export function runsPage(view: View, list: RunList, known: { suites: string[]; formats: string[] }): Page {
  const fields = [
    selectField(view, 'suite', 'Suite', known.suites),
    selectField(view, 'format', 'Format', known.formats),
    selectField(view, 'refKind', 'Branch', ['default', 'other']),
    selectField(view, 'outcome', 'Outcome', OUTCOMES.toReversed()),
    selectField(view, 'state', 'State', ['open', 'closed']),
    dateField(view, 'since', 'From'),
    dateField(view, 'until', 'To'),
  ];
  const body = html`<h1>Runs</h1>
    <section id="runs">
      ${filterForm(view, 'Suite, name, branch, commit, error or date', fields, 'runs')}
      ${
        list.runs.length > 0
          ? runTable(view, list.runs)
          : html`<p class="empty">
              No run matches. If one is missing, <a href="${view.root}status">Status</a> may say why.
            </p>`
      }
      ${pager(view, list, 'runs')}
    </section>`;
  return { title: 'Runs', section: 'Runs', body };
}
