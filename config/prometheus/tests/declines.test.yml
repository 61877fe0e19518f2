rule_files: [../thresholds.rules.yml, ../tests.rules.yml, ../declines.rules.yml]

tests:
  - name: the pass ratio drops
    interval: 1m
    input_series:
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.75x2
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", window="baseline"}
        values: 0.95x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="passed", window="recent"}
        values: 90x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="passed", window="baseline"}
        values: 1140x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="failed", window="recent"}
        values: 30x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="failed", window="baseline"}
        values: 60x2
      - series: testrun_recent_failure_timestamp_seconds{suite="shop", ref_kind="default", test_id="t1", test="Checkout", step="Pay", trace_id="a3", span_id="b3"}
        values: 100x2
      - series: testrun_trace_link_info{template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunPassRatioDrop
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: Fewer tests pass than before.
              description: >-
                Suite shop passed 75% of its tests in the recent runs, down from 95%. The latest failure is
                "Checkout", at step "Pay".
              runbook_url: docs/alerts.md#testrunpassratiodrop
              dashboard_url: http://localhost:3000/d/testrun-overview?var-suite=shop
              trace_id: a3
              trace_url: http://jaeger/trace/a3?uiFind=b3

  - name: a few failures in a small suite that often has some
    interval: 1m
    input_series:
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.75x2
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", window="baseline"}
        values: 0.9x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="passed", window="recent"}
        values: 9x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="passed", window="baseline"}
        values: 108x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="failed", window="recent"}
        values: 3x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="failed", window="baseline"}
        values: 12x2
    alert_rule_test:
      - { alertname: TestrunPassRatioDrop, eval_time: 2m, exp_alerts: [] }

  - name: a Halos sweep has alerts of its own
    interval: 1m
    input_series:
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", format="halos", window="recent"}
        values: 0.5x2
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", format="halos", window="baseline"}
        values: 0.95x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", format="halos", outcome="passed", window="recent"}
        values: 60x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", format="halos", outcome="passed", window="baseline"}
        values: 1140x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", format="halos", outcome="failed", window="recent"}
        values: 60x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", format="halos", outcome="failed", window="baseline"}
        values: 60x2
    alert_rule_test:
      - { alertname: TestrunPassRatioDrop, eval_time: 2m, exp_alerts: [] }

  - name: configurations take turns
    interval: 1m
    input_series:
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", window="recent"}
        values: 0.5x2
      - series: testrun_pass_ratio{suite="shop", ref_kind="default", window="baseline"}
        values: 0.95x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="passed", window="recent"}
        values: 60x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="passed", window="baseline"}
        values: 1140x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="failed", window="recent"}
        values: 60x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", outcome="failed", window="baseline"}
        values: 60x2
      - series: testrun_configuration_window_runs{suite="shop", ref_kind="default", window="baseline", model="large"}
        values: 9x2
      - series: testrun_configuration_window_runs{suite="shop", ref_kind="default", window="baseline", model="small"}
        values: 9x2
    alert_rule_test:
      - { alertname: TestrunPassRatioDrop, eval_time: 2m, exp_alerts: [] }

  - name: tests take twice as long
    interval: 1m
    input_series:
      - series: testrun_mean_test_duration_seconds{suite="shop", ref_kind="default", window="recent"}
        values: 20x2
      - series: testrun_mean_test_duration_seconds{suite="shop", ref_kind="default", window="baseline"}
        values: 10x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", window="last", outcome="passed"}
        values: 40x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
      - series: testrun_last_run_info{suite="shop", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunLatencyRegression
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: Tests take longer than before.
              description: 'A test of suite shop took 20s on average in the recent runs, up from 10s.'
              runbook_url: docs/alerts.md#testrunlatencyregression
              dashboard_url: http://localhost:3000/d/testrun-tests?var-suite=shop
              trace_id: a1
              trace_url: ''

  - name: tests take a little longer
    interval: 1m
    input_series:
      - series: testrun_mean_test_duration_seconds{suite="shop", ref_kind="default", window="recent"}
        values: 12x2
      - series: testrun_mean_test_duration_seconds{suite="shop", ref_kind="default", window="baseline"}
        values: 10x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", window="last", outcome="passed"}
        values: 40x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
    alert_rule_test:
      - { alertname: TestrunLatencyRegression, eval_time: 2m, exp_alerts: [] }

  - name: very quick tests take twice as long
    interval: 1m
    input_series:
      - series: testrun_mean_test_duration_seconds{suite="shop", ref_kind="default", window="recent"}
        values: 0.004x2
      - series: testrun_mean_test_duration_seconds{suite="shop", ref_kind="default", window="baseline"}
        values: 0.002x2
      - series: testrun_window_tests{suite="shop", ref_kind="default", window="last", outcome="passed"}
        values: 40x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
    alert_rule_test:
      - { alertname: TestrunLatencyRegression, eval_time: 2m, exp_alerts: [] }

  - name: tokens double
    interval: 1m
    input_series:
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="input", window="recent"}
        values: 39900x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="input", window="baseline"}
        values: 19900x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="output", window="recent"}
        values: 100x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="output", window="baseline"}
        values: 100x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
      - series: testrun_last_run_info{suite="shop", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunTokenSurge
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: Runs use more tokens than before.
              description: 'A recent run of suite shop used 40k tokens on average, up from 20k.'
              runbook_url: docs/alerts.md#testruntokensurge
              dashboard_url: http://localhost:3000/d/testrun-cache?var-suite=shop
              trace_id: a1
              trace_url: ''

  - name: tokens rise a little
    interval: 1m
    input_series:
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="input", window="recent"}
        values: 25000x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="input", window="baseline"}
        values: 20000x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="output", window="recent"}
        values: 100x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="output", window="baseline"}
        values: 100x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
    alert_rule_test:
      - { alertname: TestrunTokenSurge, eval_time: 2m, exp_alerts: [] }

  - name: a few tokens double
    interval: 1m
    input_series:
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="input", window="recent"}
        values: 500x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="input", window="baseline"}
        values: 100x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="output", window="recent"}
        values: 100x2
      - series: testrun_mean_run_tokens{suite="shop", ref_kind="default", token_type="output", window="baseline"}
        values: 100x2
      - series: testrun_window_runs{suite="shop", ref_kind="default", window="baseline"}
        values: 30x2
    alert_rule_test:
      - { alertname: TestrunTokenSurge, eval_time: 2m, exp_alerts: [] }

  - name: one model's score drops
    interval: 1m
    input_series:
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="recent"}
        values: 0.6x2
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="baseline"}
        values: 0.8x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="recent"}
        values: 90x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="baseline"}
        values: 900x2
      - series: testrun_configuration_info{suite="shop", ref_kind="default", model="small", configuration="unspecified", trace_id="small1", span_id="b1"}
        values: 1x2
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="recent"}
        values: 0.9x2
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="baseline"}
        values: 0.9x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="recent"}
        values: 90x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="baseline"}
        values: 900x2
      - series: testrun_configuration_info{suite="shop", ref_kind="default", model="large", configuration="unspecified", trace_id="large1", span_id="b1"}
        values: 1x2
      - series: testrun_trace_link_info{template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunScoreDrop
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              { configuration: unspecified, model: small, ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: "An evaluation's score has dropped."
              description: 'Suite shop with model small scored 60% in its recent runs, down from 80%.'
              runbook_url: docs/alerts.md#testrunscoredrop
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              trace_id: small1
              trace_url: http://jaeger/trace/small1?uiFind=b1

  - name: a weak model is as weak as ever
    interval: 1m
    input_series:
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="recent"}
        values: 0.5x2
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="baseline"}
        values: 0.5x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="recent"}
        values: 90x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="baseline"}
        values: 900x2
      - series: testrun_configuration_info{suite="shop", ref_kind="default", model="small", configuration="unspecified", trace_id="small1", span_id="b1"}
        values: 1x2
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="recent"}
        values: 0.9x2
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="baseline"}
        values: 0.9x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="recent"}
        values: 90x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="large", configuration="unspecified", window="baseline"}
        values: 900x2
      - series: testrun_configuration_info{suite="shop", ref_kind="default", model="large", configuration="unspecified", trace_id="large1", span_id="b1"}
        values: 1x2
    alert_rule_test:
      - { alertname: TestrunScoreDrop, eval_time: 2m, exp_alerts: [] }

  - name: too few cases to tell a drop from chance
    interval: 1m
    input_series:
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="recent"}
        values: 0.6x2
      - series: testrun_configuration_score_ratio{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="baseline"}
        values: 0.8x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="recent"}
        values: 15x2
      - series: testrun_configuration_judged_tests{suite="shop", ref_kind="default", model="small", configuration="unspecified", window="baseline"}
        values: 150x2
      - series: testrun_configuration_info{suite="shop", ref_kind="default", model="small", configuration="unspecified", trace_id="small1", span_id="b1"}
        values: 1x2
    alert_rule_test:
      - { alertname: TestrunScoreDrop, eval_time: 2m, exp_alerts: [] }
