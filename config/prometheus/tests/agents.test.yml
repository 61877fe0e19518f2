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
    alert_rule_test:
      - alertname: TestrunRunStoppedEarly
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: The newest run stopped before its last test.
              description: >-
                The newest run of suite shop stopped early (health_check). Its figures leave out the tests
                that it did not reach.
              runbook_url: docs/alerts.md#testrunrunstoppedearly
              dashboard_url: http://localhost:3000/d/testrun-agents?var-suite=shop
              trace_id: a1
              trace_url: http://jaeger/trace/a1?uiFind=b1

  - name: the newest run finished
    interval: 1m
    input_series:
      - series: testrun_last_run_stopped_early{suite="shop", ref_kind="default"}
        values: 0x2
    alert_rule_test:
      - { alertname: TestrunRunStoppedEarly, eval_time: 2m, exp_alerts: [] }
