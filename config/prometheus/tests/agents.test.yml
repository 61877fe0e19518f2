rule_files: [../thresholds.rules.yml, ../agents.rules.yml]

tests:
  - name: the newest run stopped early
    interval: 1m
    input_series:
      - series: testrun_last_run_stopped_early{suite="shop", ref_kind="default", reason="health_check"}
        values: 1x2
      - series: testrun_last_run_info{suite="shop", ref_kind="default", trace_id="a1", span_id="b1", outcome="passed"}
        values: 1x2
      - series: testrun_trace_link_info{template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
      - series: testrun_problem_start_timestamp_seconds{suite="shop", ref_kind="default", problem="stopped_early", first_run_time="2026-11-02 02:00 UTC", first_commit="c7", last_good_commit="c6"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunRunStoppedEarly
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: The newest run stopped before its last test.
              description: >-
                The newest run of suite shop stopped early (health_check). It is in no window and has no score.
                No run has finished since commit c7, in the run of 2026-11-02 02:00 UTC (last good: c6).
              runbook_url: docs/alerts.md#testrunrunstoppedearly
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              page_url: http://exporter/suites/shop
              trace_id: a1
              trace_url: http://jaeger/trace/a1?uiFind=b1

  - name: the newest run finished
    interval: 1m
    input_series:
      - series: testrun_last_run_stopped_early{suite="shop", ref_kind="default"}
        values: 0x2
    alert_rule_test:
      - { alertname: TestrunRunStoppedEarly, eval_time: 2m, exp_alerts: [] }

  - name: the judge is silent
    interval: 1m
    input_series:
      - series: testrun_judge_unanswered_ratio{suite="shop", ref_kind="default", test="Refund", test_key="k1", trace_id="a1", span_id="b1", first_run_time="2026-11-02 02:00 UTC", first_commit="bad1", last_good_commit="good1"}
        values: 0.5x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunJudgeNotAnswering
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: The judge has stopped answering.
              description: >-
                In suite shop, the judge gave no answer for 50% of the steps put to it, so nothing checked the agent's claims there. One such test is "Refund". It has been so since commit bad1, in the run of 2026-11-02 02:00 UTC (last good: good1).
              runbook_url: docs/alerts.md#testrunjudgenotanswering
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              page_url: http://exporter/tests/k1
              trace_id: a1
              trace_url: ''

  - name: a promoted case fails
    interval: 1m
    input_series:
      - series: testrun_promoted_test_failure_streak{suite="shop", ref_kind="default", test_id="refund", step="Pay", reason="wrong_answer", test="Refund", test_key="k1", trace_id="a1", span_id="b1", first_run_time="2026-11-02 02:00 UTC", first_commit="bad1", last_good_commit="good1"}
        values: 2x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunPromotedTestFailing
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop, test: Refund, test_id: refund }
            exp_annotations:
              summary: A case that was promoted into the regression suite fails again.
              description: >-
                In suite shop, the promoted case "Refund" has failed in its last 2 runs, at step "Pay" (wrong_answer), since commit bad1, in the run of 2026-11-02 02:00 UTC (last good: good1).
              runbook_url: docs/alerts.md#testrunpromotedtestfailing
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              page_url: http://exporter/tests/k1/history
              trace_id: a1
              trace_url: ''

  - name: site errors are up
    interval: 1m
    input_series:
      - series: testrun_risen_site_errors_per_test{suite="shop", ref_kind="default", event="server_error", window="last", test="Refund", test_key="k1", trace_id="a1", span_id="b1", first_run_time="2026-11-02 02:00 UTC", first_commit="bad1", last_good_commit="good1"}
        values: 0.8x2
      - series: testrun_risen_site_errors_per_test{suite="shop", ref_kind="default", event="server_error", window="baseline"}
        values: 0.05x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunSiteErrorsRising
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop, event: server_error }
            exp_annotations:
              summary: Tests pass, but the site reports more errors than before.
              description: >-
                In suite shop, a passing test now meets 0.8 server_error events, up from 0.05. One such test is "Refund". It has been so since commit bad1, in the run of 2026-11-02 02:00 UTC (last good: good1).
              runbook_url: docs/alerts.md#testrunsiteerrorsrising
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              page_url: http://exporter/tests/k1
              trace_id: a1
              trace_url: ''

  - name: the judge loses a few answers, and nothing else is wrong
    interval: 1m
    input_series:
      - series: testrun_judge_unanswered_ratio{suite="shop", ref_kind="default", test="Refund", test_key="k1", trace_id="a1", span_id="b1", first_run_time="2026-11-02 02:00 UTC", first_commit="bad1", last_good_commit="good1"}
        values: 0.45x2
    alert_rule_test:
      - { alertname: TestrunJudgeNotAnswering, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunPromotedTestFailing, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunSiteErrorsRising, eval_time: 2m, exp_alerts: [] }
