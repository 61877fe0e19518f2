/** A comparison's figures in words, for its page and for the terminal. */
import type {
  CaseList,
  Change,
  ComparedResult,
  ComparedScenario,
  ComparedSide,
  Comparison,
} from '../../history/compare/index.js';
import { formatDuration } from '../../model/index.js';
import { LABELS, figureValueText } from './scenario-view.js';
import { costText, counted, numberText, percentText } from './text.js';

export const LIST_TITLES: Record<CaseList, string> = {
  regressed: 'Regressed',
  fixed: 'Fixed',
  shifted: 'Shifted by less than half the trials',
  unjudged: 'Not compared',
  added: 'Added',
  removed: 'Removed',
};

/** A figure's name, its values in base and head, and a remark. */
export type Row = [name: string, base: string, head: string, remark: string];

const dollarsText = (usd: number): string => costText(usd, 3);

const FIGURES: Record<keyof Comparison['changes'], [string, (value: number) => string]> = {
  durationMs: ['Duration', formatDuration],
  tokens: ['Tokens', (value) => numberText(Math.round(value))],
  costUsd: ['Cost', dollarsText],
  costPerSuccessUsd: ['Cost for each success', dollarsText],
  replayRatio: ['Replay ratio', percentText],
};

function scoreText({ score }: ComparedSide): string {
  return score ? `${percentText(score.value)} (${percentText(score.low)} to ${percentText(score.high)})` : '';
}

export function figureRows({ base, head, changes, scores, paired }: Comparison): Row[] {
  const rowOf = (name: string, change: Change, text: (value: number) => string): Row => {
    const remarks = [
      change.ratio !== undefined && `×${Number(change.ratio.toFixed(2))}`,
      change.cases < paired && `in ${numberText(change.cases)} of ${numberText(paired)}`,
    ];
    return [name, text(change.base), text(change.head), remarks.filter(Boolean).join(' ')];
  };
  const rows: Row[] = base.score ? [['Passed', scoreText(base), scoreText(head), '']] : [];
  for (const [figure, [name, text]] of Object.entries(FIGURES)) {
    const change = changes[figure as keyof typeof FIGURES];
    if (change) rows.push(rowOf(name, change, text));
  }
  return [
    ...rows,
    ...scores.map((score) => rowOf(`Mean ${score.name}`, score, (value) => String(Number(value.toFixed(3))))),
  ];
}

export function scenarioRows({ base, head, changes }: ComparedScenario): Row[] {
  const alertsText = (side: typeof base): string =>
    !side ? '–' : side.trusted === false ? 'untrusted' : side.criticalAlerts.join(', ') || 'none';
  const rows = changes.map(({ figure, health, ...values }): Row => {
    const textOf = (name: 'base' | 'head'): string => {
      const { status } = { base, head }[name]?.figures.find((each) => each.name === figure) ?? {};
      const value = values[name];
      return status === 'never' ? 'never' : value === undefined ? '–' : figureValueText(figure, value);
    };
    const remark = health === 'lost' ? 'no longer healthy' : health === 'regained' ? 'healthy again' : '';
    return [LABELS[figure], textOf('base'), textOf('head'), remark];
  });
  return [['Critical alerts', alertsText(base), alertsText(head), ''], ...rows];
}

export function sideText({ name, runs, cases }: ComparedSide): string {
  const commits = [...new Set(runs.flatMap(({ commit }) => commit ?? []))];
  return [
    name,
    counted(runs.length, 'run'),
    cases > 0 && counted(cases, 'case'),
    commits.length > 1 ? counted(commits.length, 'commit') : commits[0] && `commit ${commits[0]}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function resultText({ outcome, passes, trials = 0 }: ComparedResult): string {
  return trials > 1 ? `${passes} of ${trials}` : outcome;
}
