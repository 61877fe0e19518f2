# Declines of the pass ratio, score, latency and tokens. Thresholds are in thresholds.rules.yml, and the runbook is docs/alerts.md.
# Reasons, figures and trace ids are looked up for the annotations, since as labels they would restart an alert with
# every run. `$own` is the alert's labels as a selector, so that your own labels need no change here.
groups:
  - name: testrun-declines
    rules:
      - record: testrun:window_tests:judged
        expr: |
          sum without (outcome) (testrun_window_tests{ref_kind="default", outcome!~"skipped|blocked", window=~"recent|baseline"})

      - record: testrun:pass_ratio:drop
        expr: |
          round(
            testrun_pass_ratio{ref_kind="default", format!="halos", window="baseline"}
            - ignoring (window) testrun_pass_ratio{ref_kind="default", window="recent"},
            0.000001
          )

      - record: testrun:pass_ratio:pooled
        expr: |
          sum without (window, outcome) (testrun_window_tests{ref_kind="default", outcome="passed", window=~"recent|baseline"})
          / sum without (window) (testrun:window_tests:judged)

      - record: testrun:pass_ratio:drop_z_score
        expr: |
          testrun:pass_ratio:drop / sqrt(
            testrun:pass_ratio:pooled * (1 - testrun:pass_ratio:pooled)
            * sum without (window) (1 / testrun:window_tests:judged)
          )

      # Where configurations take turns, suite-wide figures swing with whichever ran last. Those that were all in
      # one run do not take turns.
      - record: testrun:configurations:take_turns
        expr: |
          count without (model, configuration, window) (testrun_configuration_window_runs{ref_kind="default", window="baseline"}) > 1
          unless count without (trace_id) (group without (model, configuration, span_id) (testrun_configuration_info)) == 1

      - alert: TestrunPassRatioDrop
        expr: |
          max without () (testrun:pass_ratio:drop) >= scalar(testrun:threshold:pass_ratio_drop)
          and testrun:pass_ratio:drop_z_score >= scalar(testrun:threshold:drop_z_score)
          unless testrun:configurations:take_turns
        labels:
          severity: warning
        annotations:
          summary: Fewer tests pass than before.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Suite {{ $labels.suite }} passed
            {{ range query (printf `max(testrun_pass_ratio{%swindow="recent"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}
            of its tests in the recent runs, down from
            {{ range query (printf `max(testrun_pass_ratio{%swindow="baseline"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}.
            {{- range query (printf `topk(1, testrun_recent_failure_timestamp_seconds{%s})` $own) }}
            The latest failure is "{{ .Labels.test }}"{{ with .Labels.step }}, at step "{{ . }}"{{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunpassratiodrop'
          dashboard_url: &overview_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-overview?var-suite={{ $labels.suite | urlquery }}
          trace_id: &failure_trace_id >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_recent_failure_timestamp_seconds{%[1]s}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: &failure_trace_url >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_recent_failure_timestamp_seconds{%[1]s}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunLatencyRegression
        expr: |
          testrun_mean_test_duration_seconds{ref_kind="default", window="recent"}
            / ignoring (window) testrun_mean_test_duration_seconds{ref_kind="default", window="baseline"}
            >= scalar(testrun:threshold:latency_factor)
          and (
            testrun_mean_test_duration_seconds{ref_kind="default", window="recent"}
            - ignoring (window) testrun_mean_test_duration_seconds{ref_kind="default", window="baseline"}
          ) * sum without (window, outcome) (testrun_window_tests{ref_kind="default", outcome!="skipped", window="last"})
            >= scalar(testrun:threshold:latency_seconds)
          and testrun:window_runs:enough_baseline
          unless testrun:configurations:take_turns
        labels:
          severity: warning
        annotations:
          summary: Tests take longer than before.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            A test of suite {{ $labels.suite }} took
            {{ range query (printf `max(testrun_mean_test_duration_seconds{%swindow="recent"})` $own) }}{{ .Value | humanizeDuration }}{{ end }}
            on average in the recent runs, up from
            {{ range query (printf `max(testrun_mean_test_duration_seconds{%swindow="baseline"})` $own) }}{{ .Value | humanizeDuration }}{{ end }}.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunlatencyregression'
          dashboard_url: &tests_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-tests?var-suite={{ $labels.suite | urlquery }}
          trace_id: &run_trace_id >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: &run_trace_url >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunTokenSurge
        expr: |
          sum without (window, token_type) (testrun_mean_run_tokens{ref_kind="default", window="recent"})
            >= sum without (window, token_type) (testrun_mean_run_tokens{ref_kind="default", window="baseline"})
            * scalar(testrun:threshold:token_factor)
          and sum without (window, token_type) (testrun_mean_run_tokens{ref_kind="default", window="recent"})
            - sum without (window, token_type) (testrun_mean_run_tokens{ref_kind="default", window="baseline"})
            >= scalar(testrun:threshold:token_increase)
          and testrun:window_runs:enough_baseline
          unless testrun:configurations:take_turns
        labels:
          severity: warning
        annotations:
          summary: Runs use more tokens than before.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            A recent run of suite {{ $labels.suite }} used {{ $value | humanize }} tokens on average, up from
            {{ range query (printf `sum(testrun_mean_run_tokens{%swindow="baseline"})` $own) }}{{ .Value | humanize }}{{ end }}.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testruntokensurge'
          dashboard_url: &cache_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-cache?var-suite={{ $labels.suite | urlquery }}
          trace_id: *run_trace_id
          trace_url: *run_trace_url

      - record: testrun:configuration_score_ratio:drop
        expr: |
          round(
            testrun_configuration_score_ratio{ref_kind="default", window="baseline"}
            - ignoring (window) testrun_configuration_score_ratio{ref_kind="default", window="recent"},
            0.000001
          )

      - record: testrun:configuration_score_ratio:pooled
        expr: |
          sum without (window) (testrun_configuration_score_ratio * testrun_configuration_judged_tests{ref_kind="default", window=~"recent|baseline"})
          / sum without (window) (testrun_configuration_judged_tests{ref_kind="default", window=~"recent|baseline"})

      - record: testrun:configuration_score_ratio:drop_z_score
        expr: |
          testrun:configuration_score_ratio:drop / sqrt(
            testrun:configuration_score_ratio:pooled * (1 - testrun:configuration_score_ratio:pooled)
            * sum without (window) (1 / testrun_configuration_judged_tests{ref_kind="default", window=~"recent|baseline"})
          )

      - alert: TestrunScoreDrop
        expr: |
          max without () (testrun:configuration_score_ratio:drop) >= scalar(testrun:threshold:score_drop)
          and testrun:configuration_score_ratio:drop_z_score >= scalar(testrun:threshold:drop_z_score)
        labels:
          severity: warning
        annotations:
          summary: An evaluation's score has dropped.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Suite {{ $labels.suite }}
            {{- if ne $labels.model "unspecified" }} with model {{ $labels.model }}{{ end }}
            {{- if ne $labels.configuration "unspecified" }} in configuration {{ $labels.configuration }}{{ end }}
            scored {{ range query (printf `max(testrun_configuration_score_ratio{%swindow="recent"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}
            in its recent runs, down from
            {{ range query (printf `max(testrun_configuration_score_ratio{%swindow="baseline"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunscoredrop'
          dashboard_url: &agents_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-agents?var-suite={{ $labels.suite | urlquery }}
          trace_id: &configuration_trace_id >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_configuration_info{%s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: &configuration_trace_url >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_configuration_info{%s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}
