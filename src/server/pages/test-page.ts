import { sumOf } from '../../history/index.js';
import { flattenTest } from '../../model/index.js';
import type { RunEntry } from '../api/runs.js';
import type { TestEntry } from '../api/tests.js';
import { type Content, html, joined, outsideLink } from './html.js';
import type { Page } from './layout.js';
import { nodeNotes } from './node-notes.js';
import { artifactLinks, badge, facts, notice, outcomeBadge, pager, type View } from './parts.js';
import { runTitle } from './run-table.js';
import { codeText, durationText, numberText, utcText } from './text.js';
import { estimateNote, type TestTree, waterfall } from './waterfall.js';

const NODES_PER_PAGE = 500;

export function treeOf(entry: TestEntry, { format }: RunEntry): TestTree {
  const { key, hasLocalFiles, test } = entry;
  return { entry, nodes: flattenTest(test), owner: { key, hasLocalFiles, format, test } };
}

export function testBadges({ test, revised, late }: TestEntry): Content {
  const change = revised ? 'revised' : late && 'late';
  return joined(
    [outcomeBadge(test.outcome), test.flaky && badge('warn', 'flaky'), change && badge('info', change)],
    ' ',
  );
}

export function changeText({ revised, late, recordTime }: TestEntry): string | undefined {
  if (revised)
    return `Revised on ${utcText(recordTime)}. Counters and the trace keep the first version, so its steps link to no spans.`;
  return late ? `Recorded on ${utcText(recordTime)}, after the run had closed and been counted.` : undefined;
}

export function usageFacts(
  usage: Pick<RunEntry, 'inputTokens' | 'outputTokens' | 'costUsd'>,
): Record<string, Content> {
  const { inputTokens, outputTokens, costUsd } = usage;
  return {
    'Input tokens': inputTokens !== undefined && numberText(inputTokens),
    'Output tokens': outputTokens !== undefined && numberText(outputTokens),
    Cost: costUsd !== undefined && `$${Number(costUsd.toPrecision(costUsd < 100 ? 3 : 6))}`,
  };
}

function testFacts({ test }: TestEntry): Content {
  const { startTime, durationMs, usage = [] } = test;
  return facts({
    Started: startTime !== undefined && `${utcText(startTime)}${test.timeEstimated ? ' (estimated)' : ''}`,
    Duration: durationMs !== undefined && durationText(durationMs),
    Reason: test.reason && codeText(test.reason),
    Group: test.group,
    Platform: test.platform,
    Viewport: test.viewport,
    Model: test.model,
    Configuration: test.configuration,
    Expected: test.expectedOutcome,
    ...usageFacts({
      inputTokens: sumOf(usage, (each) => each.inputTokens),
      outputTokens: sumOf(usage, (each) => each.outputTokens),
      costUsd: sumOf(usage, (each) => each.costUsd),
    }),
    Id: test.id,
  });
}

export function testPage(view: View, entry: TestEntry, run: RunEntry, offset: number): Page {
  const { root } = view;
  const { test } = entry;
  const tree = treeOf(entry, run);
  const indexes = [...tree.nodes.keys()].slice(1 + offset, 1 + offset + NODES_PER_PAGE);
  const change = changeText(entry);
  const links = joined([
    outsideLink(entry.traceLink, 'Open its span'),
    ...artifactLinks(view, test, tree.owner),
    html`<a href="${root}api/v1/tests/${entry.key}">JSON</a>`,
  ]);
  const body = html`<p class="muted crumb">
      <a href="${root}runs/${run.key}">${joined([run.suite, runTitle(run), utcText(run.startTime)])}</a>
    </p>
    <div class="heading">
      <h1>${test.name}</h1>
      ${testBadges(entry)}
    </div>
    ${change && notice('info', change)}
    ${entry.detailDropped && notice('quiet', 'This test is past retention, so any steps and actions have been dropped.')}
    <div class="card">
      ${testFacts(entry)}${nodeNotes(test, true)}
      ${
        test.stdout &&
        html`<details class="more">
          <summary>Output</summary>
          <p class="explanation verbatim quiet">${test.stdout}</p>
        </details>`
      }
      <p>${links}</p>
    </div>
    ${
      tree.nodes.length > 1 &&
      html`<section>
        <h2>Steps and actions</h2>
        <div class="card">${waterfall(view, tree, indexes, true)}</div>
        ${estimateNote(tree.nodes)}
        ${pager(view, { total: tree.nodes.length - 1, limit: NODES_PER_PAGE, offset }, 'steps and actions')}
      </section>`
    }`;
  return { title: test.name, section: 'Runs', body };
}
