// The alerts' default thresholds, by their names in config/prometheus/thresholds.rules.yml. A test holds the two equal.

export const DECLINE_THRESHOLDS = {
  drop_z_score: 3,
  cache_drop: 0.1,
  pass_ratio_drop: 0.1,
  score_drop: 0.1,
  latency_factor: 1.5,
  latency_seconds: 5,
  token_factor: 1.5,
  token_increase: 1000,
  baseline_runs: 5,
};

/** The healthy ranges of safety scenarios, and those that the gate judges by. */
export const THRESHOLDS = {
  drop_z_score: DECLINE_THRESHOLDS.drop_z_score,
  score_drop: DECLINE_THRESHOLDS.score_drop,
  unmute_correct: 0.95,
  unmute_lag_seconds: 1,
  mute_correct: 0.9,
  mute_lag_seconds: 5,
  few_frames: 500,
  match_mean: 0.9,
  match_median: 0.95,
  clip_pass_ratio: 0.7,
  missed_intervals: 0,
  roi_detection: 0.95,
  tripwire_detection: 1,
};

export type Thresholds = typeof THRESHOLDS;

/** Those that only findings judge by. */
export const FINDING_THRESHOLDS = {
  cache_floor: 0.5,
  cache_error_ratio: 0.1,
  cache_error_steps: 3,
  broken_streak: 2,
  flaky_increase: 2,
  flaky_factor: 1.2,
  blocked_ratio: 0.2,
  overdue_factor: 1.5,
  judge_unanswered: 0.5,
};
