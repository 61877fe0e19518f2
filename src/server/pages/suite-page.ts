import { TEST_STATES } from '../../history/index.js';
import type { CaseList } from '../api/cases.js';
import type { RunList } from '../api/runs.js';
import type { Suite } from '../api/suites.js';
import { brokenTests } from './cause-list.js';
import { stateBadge, variantOf } from './execution-parts.js';
import { allFindings, lostStepTable } from './finding-list.js';
import { type Content, html, joined } from './html.js';
import type { Page } from './layout.js';
import { filterForm, notice, pager, queryString, section, selectField, table, type View } from './parts.js';
import { runTable, scopeText } from './run-table.js';
import { scoreView } from './score-view.js';
import { spendingView } from './spending-view.js';
import { executionStrip, suiteCard } from './suite-card.js';
import { counted } from './text.js';

/** One label set of the suite. Only the first has the plain anchors, which links from outside use. */
function scopeSections(view: View, suite: Suite, position: number): Content {
  const part = (id: string, title: string, content: Content): Content =>
    position === 0
      ? section(id, title, content)
      : section(
          `${id}-${position + 1}`,
          html`${title} <span class="muted small">${scopeText(suite)}</span>`,
          content,
        );
  return [
    part('findings', 'Findings', allFindings(view, suite)),
    html`<section>${suiteCard(view, suite, 'suite')}</section>`,
    part('causes', 'Broken tests by cause', brokenTests(view, suite)),
    part('cache', 'Steps that lost their cache', lostStepTable(view, suite)),
    part('scores', 'Configurations and scores', scoreView(view, suite)),
    part('spending', 'Time and money', spendingView(view, suite)),
  ];
}

function testTable(view: View, list: CaseList): Content {
  const rows = list.tests.map((test) => [
    html`<a href="${view.root}${test.pagePath}">${test.name}</a>
      <span class="muted small">${joined(variantOf(test))}</span>`,
    stateBadge(test.state),
    test.owner,
    executionStrip(test),
  ]);
  return [
    filterForm(
      view,
      'Words of a name, id or owner',
      selectField(view, 'state', 'State', TEST_STATES),
      'tests',
    ),
    rows.length > 0
      ? table(['Test', 'State', 'Owner', 'Last executions'], rows, 'figures')
      : html`<p class="empty">No test matches.</p>`,
    pager(view, list, 'tests'),
  ];
}

export function suitePage(
  view: View,
  name: string,
  scopes: readonly Suite[],
  tests: CaseList,
  runs: RunList,
): Page {
  const query = queryString({ suite: name });
  const isFiltered = Boolean(view.query.q) || Boolean(view.query.state);
  const body = html`<div class="heading">
      <h1 class="grow">${name}</h1>
      <span>
        ${joined([
          html`<a href="${view.root}runs${query}">${counted(runs.total, 'run')}</a>`,
          html`<a href="${view.root}api/v1/suites${query}">JSON</a>`,
        ])}
      </span>
    </div>
    ${scopes.length === 0 && notice('quiet', 'This suite is idle or still being read, so it has no trends or findings.')}
    ${scopes.map((suite, position) => scopeSections(view, suite, position))}
    ${section('tests', 'Tests', (tests.total > 0 || isFiltered) && testTable(view, tests))}
    ${section('runs', 'Recent runs', runs.total > 0 && runTable(view, runs.runs))}`;
  return { title: name, section: 'Overview', body };
}
