import { formatDuration } from '../../model/index.js';
import type { ScopeFields } from '../api/fields.js';
import type { RunEntry } from '../api/runs.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import { ago, outcomeBadge, outcomeCounts, table, TONES, type View } from './parts.js';
import { commitText, numberText, percentText, utcText } from './text.js';

export function scopeText({ format, refKind, labels }: ScopeFields): Content {
  const custom = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  return joined([format, refKind !== 'default' && 'other branches', ...custom]);
}

export function runTitle({ name, runId, id }: RunEntry): string | undefined {
  return name ?? runId ?? id;
}

function countsText({ testCounts, flakyCount, state }: RunEntry): Content {
  const counts = outcomeCounts(testCounts).map(([outcome, count]) => {
    const text = `${numberText(count)} ${outcome}`;
    if (outcome !== 'passed') return html`<span class="count ${TONES[outcome]}">${text}</span>`;
    return html`<span class="count">${text}${flakyCount > 0 && ` (${numberText(flakyCount)} flaky)`}</span>`;
  });
  return [counts.length > 0 ? joined(counts, ', ') : 'none', state === 'open' && ' so far'];
}

function runRow(view: View, run: RunEntry): Content[] {
  const { ci, durationMs, cacheHitRatio, cacheReplayRatio, timeoutTime } = run;
  const about = joined([runTitle(run), scopeText(run), ci?.branch, ci?.commit && commitText(ci.commit)]);
  return [
    html`<a href="${view.root}runs/${run.key}">${run.suite}</a> <span class="muted small">${about}</span>`,
    outcomeBadge(run.outcome),
    html`<span class="count">${utcText(run.startTime)}</span>
      <span class="muted small"
        >${joined([ago(view, run.startTime), run.timeEstimated && 'estimated'])}</span
      >`,
    timeoutTime === undefined
      ? durationMs !== undefined && formatDuration(durationMs)
      : html`Waits for ${run.waitsFor} <span class="muted small">${closingText(view, timeoutTime)}</span>`,
    countsText(run),
    cacheHitRatio !== undefined &&
      html`${percentText(cacheHitRatio, 0)}
      ${cacheReplayRatio !== undefined && html`<span class="muted small">${percentText(cacheReplayRatio, 0)} replayed</span>`}`,
    outsideLink(run.traceLink, 'trace'),
  ];
}

export function closingText(view: View, timeoutTime: number): Content {
  return timeoutTime > view.now ? ['times out ', ago(view, timeoutTime)] : 'closes once its files are quiet';
}

export function runTable(view: View, runs: readonly RunEntry[]): Html {
  const rows = runs.map((run) => runRow(view, run));
  const headings = ['Run', 'Outcome', 'Started', 'Duration', 'Tests', 'Cache hit', 'Trace'];
  return table(headings, rows, 'runs');
}
