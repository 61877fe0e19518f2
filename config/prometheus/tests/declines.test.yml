rule_files: [../thresholds.rules.yml, ../declines.rules.yml]

tests:
  - name: the pass ratio drops, and with it the score of tests that name no model
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio"}
        values: 0.2x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio"}
        values: 6x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio", window="baseline"}
        values: 0.95x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio", window="recent"}
        values: 0.75x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio", first_run="r7", first_commit="c7", main_cause="HTTP 500", test="Checkout", step="Pay", trace_id="a1", span_id="b1"}
        values: 86400x2
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 0.2x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 6x2
      - series: testrun_trace_link_info{instance="ci:9464", template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunPassRatioDrop
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                decline: 'pass_ratio',
                instance: 'ci:9464',
                ref_kind: 'default',
                severity: 'warning',
                suite: 'shop',
              }
            exp_annotations:
              summary: Fewer tests pass than before.
              description: >-
                Suite shop passed 75% of its tests in the recent runs, down from 95%. It began with run r7
                of 1970-01-02 00:00 UTC, at commit c7. The main cause is "HTTP 500", as in
                "Checkout", at step "Pay".
              runbook_url: docs/alerts.md#testrunpassratiodrop
              dashboard_url: http://localhost:3000/d/testrun-overview?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a1
              trace_url: http://jaeger/trace/a1?uiFind=b1
      - { alertname: TestrunScoreDrop, eval_time: 2m, exp_alerts: [] }

  - name: one model's score drops, and with it the pass ratio
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="score", benchmark="hard", model="small", configuration="unspecified"}
        values: 0.2x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="score", benchmark="hard", model="small", configuration="unspecified"}
        values: 4x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="score", benchmark="hard", model="small", configuration="unspecified", window="baseline"}
        values: 0.8x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="score", benchmark="hard", model="small", configuration="unspecified", window="recent"}
        values: 0.6x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", decline="score", benchmark="hard", model="small", configuration="unspecified", first_run="r7", test="Refund", trace_id="a1", span_id="b1"}
        values: 86400x2
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="score", benchmark="hard", model="large", configuration="unspecified"}
        values: 0.02x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="score", benchmark="hard", model="large", configuration="unspecified"}
        values: 1x2
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio", benchmark="hard"}
        values: 0.11x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio", benchmark="hard"}
        values: 4x2
      - series: testrun_trace_link_info{instance="ci:9464", template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunScoreDrop
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                benchmark: 'hard',
                configuration: 'unspecified',
                decline: 'score',
                instance: 'ci:9464',
                model: 'small',
                ref_kind: 'default',
                severity: 'warning',
                suite: 'shop',
              }
            exp_annotations:
              summary: An evaluation's score has dropped.
              description: >-
                Suite shop on benchmark hard with model small scored 60% in its recent runs, down from 80%.
                It began with run r7 of 1970-01-02 00:00 UTC. The main failure is "Refund".
              runbook_url: docs/alerts.md#testrunscoredrop
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a1
              trace_url: http://jaeger/trace/a1?uiFind=b1
      - { alertname: TestrunPassRatioDrop, eval_time: 2m, exp_alerts: [] }

  - name: only the score of tests that name no model drops
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 0.1x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 3x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified", window="baseline"}
        values: 0.9x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified", window="recent"}
        values: 0.8x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified", first_run="r7", trace_id="a1", span_id="b1"}
        values: 86400x2
    alert_rule_test:
      - alertname: TestrunScoreDrop
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                configuration: 'unspecified',
                decline: 'score',
                instance: 'ci:9464',
                model: 'unspecified',
                ref_kind: 'default',
                severity: 'warning',
                suite: 'shop',
              }
            exp_annotations:
              summary: An evaluation's score has dropped.
              description: >-
                Suite shop scored 80% in its recent runs, down from 90%. It began with run r7 of 1970-01-02
                00:00 UTC.
              runbook_url: docs/alerts.md#testrunscoredrop
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a1
              trace_url: ''

  - name: drops that are too small, or could be chance
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio"}
        values: 0.09x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="pass_ratio"}
        values: 8x2
      - series: testrun_decline_size_ratio{suite="small", ref_kind="default", instance="ci:9464", decline="pass_ratio"}
        values: 0.2x2
      - series: testrun_decline_z_score{suite="small", ref_kind="default", instance="ci:9464", decline="pass_ratio"}
        values: 2.9x2
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 0.09x2
      - series: testrun_decline_z_score{suite="shop", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 8x2
      - series: testrun_decline_size_ratio{suite="small", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 0.2x2
      - series: testrun_decline_z_score{suite="small", ref_kind="default", instance="ci:9464", decline="score", model="unspecified", configuration="unspecified"}
        values: 2.9x2
    alert_rule_test:
      - { alertname: TestrunPassRatioDrop, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunScoreDrop, eval_time: 2m, exp_alerts: [] }

  - name: tests take twice as long
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 2x2
      - series: testrun_decline_added_per_run{suite="shop", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 400x2
      - series: testrun_decline_baseline_runs{suite="shop", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 30x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="latency", window="baseline"}
        values: 10x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="latency", window="recent"}
        values: 20x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", decline="latency", first_run="r7", test="Checkout", step="Pay", trace_id="a1", span_id="b1"}
        values: 86400x2
      - series: testrun_trace_link_info{instance="ci:9464", template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunLatencyRegression
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                decline: 'latency',
                instance: 'ci:9464',
                ref_kind: 'default',
                severity: 'warning',
                suite: 'shop',
              }
            exp_annotations:
              summary: Tests take longer than before.
              description: >-
                A test of suite shop took 20s on average in the recent runs, up from 10s. It began with run
                r7 of 1970-01-02 00:00 UTC. The test that gained most is "Checkout", at step "Pay".
              runbook_url: docs/alerts.md#testrunlatencyregression
              dashboard_url: http://localhost:3000/d/testrun-tests?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a1
              trace_url: http://jaeger/trace/a1?uiFind=b1

  - name: tests take a little longer, are very quick, or are new
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 1.2x2
      - series: testrun_decline_added_per_run{suite="shop", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 80x2
      - series: testrun_decline_baseline_runs{suite="shop", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 30x2
      - series: testrun_decline_size_ratio{suite="quick", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 2x2
      - series: testrun_decline_added_per_run{suite="quick", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 0.08x2
      - series: testrun_decline_baseline_runs{suite="quick", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 30x2
      - series: testrun_decline_size_ratio{suite="new", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 2x2
      - series: testrun_decline_added_per_run{suite="new", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 400x2
      - series: testrun_decline_baseline_runs{suite="new", ref_kind="default", instance="ci:9464", decline="latency"}
        values: 4x2
    alert_rule_test:
      - { alertname: TestrunLatencyRegression, eval_time: 2m, exp_alerts: [] }

  - name: tokens double
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 2x2
      - series: testrun_decline_added_per_run{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 20000x2
      - series: testrun_decline_baseline_runs{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 30x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens", window="baseline"}
        values: 20000x2
      - series: testrun_decline_level{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens", window="recent"}
        values: 40000x2
      - series: testrun_decline_start_timestamp_seconds{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens", first_run="r7", test="Checkout", trace_id="a1", span_id="b1"}
        values: 86400x2
      - series: testrun_trace_link_info{instance="ci:9464", template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunTokenSurge
        eval_time: 2m
        exp_alerts:
          - exp_labels:
              {
                decline: 'tokens',
                instance: 'ci:9464',
                ref_kind: 'default',
                severity: 'warning',
                suite: 'shop',
              }
            exp_annotations:
              summary: Runs use more tokens than before.
              description: >-
                A recent run of suite shop used 40k tokens on average, up from 20k. It began with run r7 of
                1970-01-02 00:00 UTC. The test that gained most is "Checkout".
              runbook_url: docs/alerts.md#testruntokensurge
              dashboard_url: http://localhost:3000/d/testrun-cache?var-suite=shop
              page_url: http://ci:9464/suites/shop
              trace_id: a1
              trace_url: http://jaeger/trace/a1?uiFind=b1

  - name: tokens rise a little, are few, or are new
    interval: 1m
    input_series:
      - series: testrun_decline_size_ratio{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 1.25x2
      - series: testrun_decline_added_per_run{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 5000x2
      - series: testrun_decline_baseline_runs{suite="shop", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 30x2
      - series: testrun_decline_size_ratio{suite="few", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 3x2
      - series: testrun_decline_added_per_run{suite="few", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 400x2
      - series: testrun_decline_baseline_runs{suite="few", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 30x2
      - series: testrun_decline_size_ratio{suite="new", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 2x2
      - series: testrun_decline_added_per_run{suite="new", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 20000x2
      - series: testrun_decline_baseline_runs{suite="new", ref_kind="default", instance="ci:9464", decline="tokens"}
        values: 4x2
    alert_rule_test:
      - { alertname: TestrunTokenSurge, eval_time: 2m, exp_alerts: [] }
