import { sumOf } from '../../history/index.js';
import { flattenTest, formatDuration, isFailure } from '../../model/index.js';
import type { TestHistory } from '../api/explanations.js';
import type { RunEntry } from '../api/runs.js';
import type { TestEntry } from '../api/tests.js';
import { executionTabs, originFacts, suiteLink } from './execution-parts.js';
import { focusOf } from './folds.js';
import { type Content, html, joined, outsideLink } from './html.js';
import type { Page } from './layout.js';
import { nodeNotes } from './node-notes.js';
import {
  artifactLinks,
  badge,
  facts,
  notice,
  offsetOf,
  outcomeBadge,
  pager,
  section,
  type View,
} from './parts.js';
import { runTitle } from './run-table.js';
import { codeText, costText, numberText, utcText } from './text.js';
import { estimateNote, type TestTree, waterfall } from './waterfall.js';

const NODES_PER_PAGE = 500;

export function treeOf(entry: TestEntry, { format }: RunEntry): TestTree {
  const { key, hasLocalFiles, test } = entry;
  const nodes = flattenTest(test);
  return { entry, nodes, artifactSource: { key, hasLocalFiles, format, test }, focus: focusOf(entry, nodes) };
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
    Cost: costUsd !== undefined && costText(costUsd),
  };
}

function testFacts({ test }: TestEntry): Content {
  const { startTime, durationMs, usage = [] } = test;
  return facts({
    Started: startTime !== undefined && `${utcText(startTime)}${test.timeEstimated ? ' (estimated)' : ''}`,
    Duration: durationMs !== undefined && formatDuration(durationMs),
    Reason: test.reason && codeText(test.reason),
    Group: test.group,
    Owner: test.owner,
    Agent: test.agent?.name,
    'Agent version': test.agent?.version,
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

/** Where and why it went wrong. The message stands whole, since its step may hold only a part. */
export function failureNote({ decidingError, test }: TestEntry, link?: string): Content {
  const { step, message } = decidingError ?? {};
  const where = step !== undefined && html`<b>At ${link ? html`<a href="${link}">${step}</a>` : step}</b>`;
  const tone = isFailure(test.outcome) ? 'bad' : 'quiet';
  return (
    (where || message !== undefined) &&
    html`<p class="explanation deciding ${tone}">${where}<span class="verbatim">${message}</span></p>`
  );
}

/** The test's own notes, less what `failureNote` says. */
export function testNotes({ test, decidingError }: TestEntry, isFull: boolean): Content {
  const isSaid =
    test.explanation === decidingError?.message || (decidingError?.message !== undefined && !isFull);
  return nodeNotes(isSaid ? { ...test, explanation: undefined } : test, isFull);
}

export function testPage(view: View, entry: TestEntry, run: RunEntry, history: TestHistory): Page {
  const { root } = view;
  const { test, decidingError } = entry;
  const tree = treeOf(entry, run);
  const failing = (decidingError?.span ?? 0) - 1;
  const offset = offsetOf(view, failing, NODES_PER_PAGE);
  const indexes = [...tree.nodes.keys()].slice(1 + offset, 1 + offset + NODES_PER_PAGE);
  const change = changeText(entry);
  const links = joined([
    outsideLink(entry.traceLink, 'Open its span'),
    ...artifactLinks(view, test, tree.artifactSource),
    html`<a href="${root}api/v1/tests/${entry.key}">JSON</a>`,
  ]);
  const about = html`<section class="card">
    ${testFacts(entry)}${facts(originFacts(view, history))}${testNotes(entry, true)}
    ${
      test.stdout &&
      html`<details class="more">
        <summary>Output</summary>
        <p class="explanation verbatim quiet">${test.stdout}</p>
      </details>`
    }
  </section>`;
  const steps = section(
    'steps',
    'Steps and actions',
    tree.nodes.length > 1 && [
      html`<div class="card">${waterfall(view, tree, indexes, true)}</div>`,
      estimateNote(tree.nodes),
      pager(view, { total: tree.nodes.length - 1, limit: NODES_PER_PAGE, offset }, 'steps and actions'),
    ],
  );
  const body = html`<p class="muted crumb">
      ${suiteLink(view, run.suite)} ·
      <a href="${root}runs/${run.key}">${joined([runTitle(run), utcText(run.startTime)])}</a>
    </p>
    <div class="heading">
      <h1>${test.name}</h1>
      <span class="grow">${testBadges(entry)}</span>
      <span>${links}</span>
    </div>
    ${!test.clip && executionTabs(view, entry.key, 'Execution')} ${change && notice('info', change)}
    ${entry.detailDropped && notice('quiet', 'This test is past retention, so any steps and actions have been dropped.')}
    ${failureNote(entry, indexes.includes(failing + 1) ? '#failure' : '?#failure')}
    ${failing >= 0 ? [steps, about] : [about, steps]}`;
  return { title: test.name, section: 'Runs', body };
}
