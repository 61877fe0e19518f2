import { CACHE, LLM, STEPS } from '../../../src/metrics/results/catalogue.js';
import {
  CACHE_TRENDS,
  LATEST,
  STEP_TRENDS,
  SUITE_TRENDS,
  TEST_TRENDS,
} from '../../../src/metrics/trends/catalogue.js';
import { board } from '../parts/board.js';
import { countInBar, inRangeAndEver, ratioInRangeAndEver } from '../parts/counts.js';
import { LIMITS } from '../parts/limits.js';
import { atLeast, atMost, DOLLARS, LARGE, NONE_IS_BEST, SECONDS, SHARE } from '../parts/looks.js';
import { bars, lines, stat } from '../parts/panels.js';
import { column, series, sumBy, trend } from '../parts/promql.js';
import { breakdown, table } from '../parts/table.js';
import { dearestTests, lostStepsByStep } from './explanations.js';
import { BOTH, cacheRatio, recentRuns, REPLAY_RATIO, TEST_LABELS, TO_TEST } from './shared.js';

const [RECENT, BASELINE] = [{ window: 'recent' }, { window: 'baseline' }];
const CHANGE = atLeast(SHARE, -LIMITS.cacheDecline);
const ERROR_RATIO = atMost(SHARE, LIMITS.cacheErrorRatio);
const replayChange = `${column(CACHE_TRENDS.replayRatio, RECENT)} - ${column(CACHE_TRENDS.replayRatio, BASELINE)}`;

const now = [
  stat(
    'Replay ratio',
    'Steps that ran from the cache alone, over those that ran and are not assertions.',
    REPLAY_RATIO,
    [
      { title: 'Recent', expr: cacheRatio('replay', 'recent') },
      { title: 'Baseline', expr: cacheRatio('replay', 'baseline') },
    ],
  ),
  stat(
    'Worst change',
    'The replay ratio of the recent runs less that of the baseline, in the suite where it is lowest.',
    CHANGE,
    `min(${replayChange})`,
  ),
  stat(
    'Hit ratio',
    "TestPilot's own figure. It counts a fallback as a hit, and a step that never ran as a miss.",
    SHARE,
    [
      { title: 'Recent', expr: cacheRatio('hit', 'recent') },
      { title: 'Baseline', expr: cacheRatio('hit', 'baseline') },
    ],
  ),
  stat(
    'Error ratio',
    'Replays that fell back to the agent, over all steps of the recent runs.',
    ERROR_RATIO,
    cacheRatio('error', 'recent'),
  ),
  stat(
    'Steps that lost their cache',
    'Steps that the baseline replayed and the recent runs do not.',
    NONE_IS_BEST,
    sumBy([], series(CACHE_TRENDS.lostSteps)),
  ),
  stat(
    'Time saved a run',
    'An estimate of the time that replays save in one recent run of each chosen suite, added up.',
    SECONDS,
    sumBy([], series(CACHE_TRENDS.saved, RECENT)),
  ),
];

const overTime = [
  lines(
    'Hit and replay ratios',
    'Both ratios of the last full run. Where they part, replays have become fallbacks.',
    REPLAY_RATIO,
    [
      { title: 'Hit {{suite}}', expr: cacheRatio('hit', 'last', ['suite'], trend) },
      { title: 'Replay {{suite}}', expr: cacheRatio('replay', 'last', ['suite'], trend) },
      { title: 'Baseline replay {{suite}}', expr: cacheRatio('replay', 'baseline', ['suite'], trend) },
    ],
  ),
  lines(
    'Hit ratio against duration',
    'The hit ratio of the last full run, and its wall time, dashed, on the right axis.',
    SHARE,
    [
      { title: 'Hit ratio {{suite}}', expr: cacheRatio('hit', 'last', ['suite'], trend) },
      {
        title: 'Duration {{suite}}',
        expr: `max by (suite) (${trend(SUITE_TRENDS.runDuration, { window: 'last' })} and ${trend(CACHE_TRENDS.hitRatio, { window: 'last' })})`,
      },
    ],
    { rightAxis: SECONDS },
  ),
];

const unused = (window: Record<string, string>): string => column(CACHE_TRENDS.unusedRatio, window);

const reasons = [
  table(
    'Why steps were not replayed',
    'Each reason as a share of the steps that could have been replayed. The one that grew most comes first.',
    {
      labels: ['suite', 'reason'],
      columns: [
        { title: 'Recent', expr: unused(RECENT), look: SHARE },
        { title: 'Baseline', expr: unused(BASELINE), look: SHARE },
        {
          title: 'Grew most, by',
          expr: column(CACHE_TRENDS.unusedGrowth),
          look: atMost(SHARE, LIMITS.cacheDecline),
        },
      ],
      sortBy: 'Grew most, by',
    },
  ),
  breakdown('Steps by cache status', `What the cache did, or why it was not used. ${BOTH}`, CACHE.byStatus, [
    'cache_status',
  ]),
];

const lostSteps = table(
  'Which steps lost their cache',
  "How far each step's replay ratio fell from the baseline, and why. The link opens its newest span.",
  {
    labels: [...TEST_LABELS, 'step_number', 'step', 'reason'],
    spans: { expr: column(STEP_TRENDS.lostCache), column: { title: 'Fell by', look: SHARE } },
    columns: [],
    sortBy: 'Fell by',
    links: TO_TEST,
  },
);

const sourceUses = `sum by (suite, test_id, test) (${series(CACHE_TRENDS.sourceUses)})`;
const anySpanOfTest = `topk by (suite, test_id) (1, max by (suite, test_id, trace_id, span_id) (${series(TEST_TRENDS.info)}))`;

const sources = table(
  'Most used cache sources',
  'Tests of the suite that others name as their cache source. When one of these changes, many lose their cache.',
  {
    labels: ['suite', 'test'],
    spans: {
      expr: `${sourceUses} * on (suite, test_id) group_left (trace_id, span_id) ${anySpanOfTest}`,
      column: { title: 'Uses' },
    },
    columns: [],
    sortBy: 'Uses',
    links: TO_TEST,
  },
);

const spent = [
  stat(
    'Cost',
    `As the results say, or at the configured prices. ${BOTH}`,
    DOLLARS,
    inRangeAndEver((count) => count(LLM.cost)),
  ),
  stat(
    'Input tokens',
    `Cached input is included. ${BOTH}`,
    LARGE,
    inRangeAndEver((count) => count(LLM.tokens, { match: { token_type: 'input' } })),
  ),
  stat(
    'Output tokens',
    `Tokens that models wrote. ${BOTH}`,
    LARGE,
    inRangeAndEver((count) => count(LLM.tokens, { match: { token_type: 'output' } })),
  ),
  stat(
    'Cached input tokens',
    `Input read from the provider's prompt cache, which is not the step cache. ${BOTH}`,
    LARGE,
    inRangeAndEver((count) => count(LLM.cachedTokens)),
  ),
];

const spentOverTime = [
  bars('Cost by suite', 'What tokens cost in each interval.', DOLLARS, [
    { title: '{{suite}}', expr: countInBar(LLM.cost, { by: ['suite'] }) },
  ]),
  lines(
    'Tokens a run',
    'Input and output tokens of the last full run, and the mean of the baseline.',
    LARGE,
    [
      { title: '{{suite}}', expr: sumBy(['suite'], trend(SUITE_TRENDS.tokens, { window: 'last' })) },
      { title: 'Baseline {{suite}}', expr: sumBy(['suite'], trend(SUITE_TRENDS.tokens, BASELINE)) },
    ],
  ),
];

const spentOn = [
  breakdown('Cost by model', `Where the model is known. ${BOTH}`, LLM.modelCost, ['model'], {
    look: DOLLARS,
  }),
  breakdown(
    'Tokens by model',
    `Where the model is known. ${BOTH}`,
    LLM.modelTokens,
    ['model', 'token_type'],
    { look: LARGE },
  ),
  table('Mean step time by mode', `What a replay saves against a step that the agent works out. ${BOTH}`, {
    labels: ['execution_mode'],
    columns: ratioInRangeAndEver(
      (count) => count(STEPS.duration, { by: ['execution_mode'], part: 'sum' }),
      (count) => count(STEPS.duration, { by: ['execution_mode'], part: 'count' }),
    ).map((each) => ({ ...each, look: SECONDS })),
    sortBy: 'All recorded',
  }),
];

export const cache = board('cache', {
  description: 'Whether the step cache is declining, why, in which steps, and what the models cost.',
  rows: {
    'Is the cache declining?': [now, overTime],
    'Why, and where?': [
      reasons,
      [lostStepsByStep],
      [lostSteps],
      [sources],
      [recentRuns(`(${column(LATEST.runEnd)} and ${series(LATEST.runHitRatio)})`)],
    ],
    'What do the models cost?': [spent, spentOverTime, spentOn, [dearestTests]],
  },
});
