# Evaluations of agents. Thresholds are in thresholds.rules.yml, and the runbook is docs/alerts.md.
# Reasons, figures and trace ids are looked up for the annotations, since as labels they would restart an alert with
# every run. `$own` is the alert's labels as a selector, so that your own labels need no change here.
groups:
  - name: testrun-agents
    rules:
      - alert: TestrunRunStoppedEarly
        expr: |
          max without (reason) (testrun_last_run_stopped_early{ref_kind="default"}) == 1
        labels:
          severity: warning
        annotations:
          summary: The newest run stopped before its last test.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            The newest run of suite {{ $labels.suite }} stopped early
            {{- range query (printf `topk(1, testrun_last_run_stopped_early{%s})` $own) }} ({{ .Labels.reason }}){{ end }}.
            Its figures leave out the tests that it did not reach.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunrunstoppedearly'
          dashboard_url: &agents_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-agents?var-suite={{ $labels.suite | urlquery }}
          trace_id: &run_trace_id >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: &run_trace_url >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}
