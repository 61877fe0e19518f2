rule_files: [../thresholds.rules.yml, ../tests.rules.yml]

tests:
  - name: two tests break for one cause, and a third has failed once for another
    interval: 1m
    input_series:
      - series: testrun_broken_tests{suite="shop", ref_kind="default", instance="ci:9464", cause="c1", owner="payments"}
        values: 2x2
      - series: >-
          testrun_broken_failure_streak{suite="shop", ref_kind="default", instance="ci:9464", cause="c1", owner="payments",
          message="POST /pay answered 500", tests="\"Checkout\", \"Refund\"", step="Pay", first_run_time="2026-11-02 02:00 UTC", first_commit="9f1c2d3e4b5a6978",
          last_pass_commit="77ab", commits_url="https://git.example/compare", test_key="k1", trace_id="a3", span_id="b3"}
        values: 25x2
      - series: testrun_broken_tests{suite="shop", ref_kind="default", instance="ci:9464", cause="c2", owner="payments"}
        values: 1x2
      - series: testrun_broken_failure_streak{suite="shop", ref_kind="default", instance="ci:9464", cause="c2", owner="payments", test_key="k2"}
        values: 1x2
      - series: testrun_trace_link_info{instance="ci:9464", template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunTestNewlyBroken
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                ref_kind: default,
                severity: warning,
                suite: shop,
                instance: 'ci:9464',
                cause: c1,
                owner: payments,
              }
            exp_annotations:
              summary: Tests that used to pass now keep failing.
              description: >-
                Broken in suite shop: "Checkout", "Refund", with 25 failures in a row since commit 9f1c2d3e4b5a
                (the last pass was on 77ab). It began with the run of 2026-11-02 02:00 UTC.
                The failing step is "Pay". The cause: POST /pay answered 500
              runbook_url: docs/alerts.md#testruntestnewlybroken
              dashboard_url: http://localhost:3000/d/testrun-tests?var-suite=shop
              page_url: http://ci:9464/tests/k1/history
              commits_url: https://git.example/compare
              trace_id: a3
              trace_url: http://jaeger/trace/a3?uiFind=b3

  - name: a test that a pull request breaks
    interval: 1m
    input_series:
      - series: testrun_broken_tests{suite="shop", ref_kind="other", cause="c1", owner="unspecified"}
        values: 1x2
      - series: testrun_broken_failure_streak{suite="shop", ref_kind="other", cause="c1", owner="unspecified"}
        values: 5x2
    alert_rule_test:
      - { alertname: TestrunTestNewlyBroken, eval_time: 2m, exp_alerts: [] }

  - name: more tests are flaky
    interval: 1m
    input_series:
      - series: testrun_tests_in_state{suite="shop", ref_kind="default", state="flaky"}
        values: 4x2
      - series: testrun_baseline_flaky_tests{suite="shop", ref_kind="default"}
        values: 1x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
      - series: testrun_last_run_info{suite="shop", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
      - series: testrun_problem_start_timestamp_seconds{suite="shop", ref_kind="default", problem="flaky_tests", tests="\"Map\" and 2 more", step="Zoom", main_cause="No tiles", trace_id="a7", first_run_time="2026-11-02 02:00 UTC", first_commit="c7", last_good_commit="c6"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunFlakyTestsIncreased
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: More tests are flaky than before.
              description: >-
                Suite shop has 4 flaky tests, up from 1 before the recent runs.
                Newly flaky: "Map" and 2 more.
                The first has been so since commit c7, in the run of 2026-11-02 02:00 UTC (last good: c6).
                It failed at step "Zoom". The cause: No tiles
              runbook_url: docs/alerts.md#testrunflakytestsincreased
              dashboard_url: http://localhost:3000/d/testrun-tests?var-suite=shop
              page_url: http://exporter/suites/shop
              trace_id: a7
              trace_url: ''

  - name: one more flaky test
    interval: 1m
    input_series:
      - series: testrun_tests_in_state{suite="shop", ref_kind="default", state="flaky"}
        values: 2x2
      - series: testrun_baseline_flaky_tests{suite="shop", ref_kind="default"}
        values: 1x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
    alert_rule_test:
      - { alertname: TestrunFlakyTestsIncreased, eval_time: 2m, exp_alerts: [] }

  - name: a few more among many
    interval: 1m
    input_series:
      - series: testrun_tests_in_state{suite="shop", ref_kind="default", state="flaky"}
        values: 104x2
      - series: testrun_baseline_flaky_tests{suite="shop", ref_kind="default"}
        values: 100x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
    alert_rule_test:
      - { alertname: TestrunFlakyTestsIncreased, eval_time: 2m, exp_alerts: [] }

  - name: a suite too new for its flaky tests to have shown
    interval: 1m
    input_series:
      - series: testrun_tests_in_state{suite="shop", ref_kind="default", state="flaky"}
        values: 4x2
      - series: testrun_baseline_flaky_tests{suite="shop", ref_kind="default"}
        values: 0x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 2x2
    alert_rule_test:
      - { alertname: TestrunFlakyTestsIncreased, eval_time: 2m, exp_alerts: [] }

  - name: many tests are blocked
    interval: 1m
    input_series:
      - series: testrun_blocked_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.4x2
      - series: testrun_last_run_info{suite="shop", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
      - series: testrun_problem_start_timestamp_seconds{suite="shop", ref_kind="default", problem="blocked", tests="\"Pay\"", main_cause="captcha", trace_id="a7", first_run_time="2026-11-02 02:00 UTC", first_commit="c7", last_good_commit="c6"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunBlockedShareHigh
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: Many tests could not be judged.
              description: >-
                In the recent runs of suite shop, 40% of tests were blocked. The pass ratio leaves them out.
                The main reason is captcha, as in "Pay".
                It has been so since commit c7, in the run of 2026-11-02 02:00 UTC (last good: c6).
              runbook_url: docs/alerts.md#testrunblockedsharehigh
              dashboard_url: http://localhost:3000/d/testrun-overview?var-suite=shop
              page_url: http://exporter/suites/shop
              trace_id: a7
              trace_url: ''

  - name: the blocked tests are quarantined
    interval: 1m
    input_series:
      - series: testrun_blocked_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.4x2
      - series: testrun_recent_trouble_ratio{suite="shop", ref_kind="default", trouble="blocked"}
        values: 0x2
    alert_rule_test:
      - { alertname: TestrunBlockedShareHigh, eval_time: 2m, exp_alerts: [] }

  - name: few tests are blocked
    interval: 1m
    input_series:
      - series: testrun_blocked_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.1x2
    alert_rule_test:
      - { alertname: TestrunBlockedShareHigh, eval_time: 2m, exp_alerts: [] }

  - name: a nightly suite has not run for two days
    interval: 1m
    input_series:
      - series: testrun_last_run_timestamp_seconds{suite="shop", ref_kind="default"}
        values: -172680x2
      - series: testrun_expected_run_interval_seconds{suite="shop", ref_kind="default"}
        values: 86400x2
      - series: testrun_last_run_info{suite="shop", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
      - series: testrun_recent_run_timestamp_seconds{suite="shop", ref_kind="default", trace_id="a1", commit="c9"}
        values: -172680x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunRunsOverdue
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: A suite has stopped running.
              description: >-
                The last run of suite shop ended 2d 0h 0m 0s ago, and one is expected every 1d 0h 0m 0s.
                Nothing has run since that one, which ended at 1969-12-30 00:02 UTC, on commit c9.
              runbook_url: docs/alerts.md#testrunrunsoverdue
              dashboard_url: http://localhost:3000/d/testrun-overview?var-suite=shop
              page_url: http://exporter/suites/shop
              trace_id: a1
              trace_url: ''

  - name: a nightly run is an hour late
    interval: 1m
    input_series:
      - series: testrun_last_run_timestamp_seconds{suite="shop", ref_kind="default"}
        values: -90000x2
      - series: testrun_expected_run_interval_seconds{suite="shop", ref_kind="default"}
        values: 86400x2
    alert_rule_test:
      - { alertname: TestrunRunsOverdue, eval_time: 2m, exp_alerts: [] }

  - name: a suite with no expected interval
    interval: 1m
    input_series:
      - series: testrun_last_run_timestamp_seconds{suite="shop", ref_kind="default"}
        values: -900000x2
    alert_rule_test:
      - { alertname: TestrunRunsOverdue, eval_time: 2m, exp_alerts: [] }
