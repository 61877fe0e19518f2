# The exporter's own health. Thresholds are in thresholds.rules.yml, and the runbook is docs/alerts.md.
groups:
  - name: testrun-exporter
    rules:
      # A target is ours if its job is named so, or if it once served our metrics. The last line is a job that
      # has lost all its targets.
      - alert: TestrunExporterDown
        expr: |
          up{job=~".*testrun.*"} == 0
          or (up == 0 and on (job, instance) last_over_time(testrun_build_info[7d]))
          or (group by (job) (last_over_time(testrun_build_info[1d])) unless on (job) up)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The exporter cannot be scraped.
          description: >-
            Prometheus cannot reach {{ with $labels.instance }}{{ . }}{{ else }}any target{{ end }} of job {{ $labels.job }}.
            No alert about its suites can fire.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunexporterdown'
          dashboard_url: &exporter_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-exporter

      - alert: TestrunStateNotWritable
        expr: |
          testrun_state_writable == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The exporter cannot store results.
          description: >-
            {{ $labels.instance }} cannot write to its state folder, so new results are not counted.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunstatenotwritable'
          dashboard_url: *exporter_dashboard

      # `admin redact` and an upgrade each need room for a second copy of the state.
      - alert: TestrunStateDiskFilling
        expr: |
          testrun_state_disk_free_bytes < scalar(testrun:threshold:disk_free_bytes)
          or testrun_state_disk_free_bytes < testrun_state_size_bytes
          or (
            testrun_state_disk_free_bytes
            and predict_linear(testrun_state_disk_free_bytes[1d], 4 * 86400) < 0
            and testrun_state_disk_free_bytes offset 6h
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The state's disk is filling up.
          description: >-
            {{ $labels.instance }} has {{ $value | humanize1024 }}B left for its state. Free some room, or set history_retention.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunstatediskfilling'
          dashboard_url: *exporter_dashboard

      - alert: TestrunWatchedFolderMissing
        expr: |
          testrun_watched_folder_up == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A watched folder cannot be read.
          description: >-
            {{ $labels.instance }} cannot list {{ $labels.folder }}.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunwatchedfoldermissing'
          dashboard_url: *exporter_dashboard

      - alert: TestrunUnreadableFiles
        expr: |
          sum without (reason) (testrun_unreadable_files) > scalar(testrun:threshold:unreadable_files)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Result files cannot be read.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Files that {{ $labels.instance }} cannot read:
            {{- range $index, $sample := query (printf `testrun_unreadable_files{%s} > 0` $own) | sortByLabel "reason" }}{{ if $index }},{{ end }}
            {{ .Value }} {{ .Labels.reason }}
            {{- end }}.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrununreadablefiles'
          dashboard_url: *exporter_dashboard

      - alert: TestrunSpansBackingUp
        expr: |
          testrun_spans_pending > scalar(testrun:threshold:spans_pending)
          or (testrun_spans_pending > 0 and testrun_destination_up == 0)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Spans are not reaching their destination.
          description: >-
            {{ $labels.instance }} has {{ $value | humanize }} spans waiting for {{ $labels.destination }}.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunspansbackingup'
          dashboard_url: *exporter_dashboard

      # Not increase(), which misses whatever a counter had reached when it was first scraped.
      - alert: TestrunSpansDropped
        expr: |
          sum without (reason) (
            testrun_spans_dropped_total
            - (last_over_time(testrun_spans_dropped_total[7d] offset 1h) or testrun_spans_dropped_total * 0)
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: Spans were rejected or dropped.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In the last hour, {{ $value | humanize }} spans of {{ $labels.instance }} were lost to
            {{ $labels.destination }}. All such spans so far:
            {{- range $index, $sample := query (printf `testrun_spans_dropped_total{%s} > 0` $own) | sortByLabel "reason" }}{{ if $index }},{{ end }}
            {{ .Value }} {{ .Labels.reason }}
            {{- end }}.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunspansdropped'
          dashboard_url: *exporter_dashboard

      - alert: TestrunSeriesCapReached
        expr: |
          testrun_label_values_folded_total
          - (last_over_time(testrun_label_values_folded_total[7d] offset 1d) or testrun_label_values_folded_total * 0)
          > 0
        labels:
          severity: warning
        annotations:
          summary: A label has reached its cap.
          description: >-
            In the last day, further values of the label {{ $labels.label }} in suite {{ $labels.suite }} were counted
            under __other__.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunseriescapreached'
          dashboard_url: *exporter_dashboard

      - alert: TestrunThresholdsMissing
        expr: |
          absent(testrun:base_url:info)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The alerts' thresholds are not loaded.
          description: >-
            Prometheus has not loaded thresholds.rules.yml, without which most of these alerts can never fire.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunthresholdsmissing'
          dashboard_url: *exporter_dashboard
