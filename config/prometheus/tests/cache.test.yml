rule_files: [../thresholds.rules.yml, ../cache.rules.yml]

tests:
  - name: one step is lost in many tests, on one of two exporters with labels of their own
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop & co", ref_kind="default", instance="ci:9464", decline="cache", team="web"}
        values: 0.2x2
      - series: testrun_decline_z_score{suite="shop & co", ref_kind="default", instance="ci:9464", decline="cache", team="web"}
        values: 9x2
      - series: testrun_decline_level{suite="shop & co", ref_kind="default", instance="ci:9464", decline="cache", team="web", window="baseline"}
        values: 0.9x2
      - series: testrun_decline_level{suite="shop & co", ref_kind="default", instance="ci:9464", decline="cache", team="web", window="recent"}
        values: 0.7x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop & co", ref_kind="default", instance="ci:9464", decline="cache", team="web", first_run="r7", first_commit="c7", main_cause="unused_element_is_missing", test="Checkout", step="Sign in", trace_id="a1", span_id="b1"}
        values: 86400x2
      - series: testrun_cache_lost_step_tests{suite="shop & co", ref_kind="default", instance="ci:9464", team="web", step="Sign in"}
        values: 18x2
      - series: testrun_cache_hit_ratio{suite="shop & co", ref_kind="default", instance="ci:9464", team="web", window="recent"}
        values: 0.9x2
      - series: testrun_exporter_url_info{instance="ci:9464", url="https://tests.example.com"}
        values: 1x2
      - series: testrun_trace_link_info{instance="ci:9464", template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
      - series: testrun_decline_size_ratio{suite="shop & co", ref_kind="default", instance="other:9464", decline="cache", team="web"}
        values: 0.02x2
      - series: testrun_decline_z_score{suite="shop & co", ref_kind="default", instance="other:9464", decline="cache", team="web"}
        values: 1x2
      - series: testrun_decline_level{suite="shop & co", ref_kind="default", instance="other:9464", decline="cache", team="web", window="baseline"}
        values: 0.5x2
      - series: testrun_decline_level{suite="shop & co", ref_kind="default", instance="other:9464", decline="cache", team="web", window="recent"}
        values: 0.48x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop & co", ref_kind="default", instance="other:9464", decline="cache", team="web", first_run="r7", step="Other", trace_id="a1", span_id="b1"}
        values: 86400x2
    alert_rule_test:
      - alertname: TestrunCacheHitDecline
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                decline: 'cache',
                instance: 'ci:9464',
                ref_kind: 'default',
                severity: 'warning',
                suite: 'shop & co',
                team: 'web',
              }
            exp_annotations:
              summary: The step cache is replaying fewer steps than it did.
              description: >-
                Suite shop & co replayed 70% of its steps in the recent runs, down from 90%. It began with
                run r7 of 1970-01-02 00:00 UTC, at commit c7. The main loss is step "Sign in", in
                18 tests such as "Checkout". The main reason is unused_element_is_missing. The hit ratio,
                which counts fallbacks as hits, is 90%.
              runbook_url: docs/alerts.md#testruncachehitdecline
              dashboard_url: http://localhost:3000/d/testrun-cache?var-suite=shop+%26+co
              page_url: https://tests.example.com/suites/shop%20%26%20co
              trace_id: a1
              trace_url: http://jaeger/trace/a1?uiFind=b1

  - name: a drop of exactly ten points to under the floor, with no trace link set
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="cache"}
        values: 0.1x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="cache"}
        values: 3x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="cache", window="baseline"}
        values: 0.55x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="cache", window="recent"}
        values: 0.45x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", decline="cache", first_run="r7", trace_id="a1", span_id="b1"}
        values: 86400x2
      - series: testrun_cache_unused_growth_ratio{suite="shop", ref_kind="default", instance="ci:9464", reason="miss"}
        values: 0.1x2
      - series: testrun_cache_replay_ratio{suite="shop", ref_kind="default", instance="ci:9464", window="recent"}
        values: 0.45x2
      - series: testrun_cache_replay_ratio{suite="shop", ref_kind="default", instance="ci:9464", window="baseline"}
        values: 0.55x2
    alert_rule_test:
      - alertname: TestrunCacheHitDecline
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                decline: 'cache',
                instance: 'ci:9464',
                ref_kind: 'default',
                severity: 'warning',
                suite: 'shop',
              }
            exp_annotations:
              summary: The step cache is replaying fewer steps than it did.
              description: >-
                Suite shop replayed 45% of its steps in the recent runs, down from 55%. It began with run r7
                of 1970-01-02 00:00 UTC. No one step stands out. The main reason is miss.
              runbook_url: docs/alerts.md#testruncachehitdecline
              dashboard_url: http://localhost:3000/d/testrun-cache?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a1
              trace_url: ''
      - { alertname: TestrunCacheReplayLow, eval_time: 2m, exp_alerts: [] }

  - name: a drop of nine points, and one that could be chance
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="cache"}
        values: 0.09x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="cache"}
        values: 5x2
      - series: testrun_decline_size_ratio{suite="small", ref_kind="default", instance="ci:9464", decline="cache"}
        values: 0.15x2
      - series: testrun_decline_z_score{suite="small", ref_kind="default", instance="ci:9464", decline="cache"}
        values: 1.6x2
    alert_rule_test:
      - { alertname: TestrunCacheHitDecline, eval_time: 2m, exp_alerts: [] }

  - name: a failure left the cached steps unrun
    interval: 1m
    input_series:
      - series: testrun_cache_replay_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 0.1x2
      - series: testrun_cache_replay_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="baseline"}
        values: 0.9x2
    alert_rule_test:
      - { alertname: TestrunCacheReplayLow, eval_time: 2m, exp_alerts: [] }

  - name: a drop off the default branch
    interval: 1m
    input_series:
      - series: testrun_cache_replay_ratio{suite="shop", instance="ci:9464", ref_kind="other", window="recent"}
        values: 0.2x2
      - series: testrun_cache_replay_ratio{suite="shop", instance="ci:9464", ref_kind="other", window="baseline"}
        values: 0.5x2
    alert_rule_test:
      - { alertname: TestrunCacheReplayLow, eval_time: 2m, exp_alerts: [] }

  - name: a cache that stays low
    interval: 1m
    input_series:
      - series: testrun_cache_replay_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 0.3x2
      - series: testrun_cache_replay_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="baseline"}
        values: 0.35x2
      - series: testrun_cache_unused_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent", reason="miss"}
        values: 0.6x2
      - series: testrun_cache_unused_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent", reason="unused_is_retry"}
        values: 0.1x2
      - series: testrun_last_run_info{suite="shop", instance="ci:9464", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
      - series: testrun_problem_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", problem="cache_unused", step="Sign in", tests="\"Pay\"", first_run_time="2026-11-02 02:00 UTC", first_commit="c7", last_good_commit="c6"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunCacheReplayLow
        eval_time: 2m
        exp_alerts:
          - exp_labels: { instance: 'ci:9464', ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: The step cache stays low.
              description: >-
                Suite shop replayed only 30% of its steps in the recent runs, and 35% before them. The main
                reason is miss, on 60% of steps. The step that misses most is "Sign in", as in "Pay".
                It has been so since commit c7, in the run of 2026-11-02 02:00 UTC (last good: c6).
              runbook_url: docs/alerts.md#testruncachereplaylow
              dashboard_url: http://localhost:3000/d/testrun-cache?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a1
              trace_url: ''

  - name: a new suite's cold cache
    interval: 1m
    input_series:
      - series: testrun_cache_replay_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 0x2
    alert_rule_test:
      - { alertname: TestrunCacheReplayLow, eval_time: 2m, exp_alerts: [] }

  - name: many fallbacks
    interval: 1m
    input_series:
      - series: testrun_cache_error_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 0.25x2
      - series: testrun_window_cache_fallback_steps{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 30x2
      - series: testrun_last_run_info{suite="shop", instance="ci:9464", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
      - series: testrun_trace_link_info{instance="ci:9464", template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
      - series: testrun_problem_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", problem="cache_fallback", step="Sign in", tests="\"Pay\"", trace_id="a7", span_id="b7", first_run_time="2026-11-02 02:00 UTC", first_commit="c7", last_good_commit="c6"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunCacheErrorRatioHigh
        eval_time: 2m
        exp_alerts:
          - exp_labels: { instance: 'ci:9464', ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: Many replays fall back to the agent.
              description: >-
                In the recent runs of suite shop, 25% of steps tried the cache and then fell back to the
                agent. The step that does so most is "Sign in", as in "Pay".
                It has been so since commit c7, in the run of 2026-11-02 02:00 UTC (last good: c6).
              runbook_url: docs/alerts.md#testruncacheerrorratiohigh
              dashboard_url: http://localhost:3000/d/testrun-cache?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a7
              trace_url: http://jaeger/trace/a7?uiFind=b7

  - name: one fallback among few steps
    interval: 1m
    input_series:
      - series: testrun_cache_error_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 0.25x2
      - series: testrun_window_cache_fallback_steps{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 1x2
    alert_rule_test:
      - { alertname: TestrunCacheErrorRatioHigh, eval_time: 2m, exp_alerts: [] }

  - name: a small share of fallbacks
    interval: 1m
    input_series:
      - series: testrun_cache_error_ratio{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 0.05x2
      - series: testrun_window_cache_fallback_steps{suite="shop", instance="ci:9464", ref_kind="default", window="recent"}
        values: 30x2
    alert_rule_test:
      - { alertname: TestrunCacheErrorRatioHigh, eval_time: 2m, exp_alerts: [] }

  - name: only quarantined tests miss the cache and fall back
    interval: 1m
    input_series:
      - series: testrun_cache_replay_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.4x2
      - series: testrun_cache_replay_ratio{suite="shop", ref_kind="default", window="baseline"}
        values: 0.4x2
      - series: testrun_cache_error_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.6x2
      - series: testrun_window_cache_fallback_steps{suite="shop", ref_kind="default", window="recent"}
        values: 60x2
      - series: testrun_recent_trouble_ratio{suite="shop", ref_kind="default", trouble="cache_unused"}
        values: 0x2
      - series: testrun_recent_trouble_ratio{suite="shop", ref_kind="default", trouble="cache_fallback"}
        values: 0x2
    alert_rule_test:
      - { alertname: TestrunCacheReplayLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunCacheErrorRatioHigh, eval_time: 2m, exp_alerts: [] }
