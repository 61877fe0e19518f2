/** A run's tests as a waterfall, with their filters. */
import { OUTCOMES, type TreeNode } from '../../model/index.js';
import type { RunDetail } from '../api/run-detail.js';
import type { TestList } from '../api/tests.js';
import { variantOf } from './execution-parts.js';
import { nodesToShow } from './folds.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import {
  artifactLinks,
  filterForm,
  notice,
  outcomeCounts,
  pager,
  queryString,
  selectField,
  TONES,
  type View,
} from './parts.js';
import { changeText, failureNote, testBadges, testNotes, treeOf } from './test-page.js';
import { codeText, numberText } from './text.js';
import {
  axisRow,
  bar,
  enclosingInterval,
  estimateNote,
  type Interval,
  lengthCell,
  type TestTree,
  waterfall,
} from './waterfall.js';

const NODES_PER_TEST = 60;
const PREVIEW_LENGTH = 300;

function countLinks({ testCounts, flakyCount }: RunDetail): Content {
  const link = (tone: string, query: Record<string, string>, label: string): Html =>
    html`<a class="badge ${tone}" href="${queryString(query)}#tests">${label}</a>`;
  return [
    outcomeCounts(testCounts).map(([outcome, count]) =>
      link(TONES[outcome], { outcome }, `${numberText(count)} ${outcome}`),
    ),
    flakyCount > 0 && link('warn', { flaky: 'true' }, `${numberText(flakyCount)} flaky`),
  ];
}

function testRow(view: View, tree: TestTree, axis: Interval, position: number): Html {
  const { entry, nodes, artifactSource } = tree;
  const { test, decidingError } = entry;
  const [root] = nodes as [TreeNode];
  const indexes = nodesToShow(nodes, tree.focus, NODES_PER_TEST);
  const left = nodes.length - 1 - indexes.length;
  const about = joined([
    test.group !== undefined && !test.name.startsWith(test.group) && test.group,
    ...variantOf(test),
    test.trial !== undefined && `trial ${test.trial}`,
    test.reason && codeText(test.reason),
  ]);
  const explanation = decidingError?.message ?? test.explanation;
  const isSaidByStep = nodes.some(
    ({ value }, index) => index > 0 && index === decidingError?.span && value.explanation === explanation,
  );
  const links = joined([
    html`<a href="${view.root}tests/${entry.key}"
      >All details${left > 0 && `, with ${numberText(left)} more steps and actions`}</a
    >`,
    !test.clip && html`<a href="${view.root}tests/${entry.key}/history">History</a>`,
    !test.clip &&
      decidingError &&
      html`<a href="${view.root}tests/${entry.key}/diff">Against the last pass</a>`,
    outsideLink(entry.traceLink, 'span'),
    ...artifactLinks(view, test, artifactSource),
    changeText(entry),
  ]);
  return html`<details class="test" ${decidingError !== undefined && position === 0 && 'open'}>
    <summary class="row">
      <span class="name"
        >${testBadges(entry)} <b>${test.name}</b> <span class="muted small">${about}</span></span
      >
      ${bar(root, axis, test.outcome)}${lengthCell(root)}
      ${explanation && html`<span class="preview">${explanation.slice(0, PREVIEW_LENGTH)}</span>`}
    </summary>
    <div class="inside">
      ${!isSaidByStep && failureNote(entry)}${testNotes(entry, false)}
      ${waterfall(view, tree, indexes, false)}
      <p class="muted small">${links}</p>
    </div>
  </details>`;
}

export function testSection(view: View, run: RunDetail, list: TestList): Html {
  const trees = list.tests.map((entry) => treeOf(entry, run));
  const axis = enclosingInterval([run, ...trees.flatMap(({ nodes }) => nodes.slice(0, 1))]);
  const fields = [
    selectField(view, 'outcome', 'Outcome', OUTCOMES.toReversed()),
    selectField(view, 'flaky', 'Flaky', ['true', 'false']),
  ];
  return html`<section id="tests">
    <div class="heading">
      <h2>Tests</h2>
      ${countLinks(run)}
    </div>
    ${filterForm(view, 'Words of a name, group or error', fields, 'tests', ['cause', 'causeOffset', 'sort', 'reverse', 'clipOffset'])}
    ${view.query.cause && notice('quiet', html`Only the tests of one cause are listed. <a href="?#tests">List all</a>`)}
    ${
      trees.length === 0
        ? html`<p class="empty">No test matches.</p>`
        : html`<div class="card tests">
            ${axisRow('Failures first', axis)}${trees.map((tree, position) => testRow(view, tree, axis, position))}
          </div>`
    }
    ${estimateNote(trees.flatMap(({ nodes }) => nodes))}${pager(view, list, 'tests')}
  </section>`;
}
