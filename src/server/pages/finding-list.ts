/** A suite's findings, and the steps that lost their cache. */
import type { Severity } from '../../history/index.js';
import { suitePagePathOf } from '../../model/index.js';
import type { Suite } from '../api/suites.js';
import { momentLink, testLink } from './execution-parts.js';
import { type Content, type Html, html, joined } from './html.js';
import { badge, foldedTable, type Tone, type View } from './parts.js';
import { codeText, counted, numberText, readableTimes } from './text.js';

const TONES: Record<Severity, Tone> = { critical: 'bad', warning: 'warn', info: 'info' };
const ON_OVERVIEW = 3;
const EXAMPLES = 3;

/** The tone of the worst finding. */
export function toneOf({ findings: [worst] }: Suite): Tone | undefined {
  return worst && TONES[worst.severity];
}

function findingItem({ root }: View, finding: Suite['findings'][number], namesAlert: boolean): Html {
  const { alert, severity, message, testKey, runKey } = finding;
  const about = joined([
    testKey &&
      html`<a href="${root}tests/${testKey}">${finding.scenario === undefined ? 'test' : 'clip'}</a>`,
    runKey && html`<a href="${root}runs/${runKey}">run</a>`,
    namesAlert && html`<code>${alert}</code>`,
  ]);
  return html`<li>
    ${badge(TONES[severity], severity)}
    <span>${readableTimes(message)} <span class="muted small">${about}</span></span>
  </li>`;
}

export function worstFindings(view: View, { suite, findings }: Suite): Content {
  const rest = findings.length - ON_OVERVIEW;
  return (
    findings.length > 0 &&
    html`<ul class="findings">
      ${findings.slice(0, ON_OVERVIEW).map((finding) => findingItem(view, finding, false))}
      ${rest > 0 && html`<li><a href="${view.root}${suitePagePathOf(suite)}#findings">${counted(rest, 'more finding')}</a></li>`}
    </ul>`
  );
}

export function allFindings(view: View, { findings, refKind }: Suite): Content {
  if (findings.length > 0)
    return html`<ul class="card findings">
      ${findings.map((finding) => findingItem(view, finding, true))}
    </ul>`;
  return (
    refKind === 'default' &&
    html`<p class="empty">None. No alert about its results fires at the default thresholds.</p>`
  );
}

/** One test may have lost a step on several platforms. */
function uniqueByName<Test extends { name: string }>(tests: readonly Test[]): Test[] {
  return [...new Map(tests.map((test) => [test.name, test])).values()].slice(0, EXAMPLES);
}

export function lostStepTable(view: View, { lostSteps }: Suite): Content {
  const rows = lostSteps.map(({ step, tests, reason, firstRun, examples }) => [
    html`${step}
      <span class="muted small"
        >${joined(uniqueByName(examples).map((example) => testLink(view, example)))}</span
      >`,
    numberText(tests),
    reason && codeText(reason.replace(/^unused_/, '')),
    momentLink(view, 'runs', firstRun),
  ]);
  return foldedTable(['Step', 'Tests', 'Reason', 'Since'], rows);
}
