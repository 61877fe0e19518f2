# Declines of the pass ratio, score, latency and tokens. Thresholds are in thresholds.rules.yml, and the runbook is docs/alerts.md.
# Reasons, figures and trace ids are looked up for the annotations, since as labels they would restart an alert with
# every run. `$own` is the alert's labels as a selector, so that your own labels need no change here.
# The exporter holds each decline against the level before it, until a recovery or `admin accept`.
groups:
  - name: testrun-declines
    rules:
      - record: testrun:pass_ratio:declined
        expr: |
          max without () (testrun_decline_size_ratio{decline="pass_ratio"}) >= scalar(testrun:threshold:pass_ratio_drop)
          and testrun_decline_z_score >= scalar(testrun:threshold:drop_z_score)

      - record: testrun:score:declined
        expr: |
          max without () (testrun_decline_size_ratio{decline="score"}) >= scalar(testrun:threshold:score_drop)
          and testrun_decline_z_score >= scalar(testrun:threshold:drop_z_score)

      # One drop gives one alert: the score's where it names a model or configuration, and otherwise the pass ratio's.
      - record: testrun:score:declined_by_name
        expr: |
          testrun:score:declined unless testrun:score:declined{model="unspecified", configuration="unspecified"}

      - alert: TestrunPassRatioDrop
        expr: |
          max without () (testrun:pass_ratio:declined)
          unless ignoring (decline, model, configuration) testrun:score:declined_by_name
        labels:
          severity: warning
        annotations:
          summary: Fewer tests pass than before.
          description: >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Suite {{ $labels.suite }}{{ with $labels.benchmark }} on benchmark {{ . }}{{ end }} passed
            {{ range query (printf `max(testrun_decline_level{%swindow="recent"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}
            of its tests in the recent runs, down from
            {{ range query (printf `max(testrun_decline_level{%swindow="baseline"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}.
            {{- range query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}
            It began with run {{ .Labels.first_run }} of {{ .Value | humanizeTimestamp | reReplaceAll `:[\d.]+ \+0000` "" }}{{ with .Labels.first_commit }}, at commit {{ . }}{{ end }}.
            {{- if .Labels.test }}
            The main {{ with .Labels.main_cause }}cause is "{{ . }}", as in{{ else }}failure is{{ end }} "{{ .Labels.test }}"{{ with .Labels.step }}, at step "{{ . }}"{{ end }}.
            {{- end }}{{ end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunpassratiodrop'
          dashboard_url: >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-overview?var-suite={{ $labels.suite | urlquery }}
          page_url: &suite_page >-
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            /suites/{{ $labels.suite | urlquery | reReplaceAll "[+]" "%20" }}
          trace_id: &decline_trace_id >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: &decline_trace_url >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunScoreDrop
        expr: |
          max without () (
            testrun:score:declined_by_name
            or (testrun:score:declined unless ignoring (decline, model, configuration) testrun:pass_ratio:declined)
          )
        labels:
          severity: warning
        annotations:
          summary: An evaluation's score has dropped.
          description: >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Suite {{ $labels.suite }}{{ with $labels.benchmark }} on benchmark {{ . }}{{ end }}
            {{- if ne $labels.model "unspecified" }} with model {{ $labels.model }}{{ end }}
            {{- if ne $labels.configuration "unspecified" }} in configuration {{ $labels.configuration }}{{ end }}
            scored {{ range query (printf `max(testrun_decline_level{%swindow="recent"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}
            in its recent runs, down from
            {{ range query (printf `max(testrun_decline_level{%swindow="baseline"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}.
            {{- range query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}
            It began with run {{ .Labels.first_run }} of {{ .Value | humanizeTimestamp | reReplaceAll `:[\d.]+ \+0000` "" }}{{ with .Labels.first_commit }}, at commit {{ . }}{{ end }}.
            {{- if .Labels.test }}
            The main {{ with .Labels.main_cause }}cause is "{{ . }}", as in{{ else }}failure is{{ end }} "{{ .Labels.test }}"{{ with .Labels.step }}, at step "{{ . }}"{{ end }}.
            {{- end }}{{ end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunscoredrop'
          dashboard_url: >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-agents?var-suite={{ $labels.suite | urlquery }}
          page_url: *suite_page
          trace_id: *decline_trace_id
          trace_url: *decline_trace_url

      - alert: TestrunLatencyRegression
        expr: |
          max without () (testrun_decline_size_ratio{decline="latency"}) >= scalar(testrun:threshold:latency_factor)
          and testrun_decline_added_per_run >= scalar(testrun:threshold:latency_seconds)
          and testrun_decline_baseline_runs >= scalar(testrun:threshold:baseline_runs)
        labels:
          severity: warning
        annotations:
          summary: Tests take longer than before.
          description: >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            A test of suite {{ $labels.suite }}{{ with $labels.benchmark }} on benchmark {{ . }}{{ end }} took
            {{ range query (printf `max(testrun_decline_level{%swindow="recent"})` $own) }}{{ .Value | humanizeDuration }}{{ end }}
            on average in the recent runs, up from
            {{ range query (printf `max(testrun_decline_level{%swindow="baseline"})` $own) }}{{ .Value | humanizeDuration }}{{ end }}.
            {{- range query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}
            It began with run {{ .Labels.first_run }} of {{ .Value | humanizeTimestamp | reReplaceAll `:[\d.]+ \+0000` "" }}{{ with .Labels.first_commit }}, at commit {{ . }}{{ end }}.
            {{- if .Labels.test }}
            The test that gained most is "{{ .Labels.test }}"{{ with .Labels.step }}, at step "{{ . }}"{{ end }}.
            {{- end }}{{ end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunlatencyregression'
          dashboard_url: >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-tests?var-suite={{ $labels.suite | urlquery }}
          page_url: *suite_page
          trace_id: *decline_trace_id
          trace_url: *decline_trace_url

      - alert: TestrunTokenSurge
        expr: |
          max without () (testrun_decline_size_ratio{decline="tokens"}) >= scalar(testrun:threshold:token_factor)
          and testrun_decline_added_per_run >= scalar(testrun:threshold:token_increase)
          and testrun_decline_baseline_runs >= scalar(testrun:threshold:baseline_runs)
        labels:
          severity: warning
        annotations:
          summary: Runs use more tokens than before.
          description: >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            A recent run of suite {{ $labels.suite }}{{ with $labels.benchmark }} on benchmark {{ . }}{{ end }} used
            {{ range query (printf `max(testrun_decline_level{%swindow="recent"})` $own) }}{{ .Value | humanize }}{{ end }}
            tokens on average, up from
            {{ range query (printf `max(testrun_decline_level{%swindow="baseline"})` $own) }}{{ .Value | humanize }}{{ end }}.
            {{- range query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}
            It began with run {{ .Labels.first_run }} of {{ .Value | humanizeTimestamp | reReplaceAll `:[\d.]+ \+0000` "" }}{{ with .Labels.first_commit }}, at commit {{ . }}{{ end }}.
            {{- if .Labels.test }}
            The test that gained most is "{{ .Labels.test }}"{{ with .Labels.step }}, at step "{{ . }}"{{ end }}.
            {{- end }}{{ end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testruntokensurge'
          dashboard_url: >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-cache?var-suite={{ $labels.suite | urlquery }}
          page_url: *suite_page
          trace_id: *decline_trace_id
          trace_url: *decline_trace_url
