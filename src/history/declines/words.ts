import { formatTime } from '../../model/index.js';
import { commitText, numberText, percentText } from '../words.js';
import type { DeclineKind } from './evidence.js';
import type { Decline } from './report.js';

const WORDS: Record<DeclineKind, [subject: string, write: (level: number) => string]> = {
  cache: ['The replay ratio', percentText],
  pass_ratio: ['The pass ratio', percentText],
  score: ['The score', percentText],
  latency: ["A test's mean time", (ms) => `${Number((ms / 1000).toPrecision(3))} s`],
  tokens: ["A run's use of tokens", (tokens) => numberText(Math.round(tokens))],
};

/** One sentence, such as "The replay ratio went from 89% to 73%, since the run of … at commit 1a2b3c4d." */
export function describeDecline({
  kind,
  model,
  configuration,
  benchmark,
  before,
  now,
  firstRun,
}: Decline): string {
  const [subject, write] = WORDS[kind];
  const names = [model, configuration].filter((name) => name !== undefined).join(' in ');
  const whose = (names && ` of ${names}`) + (benchmark === undefined ? '' : ` on ${benchmark}`);
  const commit = firstRun.commit === undefined ? '' : ` at commit ${commitText(firstRun.commit)}`;
  return `${subject}${whose} went from ${write(before)} to ${write(now)}, since the run of ${formatTime(firstRun.ranAt)}${commit}.`;
}
