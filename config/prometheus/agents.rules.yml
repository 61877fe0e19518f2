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
            It is in no window and has no score.
            {{- range query (printf `topk(1, testrun_problem_start_timestamp_seconds{%sproblem="stopped_early"})` $own) }}
            No run has finished since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunrunstoppedearly'
          dashboard_url: &agents_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-agents?var-suite={{ $labels.suite | urlquery }}
          page_url: &suite_page >-
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            /suites/{{ $labels.suite | urlquery | reReplaceAll "[+]" "%20" }}
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_last_run_info{%s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunJudgeNotAnswering
        expr: |
          max without (test, test_key, trace_id, span_id, first_run_time, first_commit, last_good_commit) (
            testrun_judge_unanswered_ratio{ref_kind="default"}
          ) >= scalar(testrun:threshold:judge_unanswered)
        labels:
          severity: warning
        annotations:
          summary: The judge has stopped answering.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In suite {{ $labels.suite }}, the judge gave no answer for {{ $value | humanizePercentage }} of the steps put to it,
            so nothing checked the agent's claims there.
            {{- range query (printf `topk(1, testrun_judge_unanswered_ratio{%s})` $own) }}
            One such test is "{{ .Labels.test }}". It has been so
            since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunjudgenotanswering'
          dashboard_url: *agents_dashboard
          page_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            {{ range query (printf `topk(1, testrun_judge_unanswered_ratio{%s})` $own) }}/tests/{{ .Labels.test_key }}{{ end }}
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_judge_unanswered_ratio{%s})` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_judge_unanswered_ratio{%s})` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunPromotedTestFailing
        expr: |
          max without (step, reason, test_key, trace_id, span_id, first_run_time, first_commit, last_good_commit) (
            testrun_promoted_test_failure_streak{ref_kind="default"}
          )
        labels:
          severity: warning
        annotations:
          summary: A case that was promoted into the regression suite fails again.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In suite {{ $labels.suite }}, the promoted case "{{ $labels.test }}" has failed in
            {{ if eq $value 1.0 }}its last run{{ else }}its last {{ $value }} runs{{ end }}
            {{- range query (printf `topk(1, testrun_promoted_test_failure_streak{%s})` $own) }}
            {{- with .Labels.step }}, at step "{{ . }}"{{ end }}{{ with .Labels.reason }} ({{ . }}){{ end }},
            since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunpromotedtestfailing'
          dashboard_url: *agents_dashboard
          page_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            {{ range query (printf `topk(1, testrun_promoted_test_failure_streak{%s})` $own) }}/tests/{{ .Labels.test_key }}/history{{ end }}
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_promoted_test_failure_streak{%s})` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_promoted_test_failure_streak{%s})` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunSiteErrorsRising
        expr: |
          max without (window, test, test_key, trace_id, span_id, first_run_time, first_commit, last_good_commit) (
            testrun_risen_site_errors_per_test{ref_kind="default", window="last"}
          )
        labels:
          severity: warning
        annotations:
          summary: Tests pass, but the site reports more errors than before.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In suite {{ $labels.suite }}, a passing test now meets {{ printf "%.2g" $value }} {{ $labels.event }} events, up from
            {{ range query (printf `max(testrun_risen_site_errors_per_test{%swindow="baseline"})` $own) }}{{ printf "%.2g" .Value }}{{ end }}.
            {{- range query (printf `topk(1, testrun_risen_site_errors_per_test{%swindow="last"})` $own) }}
            One such test is "{{ .Labels.test }}". It has been so
            since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunsiteerrorsrising'
          dashboard_url: *agents_dashboard
          page_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            {{ range query (printf `topk(1, testrun_risen_site_errors_per_test{%swindow="last"})` $own) }}/tests/{{ .Labels.test_key }}{{ end }}
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_risen_site_errors_per_test{%swindow="last"})` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_risen_site_errors_per_test{%swindow="last"})` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}
