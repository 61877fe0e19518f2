# The step cache. Thresholds are in thresholds.rules.yml, and the runbook is docs/alerts.md.
# Reasons, figures and trace ids are looked up for the annotations, since as labels they would restart an alert with
# every run. `$own` is the alert's labels as a selector, so that your own labels need no change here.
groups:
  - name: testrun-cache
    rules:
      # Rounded, so that 90% less 80% is ten points.
      - record: testrun:cache_replay_ratio:drop
        expr: |
          round(
            testrun_cache_replay_ratio{ref_kind="default", window="baseline"}
            - ignoring (window) testrun_cache_replay_ratio{ref_kind="default", window="recent"},
            0.000001
          )

      - record: testrun:cache_replay_ratio:declined
        expr: |
          max without () (testrun_decline_size_ratio{decline="cache"}) >= scalar(testrun:threshold:cache_drop)
          and testrun_decline_z_score >= scalar(testrun:threshold:drop_z_score)

      # `max without ()` drops the metric name, which would otherwise be part of `$own`.
      - alert: TestrunCacheHitDecline
        expr: |
          max without () (testrun:cache_replay_ratio:declined)
        labels:
          severity: warning
        annotations:
          summary: The step cache is replaying fewer steps than it did.
          description: >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Suite {{ $labels.suite }}{{ with $labels.benchmark }} on benchmark {{ . }}{{ end }} replayed
            {{ range query (printf `max(testrun_decline_level{%swindow="recent"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}
            of its steps in the recent runs, down from
            {{ range query (printf `max(testrun_decline_level{%swindow="baseline"})` $own) }}{{ .Value | humanizePercentage }}{{ end }}.
            {{- $suite := "" }}{{ range $k, $v := $labels }}{{ if and (ne $k "decline") (ne $k "benchmark") }}{{ $suite = printf "%s%s=%q," $suite $k $v }}{{ end }}{{ end }}
            {{- range query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}
            It began with run {{ .Labels.first_run }} of {{ .Value | humanizeTimestamp | reReplaceAll `:[\d.]+ \+0000` "" }}{{ with .Labels.first_commit }}, at commit {{ . }}{{ end }}.
            {{- if .Labels.step }}
            The main loss is step "{{ .Labels.step }}",
            {{- range query (printf `topk(1, testrun_cache_lost_step_tests{%sstep=%q}) > 1` $suite .Labels.step) }} in {{ .Value }} tests such as{{ else }} in{{ end }}
            "{{ .Labels.test }}".
            {{- with .Labels.main_cause }} The main reason is {{ . }}.{{ end }}
            {{- else }}{{ range query (printf `topk(1, testrun_cache_unused_growth_ratio{%s})` $suite) }}
            No one step stands out. The main reason is {{ .Labels.reason }}.
            {{- end }}{{ end }}{{ end }}
            {{- range query (printf `max(testrun_cache_hit_ratio{%swindow="recent"})` $suite) }}
            The hit ratio, which counts fallbacks as hits, is {{ .Value | humanizePercentage }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testruncachehitdecline'
          dashboard_url: &cache_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-cache?var-suite={{ $labels.suite | urlquery }}
          page_url: &suite_page >-
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            /suites/{{ $labels.suite | urlquery | reReplaceAll "[+]" "%20" }}
          trace_id: >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := printf "benchmark=%q," $labels.benchmark }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_decline_start_timestamp_seconds{%s})` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      # For a cache that was never good, or whose decline was accepted. The trouble ratios leave out quarantined tests.
      - alert: TestrunCacheReplayLow
        expr: |
          max without (window) (testrun_cache_replay_ratio{ref_kind="default", window="recent"}) < scalar(testrun:threshold:cache_floor)
          and testrun:cache_replay_ratio:drop - scalar(testrun:threshold:cache_drop)
            <= scalar(testrun:threshold:cache_floor) - max without (window) (testrun_cache_replay_ratio{window="recent"})
          unless ignoring (decline, benchmark) testrun:cache_replay_ratio:declined
          unless ignoring (trouble) 1 - testrun_recent_trouble_ratio{trouble="cache_unused"} >= scalar(testrun:threshold:cache_floor)
        labels:
          severity: warning
        annotations:
          summary: The step cache stays low.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            Suite {{ $labels.suite }} replayed only {{ $value | humanizePercentage }} of its steps in the recent runs, and
            {{ range query (printf `max(testrun_cache_replay_ratio{%swindow="baseline"})` $own) }}{{ .Value | humanizePercentage }}{{ end }} before them.
            {{- range query (printf `topk(1, testrun_cache_unused_ratio{%swindow="recent"})` $own) }}
            The main reason is {{ .Labels.reason }}, on {{ .Value | humanizePercentage }} of steps.
            {{- end }}
            {{- range query (printf `topk(1, testrun_problem_start_timestamp_seconds{%sproblem="cache_unused"})` $own) }}
            {{- if .Labels.step }} The step that misses most is "{{ .Labels.step }}", as in {{ .Labels.tests }}.{{ end }}
            It has been so since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testruncachereplaylow'
          dashboard_url: *cache_dashboard
          page_url: *suite_page
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="cache_unused", trace_id!=""}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="cache_unused", trace_id!=""}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      - alert: TestrunCacheErrorRatioHigh
        expr: |
          max without (window) (testrun_cache_error_ratio{ref_kind="default", window="recent"}) > scalar(testrun:threshold:cache_error_ratio)
          and ignoring (window) testrun_window_cache_fallback_steps{ref_kind="default", window="recent"}
            >= scalar(testrun:threshold:cache_error_steps)
          unless ignoring (trouble) testrun_recent_trouble_ratio{trouble="cache_fallback"} <= scalar(testrun:threshold:cache_error_ratio)
        labels:
          severity: warning
        annotations:
          summary: Many replays fall back to the agent.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In the recent runs of suite {{ $labels.suite }}, {{ $value | humanizePercentage }} of steps tried the cache and
            then fell back to the agent.
            {{- range query (printf `topk(1, testrun_problem_start_timestamp_seconds{%sproblem="cache_fallback"})` $own) }}
            {{- if .Labels.step }} The step that does so most is "{{ .Labels.step }}", as in {{ .Labels.tests }}.{{ end }}
            It has been so since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testruncacheerrorratiohigh'
          dashboard_url: *cache_dashboard
          page_url: *suite_page
          trace_id: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="cache_fallback", trace_id!=""}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `topk(1, testrun_problem_start_timestamp_seconds{%[1]sproblem="cache_fallback", trace_id!=""}) or on () testrun_last_run_info{%[1]s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}
