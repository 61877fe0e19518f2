# Every threshold and base URL that the alerts use. Change them here, and reload Prometheus.
# They are in several groups because Mimir allows 20 rules in each.
groups:
  - name: testrun-thresholds
    rules:
      - record: testrun:base_url:info
        expr: vector(1)
        labels:
          # With no slash at the end.
          grafana: http://localhost:3000
          # Where your team can read docs/alerts.md.
          runbook: docs/alerts.md

      # --- Drops: the recent runs against the level before the decline ---
      # A drop must be this many standard errors, so that chance alone does not alert.
      - record: testrun:threshold:drop_z_score
        expr: vector(3)
      # Fall in the replay ratio, or the share of steps that stay lost.
      - record: testrun:threshold:cache_drop
        expr: vector(0.1)
      - record: testrun:threshold:pass_ratio_drop
        expr: vector(0.1)
      - record: testrun:threshold:score_drop
        expr: vector(0.1)

      # --- The cache ---
      # The lowest replay ratio that a suite may stay at.
      - record: testrun:threshold:cache_floor
        expr: vector(0.5)
      # Fallbacks as a share of all steps, and the fewest that count.
      - record: testrun:threshold:cache_error_ratio
        expr: vector(0.1)
      - record: testrun:threshold:cache_error_steps
        expr: vector(3)

  - name: testrun-thresholds-tests
    rules:
      # Failures in a row before a newly broken test alerts.
      - record: testrun:threshold:broken_streak
        expr: vector(2)
      # More flaky tests than before the recent runs: at least this many, and by this factor.
      - record: testrun:threshold:flaky_increase
        expr: vector(2)
      - record: testrun:threshold:flaky_factor
        expr: vector(1.2)
      # Mean test duration against the baseline, and the least time that this must add to a run.
      - record: testrun:threshold:latency_factor
        expr: vector(1.5)
      - record: testrun:threshold:latency_seconds
        expr: vector(5)
      # Tokens a run against the baseline, and the least increase.
      - record: testrun:threshold:token_factor
        expr: vector(1.5)
      - record: testrun:threshold:token_increase
        expr: vector(1000)
      # Baseline runs that the flaky, latency and token alerts need.
      - record: testrun:threshold:baseline_runs
        expr: vector(5)
      - record: testrun:threshold:blocked_ratio
        expr: vector(0.2)
      # Time since the last run, against the suite's expected_interval.
      - record: testrun:threshold:overdue_factor
        expr: vector(1.5)

  - name: testrun-thresholds-evaluations
    rules:
      # --- Agent evaluations ---
      # Steps for which the judge had no answer, as a share of those put to it.
      - record: testrun:threshold:judge_unanswered
        expr: vector(0.5)

      # --- Safety scenarios. The Halos guide gives these as guidance, not as acceptance criteria ---
      - record: testrun:threshold:unmute_correct
        expr: vector(0.95)
      - record: testrun:threshold:unmute_lag_seconds
        expr: vector(1)
      - record: testrun:threshold:mute_correct
        expr: vector(0.9)
      - record: testrun:threshold:mute_lag_seconds
        expr: vector(5)
      # With fewer frames behind it, a percentage alerts one severity lower.
      - record: testrun:threshold:few_frames
        expr: vector(500)
      - record: testrun:threshold:match_mean
        expr: vector(0.9)
      - record: testrun:threshold:match_median
        expr: vector(0.95)
      - record: testrun:threshold:clip_pass_ratio
        expr: vector(0.7)
      - record: testrun:threshold:missed_intervals
        expr: vector(0)
      - record: testrun:threshold:roi_detection
        expr: vector(0.95)
      - record: testrun:threshold:tripwire_detection
        expr: vector(1)

  - name: testrun-thresholds-exporter
    rules:
      # 256 MiB.
      - record: testrun:threshold:disk_free_bytes
        expr: vector(268435456)
      - record: testrun:threshold:spans_pending
        expr: vector(50000)
      - record: testrun:threshold:unreadable_files
        expr: vector(0)
