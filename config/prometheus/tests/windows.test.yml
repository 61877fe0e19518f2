rule_files: [../windows.rules.yml]

tests:
  - name: 100 tests, of which 90 passed before and 70 pass now
    interval: 1m
    input_series:
      - { series: 'testrun_pass_ratio{suite="shop", ref_kind="default", window="baseline"}', values: 0.9x5 }
      - { series: 'testrun_pass_ratio{suite="shop", ref_kind="default", window="recent"}', values: 0.7x5 }
      - series: 'testrun_window_tests{suite="shop", ref_kind="default", window="baseline", outcome="passed"}'
        values: 90x5
      - series: 'testrun_window_tests{suite="shop", ref_kind="default", window="baseline", outcome="failed"}'
        values: 10x5
      - series: 'testrun_window_tests{suite="shop", ref_kind="default", window="recent", outcome="passed"}'
        values: 70x5
      - series: 'testrun_window_tests{suite="shop", ref_kind="default", window="recent", outcome="failed"}'
        values: 30x5
    promql_expr_test:
      - expr: round(testrun:pass_ratio:drop_z_score, 0.5)
        eval_time: 5m
        exp_samples:
          - { labels: '{suite="shop", ref_kind="default"}', value: 3.5 }
