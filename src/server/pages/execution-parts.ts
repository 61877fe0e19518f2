/** How pages refer to executions, runs and the commits between them. */
import type { TestState } from '../../history/index.js';
import { suitePagePathOf } from '../../model/index.js';
import type { ExecutionEntry, OriginFields, RunReference } from '../api/executions.js';
import { type Content, type Html, html, joined, outsideLink } from './html.js';
import { badge, type Tone, type View } from './parts.js';
import { codeText, commitText, utcText } from './text.js';

const STATE_TONES: Partial<Record<TestState, Tone>> = {
  newly_broken: 'bad',
  failing: 'bad',
  flaky: 'warn',
  fixed: 'good',
  passing: 'good',
};

export function stateBadge(state: TestState): Html {
  return badge(STATE_TONES[state] ?? 'quiet', codeText(state));
}

export function suiteLink({ root }: View, suite: string): Html {
  return html`<a href="${root}${suitePagePathOf(suite)}">${suite}</a>`;
}

export function testLink({ root }: View, { key, name }: { key: string; name: string }, page = ''): Html {
  return html`<a href="${root}tests/${key}${page}">${name}</a>`;
}

export function commitCode(commit: string | undefined): Content {
  return commit !== undefined && html`<code title="${commit}">${commitText(commit)}</code>`;
}

/** A run or an execution by its date, with its commit. */
export function momentLink({ root }: View, kind: 'runs' | 'tests', at: RunReference): Content {
  const link = html`<a href="${root}${kind}/${at.key}">${utcText(at.startTime)}</a>`;
  return joined([link, commitCode(at.commit)]);
}

/** What stands between the last pass and the first failure. */
function changeBetween(lastPass: ExecutionEntry, firstFailure: ExecutionEntry, url?: string): Content {
  const [from, to] = [lastPass.commit, firstFailure.commit];
  if (from === undefined || to === undefined) return undefined;
  if (from === to) return 'None: both ran one commit';
  const range = html`${commitCode(from)}..${commitCode(to)}`;
  return outsideLink(url, range) ?? range;
}

/** For `facts`. Nothing where there is no failure. */
export function originFacts(view: View, origin: OriginFields): Record<string, Content> {
  const { lastPass, firstFailure, commitsUrl } = origin;
  if (!firstFailure) return {};
  const [before, after] = [lastPass?.agentVersion, firstFailure.agentVersion];
  return {
    'Last pass': lastPass ? momentLink(view, 'tests', lastPass) : 'None is recorded',
    'First failure': momentLink(view, 'tests', firstFailure),
    'Commits between': lastPass && changeBetween(lastPass, firstFailure, commitsUrl),
    'Agent version':
      before !== undefined && after !== undefined && before !== after && `${before} → ${after}`,
  };
}

const TABS = { Execution: '', History: '/history', 'Against the last pass': '/diff' };

/** The three pages of one execution. */
export function executionTabs({ root }: View, key: string, current: keyof typeof TABS): Html {
  const links = Object.entries(TABS).map(
    ([name, path]) =>
      html`<a href="${root}tests/${key}${path}" aria-current="${name === current ? 'page' : 'false'}"
        >${name}</a
      >`,
  );
  return html`<nav class="tabs" aria-label="Views of this test">${links}</nav>`;
}

/** What tells apart the cases that share a name. */
export function variantOf(
  test: Partial<Record<'platform' | 'viewport' | 'model' | 'configuration', string>>,
): Content[] {
  return [test.platform, test.viewport, test.model, test.configuration];
}
