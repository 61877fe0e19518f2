# The recent runs against the baseline window, for your own rules and panels. The bundled alerts do not use these, since
# a window's baseline follows a lasting decline down. They use the `testrun_decline_*` series, which hold it.
groups:
  - name: testrun-windows
    rules:
      - record: testrun:cache_replay_ratio:pooled
        expr: |
          sum without (window) (testrun_window_cache_replayed_steps{ref_kind="default", window=~"recent|baseline"})
          / sum without (window) (testrun_window_cache_reached_steps{ref_kind="default", window=~"recent|baseline"})

      # The two-proportion z-test.
      - record: testrun:cache_replay_ratio:drop_z_score
        expr: |
          testrun:cache_replay_ratio:drop / sqrt(
            testrun:cache_replay_ratio:pooled * (1 - testrun:cache_replay_ratio:pooled)
            * sum without (window) (1 / testrun_window_cache_reached_steps{ref_kind="default", window=~"recent|baseline"})
          )

      # Compares each step with itself, so that a failure which leaves the well-cached steps unrun is no drop.
      - record: testrun:cache_replay_ratio:like_for_like_drop
        expr: |
          round(
            testrun_cache_expected_replay_ratio{ref_kind="default"}
            - ignoring (window) testrun_cache_replay_ratio{ref_kind="default", window="recent"},
            0.000001
          )

      - record: testrun:window_tests:judged
        expr: |
          sum without (outcome) (testrun_window_tests{ref_kind="default", outcome!~"skipped|blocked", window=~"recent|baseline"})

      - record: testrun:pass_ratio:drop
        expr: |
          round(
            testrun_pass_ratio{ref_kind="default", format!="halos", window="baseline"}
            - ignoring (window) testrun_pass_ratio{ref_kind="default", window="recent"},
            0.000001
          )

      - record: testrun:pass_ratio:pooled
        expr: |
          sum without (window, outcome) (testrun_window_tests{ref_kind="default", outcome="passed", window=~"recent|baseline"})
          / sum without (window) (testrun:window_tests:judged)

      - record: testrun:pass_ratio:drop_z_score
        expr: |
          testrun:pass_ratio:drop / sqrt(
            testrun:pass_ratio:pooled * (1 - testrun:pass_ratio:pooled)
            * sum without (window) (1 / testrun:window_tests:judged)
          )

      # Where configurations take turns, suite-wide figures swing with whichever ran last. Those that were all in
      # one run do not take turns.
      - record: testrun:configurations:take_turns
        expr: |
          count without (model, configuration, window) (testrun_configuration_window_runs{ref_kind="default", window="baseline"}) > 1
          unless count without (trace_id) (group without (model, configuration, span_id) (testrun_configuration_info)) == 1

      - record: testrun:test_failure_streak:newly_broken
        expr: |
          testrun_test_failure_streak{ref_kind="default"} >= scalar(testrun:threshold:broken_streak)
          and ignoring (state, outcome, trace_id, span_id) testrun_test_info{state="newly_broken"}

      - record: testrun:configuration_score_ratio:drop
        expr: |
          round(
            testrun_configuration_score_ratio{ref_kind="default", window="baseline"}
            - ignoring (window) testrun_configuration_score_ratio{ref_kind="default", window="recent"},
            0.000001
          )

      - record: testrun:configuration_score_ratio:pooled
        expr: |
          sum without (window) (testrun_configuration_score_ratio * testrun_configuration_judged_tests{ref_kind="default", window=~"recent|baseline"})
          / sum without (window) (testrun_configuration_judged_tests{ref_kind="default", window=~"recent|baseline"})

      - record: testrun:configuration_score_ratio:drop_z_score
        expr: |
          testrun:configuration_score_ratio:drop / sqrt(
            testrun:configuration_score_ratio:pooled * (1 - testrun:configuration_score_ratio:pooled)
            * sum without (window) (1 / testrun_configuration_judged_tests{ref_kind="default", window=~"recent|baseline"})
          )
