/** The alerts' thresholds, by their names in config/prometheus/thresholds.rules.yml. A test holds the two equal. */
export const THRESHOLDS = {
  drop_z_score: 3,
  score_drop: 0.1,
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
