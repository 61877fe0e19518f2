/** A safety sweep's clips, and a scenario's perception figures. */
import { type ClassFigures, OBJECT_CLASSES, type Perception } from '../../model/index.js';
import type { Clip, ClipList, ClipOrder } from '../api/clips.js';
import { testLink } from './execution-parts.js';
import { type Content, html, joined } from './html.js';
import { badge, type Heading, outcomeBadge, pager, queryString, section, table, type View } from './parts.js';
import { counted, figureText, numberText, percentText } from './text.js';

const COLUMNS: Record<ClipOrder, string> = {
  name: 'Clip',
  outcome: 'Outcome',
  match: 'Match',
  unmuteLag: 'Unmute lag',
  muteLag: 'Mute lag',
  neverReacted: 'Never reacted',
  overMute: 'Over-mute frames',
  underMute: 'Under-mute frames',
};

function headingOf({ query }: View, sort: string, label: string): Heading {
  const isChosen = [query.sort, 'outcome'].find(Boolean) === sort;
  const isReversed = isChosen && query.reverse === 'true';
  const isAscending = (sort === 'name' || sort === 'match') !== isReversed;
  const reverse = isChosen && !isReversed ? 'true' : undefined;
  const href = `${queryString({ ...query, sort, reverse, clipOffset: undefined })}#clips`;
  return {
    label,
    content: html`<a href="${href}">${label}</a>${isChosen && (isAscending ? ' ↑' : ' ↓')}`,
    sort: isChosen ? (isAscending ? 'ascending' : 'descending') : undefined,
  };
}

function numberCell(value: number | undefined, textOf: (value: number) => string): Content {
  return value !== undefined && html`<span class="count">${textOf(value)}</span>`;
}

function clipRow(view: View, clip: Clip): Content[] {
  const { unmute, mute } = clip;
  const lag = ({ worstLagSeconds }: Clip['mute']): Content =>
    numberCell(worstLagSeconds, (value) => `${figureText(value)} s`);
  const never = joined(
    [unmute.neverReacted && badge('bad', 'unmute'), mute.neverReacted && badge('warn', 'mute')],
    ' ',
  );
  return [
    html`<span class="muted">${clip.group}</span> ${testLink(view, clip)}`,
    clip.trusted ? outcomeBadge(clip.outcome) : badge('quiet', `${clip.outcome}, untrusted`),
    numberCell(clip.matchRatio, percentText),
    lag(unmute),
    lag(mute),
    never.length > 0 ? never : unmute.neverReacted === false && 'no',
    numberCell(clip.overMuteFrames, numberText),
    numberCell(clip.underMuteFrames, numberText),
  ];
}

export function clipSection(view: View, list: ClipList): Content {
  const headings = Object.entries(COLUMNS).map(([sort, label]) => headingOf(view, sort, label));
  const rows = list.clips.map((clip) => clipRow(view, clip));
  return section(
    'clips',
    'Clips',
    list.total > 0 && [
      html`<p class="muted small">
        Unmute and over-mute are the unsafe direction: the alarm is silent when it should sound. A lag is the
        clip's worst.
      </p>`,
      table(headings, rows, 'figures sortable'),
      pager(view, list, 'clips', 'clipOffset'),
    ],
  );
}

const metersText = (meters: number): string => `${Number(meters.toFixed(2))} m`;

const PERCEPTION: [heading: string, figure: keyof ClassFigures, textOf: (value: number) => string][] = [
  ['Detect fail', 'detectFailRatio', percentText],
  ['Tracking loss', 'trackingLossRatio', percentText],
  ['Precision', 'precision', percentText],
  ['Recall', 'recall', percentText],
  ['F1', 'f1', percentText],
  ['Position median', 'positionMedianMeters', metersText],
  ['Position p95', 'positionP95Meters', metersText],
  ['Id switches', 'idSwitches', numberText],
  ['Split frames', 'splitFramesRatio', percentText],
  ['Most track ids', 'maxTrackIds', numberText],
  ['Boundary recall', 'boundaryRecall', percentText],
];

export function perceptionTable({
  classes,
  splitFramesRatio,
  degenerateCoverageClips = 0,
}: Perception): Content {
  const rows = OBJECT_CLASSES.flatMap((name) => {
    const figures = classes[name];
    return figures
      ? [[name, ...PERCEPTION.map(([, figure, textOf]) => numberCell(figures[figure], textOf))]]
      : [];
  });
  const remarks = joined([
    splitFramesRatio !== undefined &&
      `An object had two tracks in ${percentText(splitFramesRatio)} of frames`,
    degenerateCoverageClips > 0 &&
      `${counted(degenerateCoverageClips, 'clip')} with too little coverage to judge recall`,
  ]);
  return [
    rows.length > 0 &&
      table(['Perception', ...PERCEPTION.map(([heading]) => heading)], rows, 'figures dense'),
    remarks.length > 0 && html`<p class="muted small">${remarks}</p>`,
  ];
}
