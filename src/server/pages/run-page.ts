import { formatDuration } from '../../model/index.js';
import type { ClipList } from '../api/clips.js';
import type { RunCauses } from '../api/explanations.js';
import type { GroupEntry, RunDetail } from '../api/run-detail.js';
import type { TestList } from '../api/tests.js';
import { runCauses } from './cause-list.js';
import { suiteLink } from './execution-parts.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import type { Page } from './layout.js';
import { nodeNotes } from './node-notes.js';
import { ago, artifactLinks, facts, notice, outcomeBadge, type View } from './parts.js';
import { closingText, runTitle, scopeText } from './run-table.js';
import { testSection } from './run-tests.js';
import { needsAttention, scenarioView } from './scenario-view.js';
import { clipSection, perceptionTable } from './sweep-tables.js';
import { usageFacts } from './test-page.js';
import { codeText, counted, numberText, percentText, utcText } from './text.js';

function runNotices(view: View, run: RunDetail, { tests }: TestList): Content {
  const { timeoutTime, cutShort, stoppedEarly } = run;
  return [
    timeoutTime !== undefined &&
      notice('info', [
        'This run is open, so it is not yet in the run counters or the trends, and its trace has no root span. ',
        `It waits for ${run.waitsFor ?? 'more results'}. Unless more come, it `,
        closingText(view, timeoutTime),
        '.',
      ]),
    cutShort !== undefined && notice('warn', cutShort),
    stoppedEarly !== undefined && notice('warn', `It stopped early: ${codeText(stoppedEarly)}.`),
    tests.some(({ detailDropped }) => detailDropped) &&
      notice('quiet', 'Tests of this run are past retention, so their steps and actions have been dropped.'),
  ];
}

function runFacts(view: View, run: RunDetail): Content {
  const { ci = {}, durationMs, passRatio, cacheHitRatio, cacheReplayRatio } = run;
  const pipeline = [ci.pipelineName, ci.pipelineId].filter(Boolean).join(' ');
  return facts({
    Started: html`${utcText(run.startTime)}
      <span class="muted">(${run.timeEstimated ? 'estimated' : ago(view, run.startTime)})</span>`,
    Duration: durationMs !== undefined && formatDuration(durationMs),
    Passed: passRatio !== undefined && `${percentText(passRatio)}${run.state === 'open' ? ' so far' : ''}`,
    'Cache hit': cacheHitRatio !== undefined && percentText(cacheHitRatio),
    Replayed: cacheReplayRatio !== undefined && percentText(cacheReplayRatio),
    ...usageFacts(run),
    Benchmark: run.benchmark?.name,
    'Shards expected': run.expectedShards,
    Branch: ci.branch,
    Commit: ci.commit,
    Pipeline: outsideLink(ci.jobUrl, pipeline || 'job') ?? (pipeline || undefined),
  });
}

function reportList({ reports, reportCount }: RunDetail): Html {
  const items = reports.map(({ path, shard, completion }) => {
    const source = path === undefined ? 'pushed' : html`<code>${path}</code>`;
    return html`<li>
      ${joined([source, shard && `shard ${shard}`, completion === 'partial' && 'unfinished'])}
    </li>`;
  });
  return html`<details class="more">
    <summary>Read from ${counted(reportCount, 'report')}</summary>
    <ul class="notes">
      ${items}${reportCount > items.length && html`<li class="muted">and more</li>`}
    </ul>
  </details>`;
}

function groupView(view: View, entry: GroupEntry, { format }: RunDetail): Html {
  const { group, health } = entry;
  const links = [outsideLink(entry.traceLink, 'span'), ...artifactLinks(view, group, { ...entry, format })];
  const heading = html`<div class="heading scenario">
    <h3>${group.name}</h3>
    ${outcomeBadge(group.outcome)}<span class="muted">${joined(links)}</span>
  </div>`;
  return html`${health ? scenarioView(health, group.name, links) : heading}${nodeNotes(group, false)}${group.scenario?.perception && perceptionTable(group.scenario.perception)}`;
}

function groupSection(view: View, run: RunDetail): Content {
  const rankOf = ({ health }: GroupEntry): number => Number(health === undefined || needsAttention(health));
  const groups = run.groups.toSorted((a, b) => rankOf(b) - rankOf(a));
  return (
    groups.length > 0 &&
    html`<section>
      <h2>${groups.some(({ health }) => health) ? 'Scenarios' : 'Groups'}</h2>
      <div class="card">${groups.map((group) => groupView(view, group, run))}</div>
    </section>`
  );
}

function pendingList({ pendingTests, pendingTestCount }: RunDetail): Content {
  const rest = pendingTestCount - pendingTests.length;
  const names = joined([...pendingTests.map(({ name }) => name), rest > 0 && `and ${numberText(rest)} more`]);
  return (
    pendingTestCount > 0 &&
    html`<section>
      <h2>Still running</h2>
      <p class="card">${names}</p>
    </section>`
  );
}

function traceNote({ furtherTraces, tracePerTest, traceId, traceLink }: RunDetail): Content {
  if (tracePerTest)
    return html`<p class="muted">Each test has a trace of its own, which links to that of the run.</p>`;
  const links = [{ traceId, traceLink }, ...furtherTraces].map(
    (trace, index) =>
      outsideLink(trace.traceLink, `trace ${index + 1}`) ?? html`<code>${trace.traceId}</code>`,
  );
  return (
    links.length > 1 &&
    html`<p class="muted">This run is split over ${links.length} traces: ${joined(links)}</p>`
  );
}

interface RunLists {
  tests: TestList;
  causes: RunCauses;
  clips: ClipList;
}

export function runPage(view: View, run: RunDetail, { tests, causes, clips }: RunLists): Page {
  const { root } = view;
  const title = runTitle(run) ?? `Run of ${utcText(run.startTime)}`;
  const links = joined([
    outsideLink(run.traceLink, 'Open its trace'),
    ...artifactLinks(view, run, run),
    html`<a href="${root}compare?head=${run.key}">Compare</a>`,
    html`<a href="${root}api/v1/runs/${run.key}">JSON</a>`,
  ]);
  const body = html`<p class="muted crumb">${suiteLink(view, run.suite)} · ${scopeText(run)}</p>
    <div class="heading">
      <h1>${title}</h1>
      ${outcomeBadge(run.outcome)}
    </div>
    ${runNotices(view, run, tests)}
    <div class="card">
      ${runFacts(view, run)}${nodeNotes(run, true)}${reportList(run)}
      <p>${links}</p>
      ${traceNote(run)}
    </div>
    ${clips.total === 0 && runCauses(view, run.key, causes)}${groupSection(view, run)}${clipSection(view, clips)}${pendingList(run)}${testSection(view, run, tests)}`;
  return { title: `${title} · ${run.suite}`, section: 'Runs', body };
}
