rule_files: [../thresholds.rules.yml, ../exporter.rules.yml]

tests:
  - name: an exporter under any job name goes down
    interval: 1m
    input_series:
      - series: up{job="ci", instance="a"}
        values: 1 0x20
      - series: testrun_build_info{job="ci", instance="a"}
        values: 1 stale
    alert_rule_test:
      - alertname: TestrunExporterDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: a, job: ci, severity: critical }
            exp_annotations:
              summary: The exporter cannot be scraped.
              description: Prometheus cannot reach a of job ci. No alert about its suites can fire.
              runbook_url: docs/alerts.md#testrunexporterdown
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: an exporter that was never up
    interval: 1m
    input_series:
      - series: up{job="testrun", instance="a"}
        values: 0x20
    alert_rule_test:
      - alertname: TestrunExporterDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: a, job: testrun, severity: critical }
            exp_annotations:
              summary: The exporter cannot be scraped.
              description: Prometheus cannot reach a of job testrun. No alert about its suites can fire.
              runbook_url: docs/alerts.md#testrunexporterdown
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: a job loses all its targets
    interval: 1m
    input_series:
      - series: up{job="ci", instance="a"}
        values: 1 stale
      - series: testrun_build_info{job="ci", instance="a"}
        values: 1 stale
    alert_rule_test:
      - alertname: TestrunExporterDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: ci, severity: critical }
            exp_annotations:
              summary: The exporter cannot be scraped.
              description: >-
                Prometheus cannot reach any target of job ci. No alert about its suites can fire.
              runbook_url: docs/alerts.md#testrunexporterdown
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: a short restart, and another program that is down
    interval: 1m
    input_series:
      - series: up{job="ci", instance="a"}
        values: 1x17 0 0 0
      - series: testrun_build_info{job="ci", instance="a"}
        values: 1x17 stale
      - series: up{job="node", instance="b"}
        values: 0x20
    alert_rule_test:
      - { alertname: TestrunExporterDown, eval_time: 20m, exp_alerts: [] }

  - name: all is well
    interval: 1m
    input_series:
      - series: testrun_state_writable{job="ci", instance="a"}
        values: 1x20
      - series: testrun_watched_folder_up{job="ci", instance="a", folder="/results"}
        values: 1x20
      - series: testrun_unreadable_files{job="ci", instance="a", reason="empty"}
        values: 0x20
      - series: testrun_spans_pending{job="ci", instance="a", destination="tempo"}
        values: 40x20
      - series: testrun_destination_up{job="ci", instance="a", destination="tempo"}
        values: 1x20
      - series: testrun_spans_dropped_total{job="ci", instance="a", destination="tempo", reason="rejected"}
        values: 0x20
    alert_rule_test:
      - { alertname: TestrunStateNotWritable, eval_time: 20m, exp_alerts: [] }
      - { alertname: TestrunWatchedFolderMissing, eval_time: 20m, exp_alerts: [] }
      - { alertname: TestrunUnreadableFiles, eval_time: 20m, exp_alerts: [] }
      - { alertname: TestrunSpansBackingUp, eval_time: 20m, exp_alerts: [] }
      - { alertname: TestrunSpansDropped, eval_time: 20m, exp_alerts: [] }
      - { alertname: TestrunSeriesCapReached, eval_time: 20m, exp_alerts: [] }
      - { alertname: TestrunThresholdsMissing, eval_time: 20m, exp_alerts: [] }

  - name: one disk is nearly full, one will be in two days, and one is large and steady
    interval: 5m
    input_series:
      - series: testrun_state_disk_free_bytes{instance="low"}
        values: 104857600x100
      - series: testrun_state_disk_free_bytes{instance="falling"}
        values: 6442450944-10485760x100
      - series: testrun_state_disk_free_bytes{instance="steady"}
        values: 6442450944-1000x100
    alert_rule_test:
      - { alertname: TestrunStateDiskFilling, eval_time: 10m, exp_alerts: [] }
      - alertname: TestrunStateDiskFilling
        eval_time: 8h
        exp_alerts:
          - exp_labels: { instance: low, severity: warning }
            exp_annotations:
              summary: The state's disk is filling up.
              description: low has 100MiB left for its state. Free some room, or set history_retention.
              runbook_url: docs/alerts.md#testrunstatediskfilling
              dashboard_url: http://localhost:3000/d/testrun-exporter
          - exp_labels: { instance: falling, severity: warning }
            exp_annotations:
              summary: The state's disk is filling up.
              runbook_url: docs/alerts.md#testrunstatediskfilling
              dashboard_url: http://localhost:3000/d/testrun-exporter
              description: falling has 5.062GiB left for its state. Free some room, or set history_retention.

  - name: the disk is full and a folder is gone
    interval: 1m
    input_series:
      - series: testrun_state_writable{job="ci", instance="a"}
        values: 0x20
      - series: testrun_watched_folder_up{job="ci", instance="a", folder="/results"}
        values: 0x20
    alert_rule_test:
      - alertname: TestrunStateNotWritable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: a, job: ci, severity: critical }
            exp_annotations:
              summary: The exporter cannot store results.
              description: 'a cannot write to its state folder, so new results are not counted.'
              runbook_url: docs/alerts.md#testrunstatenotwritable
              dashboard_url: http://localhost:3000/d/testrun-exporter
      - alertname: TestrunWatchedFolderMissing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { folder: /results, instance: a, job: ci, severity: warning }
            exp_annotations:
              summary: A watched folder cannot be read.
              description: a cannot list /results.
              runbook_url: docs/alerts.md#testrunwatchedfoldermissing
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: files stay unreadable
    interval: 1m
    input_series:
      - series: testrun_unreadable_files{job="ci", instance="a", reason="empty"}
        values: 0x20
      - series: testrun_unreadable_files{job="ci", instance="a", reason="malformed"}
        values: 2x20
      - series: testrun_unreadable_files{job="ci", instance="a", reason="truncated"}
        values: 1x20
    alert_rule_test:
      - alertname: TestrunUnreadableFiles
        eval_time: 20m
        exp_alerts:
          - exp_labels: { instance: a, job: ci, severity: warning }
            exp_annotations:
              summary: Result files cannot be read.
              description: 'Files that a cannot read: 2 malformed, 1 truncated.'
              runbook_url: docs/alerts.md#testrununreadablefiles
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: a destination is down
    interval: 1m
    input_series:
      - series: testrun_spans_pending{job="ci", instance="a", destination="tempo"}
        values: 40x20
      - series: testrun_destination_up{job="ci", instance="a", destination="tempo"}
        values: 0x20
    alert_rule_test:
      - alertname: TestrunSpansBackingUp
        eval_time: 20m
        exp_alerts:
          - exp_labels: { destination: tempo, instance: a, job: ci, severity: warning }
            exp_annotations:
              summary: Spans are not reaching their destination.
              description: a has 40 spans waiting for tempo.
              runbook_url: docs/alerts.md#testrunspansbackingup
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: a destination cannot keep up
    interval: 1m
    input_series:
      - series: testrun_spans_pending{job="ci", instance="a", destination="tempo"}
        values: 90000x20
      - series: testrun_destination_up{job="ci", instance="a", destination="tempo"}
        values: 1x20
    alert_rule_test:
      - alertname: TestrunSpansBackingUp
        eval_time: 20m
        exp_alerts:
          - exp_labels: { destination: tempo, instance: a, job: ci, severity: warning }
            exp_annotations:
              summary: Spans are not reaching their destination.
              description: a has 90k spans waiting for tempo.
              runbook_url: docs/alerts.md#testrunspansbackingup
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: spans were rejected before the first scrape
    interval: 1m
    input_series:
      - series: testrun_spans_dropped_total{job="ci", instance="a", destination="tempo", reason="rejected"}
        values: 7x20
    alert_rule_test:
      - alertname: TestrunSpansDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: { destination: tempo, instance: a, job: ci, severity: warning }
            exp_annotations:
              summary: Spans were rejected or dropped.
              description: >-
                In the last hour, 7 spans of a were lost to tempo. All such spans so far: 7 rejected.
              runbook_url: docs/alerts.md#testrunspansdropped
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: spans were rejected over an hour ago
    interval: 1m
    input_series:
      - series: testrun_spans_dropped_total{job="ci", instance="a", destination="tempo", reason="rejected"}
        values: 0 7x70
    alert_rule_test:
      - { alertname: TestrunSpansDropped, eval_time: 70m, exp_alerts: [] }

  - name: a label reaches its cap
    interval: 1m
    input_series:
      - series: testrun_label_values_folded_total{suite="shop", ref_kind="default", label="action"}
        values: 3x2
    alert_rule_test:
      - alertname: TestrunSeriesCapReached
        eval_time: 2m
        exp_alerts:
          - exp_labels: { label: action, ref_kind: default, severity: warning, suite: shop }
            exp_annotations:
              summary: A label has reached its cap.
              description: >-
                In the last day, further values of the label action in suite shop were counted under
                __other__.
              runbook_url: docs/alerts.md#testrunseriescapreached
              dashboard_url: http://localhost:3000/d/testrun-exporter

  - name: a label last overflowed over a day ago
    interval: 1m
    input_series:
      - series: testrun_label_values_folded_total{suite="shop", ref_kind="default", label="action"}
        values: 3x1500
    alert_rule_test:
      - { alertname: TestrunSeriesCapReached, eval_time: 1500m, exp_alerts: [] }
