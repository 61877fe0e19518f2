import type { Figure, FigureName, ScenarioHealth } from '../../history/index.js';
import type { ScenarioEntry } from '../api/suite-findings.js';
import { type Content, type Html, html, joined } from './html.js';
import { ago, badge, type Tone, type View } from './parts.js';
import { codeText, commitText, counted, percentText } from './text.js';

export const LABELS: Record<FigureName, string> = {
  passRatio: 'PASS clips',
  matchMeanRatio: 'Mean match',
  matchMedianRatio: 'Median match',
  unmuteCorrectRatio: 'Unmute correct',
  muteCorrectRatio: 'Mute correct',
  unmuteWorstLagSeconds: 'Unmute lag',
  muteWorstLagSeconds: 'Mute lag',
  missedIntervals: 'Missed intervals',
  roiDetectionRatio: 'BA ROI',
  twInDetectionRatio: 'BA TW in',
  twOutDetectionRatio: 'BA TW out',
};

const UNSAFE = html`<br /><em title="A fault here leaves the alarm silent when it should sound"
    >unsafe direction</em
  >`;

export function figureValueText(name: FigureName, value: number): string {
  if (name.endsWith('Ratio')) return percentText(value, 2);
  return name.endsWith('Seconds') ? `${Number(value.toFixed(3))} s` : String(value);
}

function limitText({ name, healthy: { min, max = 0 } }: Figure): string {
  return figureValueText(name, min ?? max);
}

function rangeText(figure: Figure): string {
  const { min, max } = figure.healthy;
  return min === 1 || max === 0 ? limitText(figure) : `${min === undefined ? '≤' : '≥'} ${limitText(figure)}`;
}

function isUnder({ value, healthy: { min } }: Figure): boolean {
  return value !== undefined && min !== undefined && value < min;
}

/** The tone, the large text and the remark. Weak data never looks like a verdict. */
function figureDisplayOf(figure: Figure): [Tone, string, string] {
  const value = figure.value === undefined ? '–' : figureValueText(figure.name, figure.value);
  switch (figure.status) {
    case 'healthy':
      return ['good', value, `✓ ${rangeText(figure)}`];
    case 'unhealthy':
      return ['bad', value, `✕ ${figure.healthy.min === undefined ? 'over' : 'under'} ${limitText(figure)}`];
    case 'never':
      return ['bad', 'never', `✕ in ${counted(figure.neverReactedClips ?? 0, 'clip')}`];
    case 'few_frames':
      return [
        'warn',
        value,
        `${isUnder(figure) ? `under ${limitText(figure)}, in ` : ''}only ${counted(figure.frames ?? 0, 'frame')}`,
      ];
    case 'not_targeted':
      return ['quiet', 'n/a', figure.value === undefined ? 'not targeted' : `not targeted (${value})`];
    case 'untrusted':
      return ['quiet', value, 'untrusted'];
    case 'no_data':
      return ['quiet', value, 'no data'];
  }
}

function tile(figure: Figure): Html {
  const [tone, value, remark] = figureDisplayOf(figure);
  return html`<div class="${tone}">
    <dt>${LABELS[figure.name]}${figure.name.startsWith('unmute') && UNSAFE}</dt>
    <dd><strong>${value}</strong> <span>${remark}</span></dd>
  </div>`;
}

export function needsAttention({ figures }: ScenarioHealth): boolean {
  return figures.some(
    (figure) =>
      ['unhealthy', 'never', 'untrusted'].includes(figure.status) ||
      (figure.status === 'few_frames' && isUnder(figure)),
  );
}

export function scenarioView(scenario: ScenarioHealth, title: Content, remarks: readonly Content[]): Html {
  const { trusted, counterDrift, banners, scoring, figures } = scenario;
  return html`<div class="scenario">
    <div class="heading">
      <h3>${title}</h3>
      ${trusted === false && badge('bad', 'untrusted')}
      ${counterDrift === true && badge('warn', 'counter drift')}
      ${banners.map((banner) => badge('warn', codeText(banner)))}
      <span class="muted">${joined([scoring === 'all_frames' && 'match over all frames', ...remarks])}</span>
    </div>
    <dl class="tiles">${figures.map(tile)}</dl>
  </div>`;
}

function scenarioFindingItem(
  { root }: View,
  { figure, since, worstClips }: ScenarioEntry['findings'][number],
): Html {
  const { runKey, commit } = since.first;
  const clips = worstClips.map(({ key, name }) => html`<a href="${root}tests/${key}">${name}</a>`);
  return html`<li>
    ${codeText(figure)}: unhealthy since
    <a href="${root}runs/${runKey}">${commit === undefined ? 'this run' : commitText(commit)}</a
    >${!since.lastGood && ' or before'}. ${clips.length > 0 && html`Worst clips: ${joined(clips, ', ')}`}
  </li>`;
}

/** A scenario's newest run; the verdict that stands, where that run is untrusted; and the clips to start with. */
export function standingScenarioView(view: View, scenario: ScenarioEntry): Html {
  const { lastTrusted, findings } = scenario;
  const runView = (run: NonNullable<typeof lastTrusted>, remark?: string): Html =>
    scenarioView(run, html`<a href="${view.root}runs/${run.runKey}">${run.name}</a>`, [
      remark,
      ago(view, run.endTime),
    ]);
  return html`${runView(scenario)}
  ${lastTrusted && runView(lastTrusted, 'the last trusted verdict, which stands')}
  ${
    findings.length > 0 &&
    html`<ul class="muted small">
      ${findings.map((finding) => scenarioFindingItem(view, finding))}
    </ul>`
  }`;
}
