import { formatDuration, type Outcome, spanIn, traceLinkOf, type TreeNode } from '../../model/index.js';
import type { TestEntry } from '../api/tests.js';
import { foldText } from './folds.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import { type DetailedNode, nodeNotes, nodeTags } from './node-notes.js';
import { type ArtifactSource, artifactLinks, outcomeBadge, TONES, type View } from './parts.js';
import { numberText } from './text.js';

export const MAX_INDENT = 6;
/** In percent of the track, so that an instant can still be seen. */
const THINNEST_BAR = 0.5;

export interface Interval {
  startTime: number;
  endTime: number;
}

export interface TestTree {
  entry: TestEntry;
  nodes: readonly TreeNode[];
  artifactSource: ArtifactSource;
  /** See `focusOf`. */
  focus?: Set<number>;
}

export function enclosingInterval(intervals: readonly Interval[]): Interval {
  return {
    startTime: intervals.reduce((first, { startTime }) => Math.min(first, startTime), Infinity),
    endTime: intervals.reduce((last, { endTime }) => Math.max(last, endTime), -Infinity),
  };
}

/** SVG, since the content security policy allows no style attributes. */
export function bar(node: TreeNode, axis: Interval, outcome: Outcome | undefined): Html {
  const scale = 100 / (axis.endTime - axis.startTime || 1);
  const width = Math.max(THINNEST_BAR, (node.endTime - node.startTime) * scale);
  const x = Math.min(100 - width, (node.startTime - axis.startTime) * scale);
  const style = `${outcome ? TONES[outcome] : 'plain'}${node.value.timeEstimated ? ' estimated' : ''}`;
  return html`<svg class="track" aria-hidden="true">
    <rect class="${style}" x="${x.toFixed(2)}%" width="${width.toFixed(2)}%" y="1" height="10" rx="2" />
  </svg>`;
}

/** A length that the report does not give is that of what the node holds, and is marked so. */
export function lengthCell({ value, startTime, endTime }: TreeNode): Html {
  const text =
    value.durationMs === undefined && endTime === startTime ? '–' : formatDuration(endTime - startTime);
  return html`<span class="length">
    ${value.durationMs === undefined && text !== '–' && '≈ '}${text}
    ${value.timeEstimated === true && html`<span class="unseen">, start estimated</span>`}
  </span>`;
}

export function axisRow(label: Content, { startTime, endTime }: Interval): Html {
  return html`<div class="row axis">
    <span>${label}</span>
    <span class="scale"><span>0</span><span>${formatDuration(endTime - startTime)}</span></span>
  </div>`;
}

function depthOf(nodes: readonly TreeNode[], { parent }: TreeNode): number {
  return parent <= 0 ? 0 : 1 + depthOf(nodes, nodes[parent] as TreeNode);
}

function nodeRow(view: View, tree: TestTree, index: number, axis: Interval, isFull: boolean): Html {
  const { entry, nodes, artifactSource } = tree;
  const node = nodes[index] as TreeNode;
  const value = node.value as DetailedNode;
  const { outcome } = value;
  const name = node.kind === 'attempt' ? `Attempt ${node.number}` : value.name;
  // The spans that were sent describe the first version, in which this index may be another step.
  const traceLink = entry.revised ? undefined : traceLinkOf(view.traceLink, spanIn(entry, index));
  const notes = nodeNotes(value, isFull);
  return html`<li
    class="${node.kind} depth-${Math.min(MAX_INDENT, depthOf(nodes, node))}"
    ${isFull && index === entry.decidingError?.span && html`id="failure"`}
  >
    <div class="row">
      <span class="name">
        ${outcome && outcome !== 'passed' && outcomeBadge(outcome)} ${name}
        <span class="muted small"
          >${joined([...nodeTags(value, node.kind === 'step'), ...artifactLinks(view, value, artifactSource)])}</span
        >
      </span>
      ${bar(node, axis, outcome)}${lengthCell(node)}
      <span class="small">${outsideLink(traceLink, 'span')}</span>
    </div>
    ${notes.length > 0 && html`<div class="below">${notes}</div>`}
  </li>`;
}

/** Splits at each node in focus, which stands alone. */
function splitAtFocus(indexes: readonly number[], focus: ReadonlySet<number>): number[][] {
  const stretches: number[][] = [];
  for (const [at, index] of indexes.entries()) {
    if (at === 0 || focus.has(index) || focus.has(indexes[at - 1] ?? 0)) stretches.push([index]);
    else stretches.at(-1)?.push(index);
  }
  return stretches;
}

/** Some of a test's steps and actions, on the test's own time axis. What is not in focus is folded. */
export function waterfall(view: View, tree: TestTree, indexes: readonly number[], isFull: boolean): Content {
  const { nodes, focus } = tree;
  const axis = enclosingInterval(nodes);
  const rowsOf = (some: readonly number[]): Content =>
    some.map((index) => nodeRow(view, tree, index, axis, isFull));
  const fold = (stretch: readonly number[]): Content => {
    const [first = 0, last = first] = [stretch[0], stretch.at(-1)];
    // A run's page lists only some, and still counts all up to the next one in focus.
    const end = isFull
      ? last + 1
      : Math.min(nodes.length, ...[...(focus ?? [])].filter((index) => index > last));
    if (focus?.has(first) || end - first === 1) return rowsOf(stretch);
    const left = end - first - stretch.length;
    return html`<li class="depth-${Math.min(MAX_INDENT, depthOf(nodes, nodes[first] as TreeNode))}">
      <details class="fold">
        <summary>${foldText(nodes.slice(first, end))}</summary>
        <ol>
          ${rowsOf(stretch)}
          ${left > 0 && html`<li class="below muted small">${numberText(left)} more are under All details</li>`}
        </ol>
      </details>
    </li>`;
  };
  const isFolded = focus !== undefined && indexes.some((index) => focus.has(index));
  return (
    indexes.length > 0 &&
    html`${axisRow('Within the test', axis)}
      <ol class="nodes">
        ${isFolded ? splitAtFocus(indexes, focus).map(fold) : rowsOf(indexes)}
      </ol>`
  );
}

export function estimateNote(nodes: readonly TreeNode[]): Content {
  return (
    nodes.some(({ value }) => value.timeEstimated) &&
    html`<p class="muted small">A hollow bar has an estimated start: the report gives no time for it.</p>`
  );
}
