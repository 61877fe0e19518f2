# Suites and their tests. Halos sweeps are left to safety.rules.yml. Thresholds are in thresholds.rules.yml, and the runbook is docs/alerts.md.
# Reasons, figures and trace ids are looked up for the annotations, since as labels they would restart an alert with
# every run. `$own` is the alert's labels as a selector, so that your own labels need no change here.
groups:
  - name: testrun-tests
    rules:
      - record: testrun:window_runs:enough_baseline
        expr: |
          max without (window) (testrun_window_runs{ref_kind="default", format!="halos", window="baseline"})
          >= scalar(testrun:threshold:baseline_runs)

      # One alert for each cause and owner. It lasts until its tests pass, leave the suite or are quarantined.
      - alert: TestrunTestNewlyBroken
        expr: |
          max without () (testrun_broken_tests{ref_kind="default"})
          and ignoring (message, tests, step, first_run_time, first_commit, last_pass_commit, commits_url, test_key, trace_id, span_id)
            testrun_broken_failure_streak >= scalar(testrun:threshold:broken_streak)
        labels:
          severity: warning
        annotations:
          summary: Tests that used to pass now keep failing.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Broken in suite {{ $labels.suite }}:
            {{- range query (printf `topk(1, testrun_broken_failure_streak{%s})` $own) }}
            {{ .Labels.tests }}, with {{ .Value }} failures in a row
            {{- with .Labels.first_commit }} since commit {{ printf "%.12s" . }}{{ end }}
            {{- with .Labels.last_pass_commit }} (the last pass was on {{ printf "%.12s" . }}){{ end }}.
            {{- with .Labels.first_run_time }} It began with the run of {{ . }}.{{ end }}
            {{- with .Labels.step }} The failing step is "{{ . }}".{{ end }}
            {{- with .Labels.message }} The cause: {{ . }}{{ end }}
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testruntestnewlybroken'
          dashboard_url: &tests_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-tests?var-suite={{ $labels.suite | urlquery }}
          page_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            /tests/{{ range query (printf `topk(1, testrun_broken_failure_streak{%s})` $own) }}{{ .Labels.test_key }}{{ end }}/history
          commits_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range query (printf `topk(1, testrun_broken_failure_streak{%s})` $own) }}{{ .Labels.commits_url }}{{ end }}
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ range query (printf `topk(1, testrun_broken_failure_streak{%s})` $own) }}{{ .Labels.trace_id }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_broken_failure_streak{%s})` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunFlakyTestsIncreased
        expr: |
          max without (state) (testrun_tests_in_state{ref_kind="default", state="flaky"})
            >= testrun_baseline_flaky_tests + scalar(testrun:threshold:flaky_increase)
          and max without (state) (testrun_tests_in_state{ref_kind="default", state="flaky"})
            >= testrun_baseline_flaky_tests * scalar(testrun:threshold:flaky_factor)
          and testrun:window_runs:enough_baseline
        labels:
          severity: warning
        annotations:
          summary: More tests are flaky than before.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Suite {{ $labels.suite }} has {{ $value }} flaky tests, up from
            {{ range query (printf `max(testrun_baseline_flaky_tests{%s})` $own) }}{{ .Value }}{{ end }} before the recent runs.
            {{- range query (printf `topk(1, testrun_problem_start_timestamp_seconds{%sproblem="flaky_tests"})` $own) }}
            Newly flaky: {{ .Labels.tests }}.
            The first has been so since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- with .Labels.step }} It failed at step "{{ . }}".{{ end }}
            {{- with .Labels.main_cause }} The cause: {{ . }}{{ end }}
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunflakytestsincreased'
          dashboard_url: *tests_dashboard
          page_url: &suite_page >-
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            /suites/{{ $labels.suite | urlquery | reReplaceAll "[+]" "%20" }}
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="flaky_tests"}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="flaky_tests"}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      # The trouble ratio is the same share without the quarantined tests.
      - alert: TestrunBlockedShareHigh
        expr: |
          max without (window) (testrun_blocked_ratio{ref_kind="default", format!="halos", window="recent"})
          > scalar(testrun:threshold:blocked_ratio)
          unless ignoring (trouble) testrun_recent_trouble_ratio{trouble="blocked"} <= scalar(testrun:threshold:blocked_ratio)
        labels:
          severity: warning
        annotations:
          summary: Many tests could not be judged.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In the recent runs of suite {{ $labels.suite }}, {{ $value | humanizePercentage }} of tests were blocked. The pass
            ratio leaves them out.
            {{- range query (printf `topk(1, testrun_problem_start_timestamp_seconds{%sproblem="blocked"})` $own) }}
            {{- if .Labels.tests }} {{ with .Labels.main_cause }}The main reason is {{ . }}, as in{{ else }}One is{{ end }} {{ .Labels.tests }}.{{ end }}
            It has been so since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunblockedsharehigh'
          dashboard_url: &overview_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-overview?var-suite={{ $labels.suite | urlquery }}
          page_url: *suite_page
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="blocked", trace_id!=""}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="blocked", trace_id!=""}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunRunsOverdue
        expr: |
          time() - testrun_last_run_timestamp_seconds{ref_kind="default"}
          > testrun_expected_run_interval_seconds * scalar(testrun:threshold:overdue_factor)
        labels:
          severity: warning
        annotations:
          summary: A suite has stopped running.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            The last run of suite {{ $labels.suite }} ended {{ $value | humanizeDuration }} ago, and one is expected every
            {{ range query (printf `max(testrun_expected_run_interval_seconds{%s})` $own) }}{{ .Value | humanizeDuration }}{{ end }}.
            {{- range query (printf `topk(1, floor(testrun_recent_run_timestamp_seconds) and on (trace_id) testrun_last_run_info{%s})` $own) }}
            Nothing has run since that one, which ended at {{ .Value | humanizeTimestamp | reReplaceAll `:[\d.]+ \+0000` "" }}{{ with .Labels.commit }}, on commit {{ . }}{{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunrunsoverdue'
          dashboard_url: *overview_dashboard
          page_url: *suite_page
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}
