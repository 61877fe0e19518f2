# Halos safety scenarios, each by its newest trusted run. Thresholds are in thresholds.rules.yml, and the runbook is docs/alerts.md.
# Reasons, figures and trace ids are looked up for the annotations, since as labels they would restart an alert with
# every run. `$own` is the alert's labels as a selector, so that your own labels need no change here.
# The alerts about a figure share their text and links. `scenario_figure` tells those templates which figure it is, and
# the empty value under `labels` then takes it off the alert.
groups:
  - name: testrun-safety
    rules:
      # `max without ()` drops the metric name, which would otherwise be part of `$own`.
      - alert: TestrunScenarioUntrusted
        expr: |
          max without () (testrun_scenario_trusted{ref_kind="default"}) == 0
        labels:
          severity: warning
        annotations:
          summary: A scenario's results cannot be trusted.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In scenario {{ $labels.scenario }} of suite {{ $labels.suite }},
            the run says nothing about safety:
            {{- range $index, $banner := query (printf `testrun_scenario_banner{%s} == 1` $own) | sortByLabel "banner" }}{{ if $index }},{{ end }}
            {{ .Labels.banner }}
            {{- else }} no clip was graded{{ end }}.
            {{- range query (printf `topk(1, testrun_problem_start_timestamp_seconds{%sproblem="scenario_untrusted"})` $own) }}
            It has been untrusted since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
            {{- range query (printf `testrun_safety_verdict_timestamp_seconds{%s}` $own) }}
            The verdict of the last trusted run{{ with .Labels.commit }}, on commit {{ . }},{{ end }} stands.
            {{- else }} It has had no trusted run.{{ end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunscenariountrusted'
          dashboard_url: &safety_dashboard >-
            {{ range query "testrun:base_url:info" }}{{ .Labels.grafana }}{{ end }}/d/testrun-safety?var-suite={{ $labels.suite | urlquery }}
          page_url: &suite_page >-
            {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
            /suites/{{ $labels.suite | urlquery | reReplaceAll "[+]" "%20" }}
          trace_id: &scenario_trace_id >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_scenario_trace_info{%s}` $own) }}{{ first . | label "trace_id" }}{{ end }}
          trace_url: &scenario_trace_url >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            {{ with query (printf `testrun_scenario_trace_info{%s}` $own) }}{{ $span := (first .).Labels -}}
            {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
            {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
            {{ end }}{{ end }}

      # A scenario that has had no trusted run has only figures that say nothing.
      - record: testrun:scenario:unjudged
        expr: |
          testrun_scenario_trusted == 0
          unless ignoring (commit, trace_id, span_id) testrun_safety_verdict_timestamp_seconds

      # The unmute alerts hold even where the report calls that direction n/a: a person was there all the same.
      - alert: TestrunUnmuteIncorrect
        expr: |
          label_replace(
            max without () (testrun_scenario_unmute_correct_ratio{ref_kind="default"}) < scalar(testrun:threshold:unmute_correct)
            unless testrun_scenario_unmute_expected_frames < scalar(testrun:threshold:few_frames)
            unless testrun:scenario:unjudged,
            "scenario_figure", "unmute_correct", "", ""
          )
        labels: { severity: critical, scenario_figure: '' }
        annotations: &TestrunUnmuteIncorrect
          summary: The alarm was silent when it should have sounded.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrununmuteincorrect'
          <<: &about_figure
            description: >-
              {{ $own := "" }}{{ range $k, $v := $labels }}{{ if and (ne $k "event") (ne $k "scenario_figure") }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end }}{{ end -}}
              {{ $figure := $labels.scenario_figure -}}
              In scenario {{ $labels.scenario }} of suite {{ $labels.suite }},
              {{ if eq $figure "unmute_correct" }}the alarm sounded in only {{ $value | humanizePercentage }} of the
              {{ range query (printf `max(testrun_scenario_unmute_expected_frames{%s})` $own) }}{{ .Value }}{{ end }} frames that called for it.
              {{- else if eq $figure "unmute_lag" }}the alarm took up to {{ $value }} s to sound.
              {{- else if eq $figure "unmute_never" }}the alarm should have sounded and never did in {{ $value }} of the clips.
              {{- else if eq $figure "mute_correct" }}the alarm was silent in only {{ $value | humanizePercentage }} of the
              {{ range query (printf `max(testrun_scenario_mute_expected_frames{%s})` $own) }}{{ .Value }}{{ end }} frames that called for silence.
              {{- else if eq $figure "mute_lag" }}the alarm took up to {{ $value }} s to fall silent.
              {{- else if eq $figure "mute_never" }}the alarm should have fallen silent and never did in {{ $value }} of the clips.
              {{- else if eq $figure "match_mean" }}the mean match of the clips is {{ $value | humanizePercentage }}.
              {{- else if eq $figure "match_median" }}the median match of the clips is {{ $value | humanizePercentage }}.
              {{- else if eq $figure "pass_ratio" }}only {{ $value | humanizePercentage }} of the graded clips are PASS.
              {{- else if eq $figure "missed_intervals" }}the expected state was not reached in {{ $value }} of the intervals.
              {{- else }}only {{ $value | humanizePercentage }} of the {{ $figure | reReplaceAll "_detection" "" }} events were detected.
              {{- end }}
              {{- if and (match "^(unmute|match|pass)_" $figure) (query (printf `testrun_scenario_drift_signature{%s} == 1` $own)) }}
              The clips show the signature of the known Safety Core counter drift.
              {{- end }}
              {{- $clips := printf `testrun_safety_worst_clip_rank{%sscenario_figure=%q}` $own $figure }}
              {{- range query (printf `bottomk(1, testrun_safety_worst_clip_rank{%sscenario_figure=%q, first_run_time!=""})` $own $figure) }}
              It has been outside the healthy range
              since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
              {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
              {{- else }}{{ range query (printf `floor(testrun_safety_verdict_timestamp_seconds{%s})` $own) }}
              The figure is from the run that ended at {{ .Value | humanizeTimestamp | reReplaceAll `:[\d.]+ \+0000` "" }}{{ with .Labels.commit }}, on commit {{ . }}{{ end }}.
              {{- end }}{{ end }}
              {{- if query (printf `testrun_scenario_trusted{%s} == 0` $own) }}
              The newest run cannot be trusted, so this verdict stands.
              {{- end }}
              {{- range $index, $clip := query (printf `sort(%s)` $clips) }}{{ if not $index }} The worst clips:{{ end }}
              {{ with query (printf `testrun_exporter_url_info{job=%q,instance=%q}` $labels.job $labels.instance) }}{{ first . | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end -}}
              /tests/{{ $clip.Labels.test_key }}
              {{- end }}
            dashboard_url: *safety_dashboard
            page_url: *suite_page
            trace_id: >-
              {{ $own := "" }}{{ range $k, $v := $labels }}{{ if and (ne $k "event") (ne $k "scenario_figure") }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end }}{{ end -}}
              {{ with query (printf `bottomk(1, testrun_safety_worst_clip_rank{%[1]sscenario_figure=%[2]q}) or on () testrun_safety_verdict_timestamp_seconds{%[1]s} or on () testrun_scenario_trace_info{%[1]s}` $own $labels.scenario_figure) }}{{ first . | label "trace_id" }}{{ end }}
            trace_url: >-
              {{ $own := "" }}{{ range $k, $v := $labels }}{{ if and (ne $k "event") (ne $k "scenario_figure") }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end }}{{ end -}}
              {{ with query (printf `bottomk(1, testrun_safety_worst_clip_rank{%[1]sscenario_figure=%[2]q}) or on () testrun_safety_verdict_timestamp_seconds{%[1]s} or on () testrun_scenario_trace_info{%[1]s}` $own $labels.scenario_figure) }}{{ $span := (first .).Labels -}}
              {{ range query (printf `topk(1, testrun_trace_link_info{job=%q,instance=%q})` $labels.job $labels.instance) -}}
              {{ .Labels.template | reReplaceAll "{trace_id}" $span.trace_id | reReplaceAll "{span_id}" $span.span_id -}}
              {{ end }}{{ end }}

      - alert: TestrunUnmuteIncorrect
        expr: |
          label_replace(
            max without () (testrun_scenario_unmute_correct_ratio{ref_kind="default"}) < scalar(testrun:threshold:unmute_correct)
            and testrun_scenario_unmute_expected_frames < scalar(testrun:threshold:few_frames)
            unless testrun:scenario:unjudged,
            "scenario_figure", "unmute_correct", "", ""
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations: *TestrunUnmuteIncorrect

      - alert: TestrunUnmuteSlow
        expr: |
          label_replace(
            max without () (testrun_scenario_unmute_worst_lag_seconds{ref_kind="default"}) > scalar(testrun:threshold:unmute_lag_seconds)
            unless testrun:scenario:unjudged,
            "scenario_figure", "unmute_lag", "", ""
          )
        labels: { severity: critical, scenario_figure: '' }
        annotations:
          summary: The alarm was slow to sound.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrununmuteslow'
          <<: *about_figure

      - alert: TestrunUnmuteNever
        expr: |
          label_replace(
            max without () (testrun_scenario_unmute_never_reacted_clips{ref_kind="default"}) > 0
            unless testrun:scenario:unjudged,
            "scenario_figure", "unmute_never", "", ""
          )
        labels: { severity: critical, scenario_figure: '' }
        annotations:
          summary: The alarm never sounded.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrununmutenever'
          <<: *about_figure

      - alert: TestrunMuteIncorrect
        expr: |
          label_replace(
            max without () (testrun_scenario_mute_correct_ratio{ref_kind="default"}) < scalar(testrun:threshold:mute_correct)
            unless testrun_scenario_mute_expected_frames < scalar(testrun:threshold:few_frames)
            unless testrun_scenario_mute_targeted == 0
            unless testrun:scenario:unjudged,
            "scenario_figure", "mute_correct", "", ""
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations: &TestrunMuteIncorrect
          summary: The alarm sounded when it should have been silent.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunmuteincorrect'
          <<: *about_figure

      - alert: TestrunMuteIncorrect
        expr: |
          label_replace(
            max without () (testrun_scenario_mute_correct_ratio{ref_kind="default"}) < scalar(testrun:threshold:mute_correct)
            and testrun_scenario_mute_expected_frames < scalar(testrun:threshold:few_frames)
            unless testrun_scenario_mute_targeted == 0
            unless testrun:scenario:unjudged,
            "scenario_figure", "mute_correct", "", ""
          )
        labels: { severity: info, scenario_figure: '' }
        annotations: *TestrunMuteIncorrect

      - alert: TestrunMuteSlow
        expr: |
          label_replace(
            max without () (testrun_scenario_mute_worst_lag_seconds{ref_kind="default"}) > scalar(testrun:threshold:mute_lag_seconds)
            unless testrun_scenario_mute_targeted == 0
            unless testrun:scenario:unjudged,
            "scenario_figure", "mute_lag", "", ""
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations:
          summary: The alarm was slow to fall silent.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunmuteslow'
          <<: *about_figure

      - alert: TestrunMuteNever
        expr: |
          label_replace(
            max without () (testrun_scenario_mute_never_reacted_clips{ref_kind="default"}) > 0
            unless testrun_scenario_mute_targeted == 0
            unless testrun:scenario:unjudged,
            "scenario_figure", "mute_never", "", ""
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations:
          summary: The alarm never fell silent.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunmutenever'
          <<: *about_figure

      - alert: TestrunMatchMeanLow
        expr: |
          label_replace(
            max without () (testrun_scenario_match_mean_ratio{ref_kind="default"}) < scalar(testrun:threshold:match_mean)
            unless testrun:scenario:unjudged,
            "scenario_figure", "match_mean", "", ""
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations:
          summary: The mean match with ground truth is low.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunmatchmeanlow'
          <<: *about_figure

      - alert: TestrunMatchMedianLow
        expr: |
          label_replace(
            max without () (testrun_scenario_match_median_ratio{ref_kind="default"}) < scalar(testrun:threshold:match_median)
            unless testrun:scenario:unjudged,
            "scenario_figure", "match_median", "", ""
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations:
          summary: The median match with ground truth is low.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunmatchmedianlow'
          <<: *about_figure

      - alert: TestrunClipPassRatioLow
        expr: |
          label_replace(
            max without () (testrun_scenario_pass_ratio{ref_kind="default"}) < scalar(testrun:threshold:clip_pass_ratio)
            unless testrun:scenario:unjudged,
            "scenario_figure", "pass_ratio", "", ""
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations:
          summary: Too few clips pass.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunclippassratiolow'
          <<: *about_figure

      # A tripwire's delay comes from the forklift's length, so only the share detected is judged.
      - alert: TestrunEventDetectionLow
        expr: |
          label_replace(
            (
              max without () (testrun_scenario_ba_detection_ratio{ref_kind="default", event="roi"})
                < scalar(testrun:threshold:roi_detection)
              or max without () (testrun_scenario_ba_detection_ratio{ref_kind="default", event=~"tw_in|tw_out"})
                < scalar(testrun:threshold:tripwire_detection)
            )
            unless ignoring (event) testrun:scenario:unjudged,
            "scenario_figure", "${1}_detection", "event", "(.*)"
          )
        labels: { severity: warning, scenario_figure: '' }
        annotations:
          summary: Behaviour analytics missed events.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testruneventdetectionlow'
          <<: *about_figure

      - alert: TestrunMissedIntervals
        expr: |
          label_replace(
            max without () (testrun_scenario_missed_intervals{ref_kind="default"}) > scalar(testrun:threshold:missed_intervals)
            unless testrun:scenario:unjudged,
            "scenario_figure", "missed_intervals", "", ""
          )
        labels: { severity: info, scenario_figure: '' }
        annotations:
          summary: An expected state was never reached.
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunmissedintervals'
          <<: *about_figure

      - alert: TestrunScenarioDegraded
        expr: |
          count without (banner) (testrun_scenario_banner{ref_kind="default"} == 1)
          unless testrun_scenario_trusted == 0
        labels:
          severity: info
        annotations:
          summary: A scenario's report has a validity banner.
          description: >-
            {{ $own := "" }}{{ range $k, $v := $labels }}{{ $own = printf "%s%s=%q," $own $k $v }}{{ end -}}
            In scenario {{ $labels.scenario }} of suite {{ $labels.suite }},
            the verdicts stand, but the report warns of:
            {{- range $index, $banner := query (printf `testrun_scenario_banner{%s} == 1` $own) | sortByLabel "banner" }}{{ if $index }},{{ end }}
            {{ .Labels.banner }}
            {{- end }}.
            {{- range query (printf `topk(1, testrun_problem_start_timestamp_seconds{%sproblem="scenario_degraded"})` $own) }}
            It has had a warning since {{ with .Labels.first_commit }}commit {{ . }}, in {{ end }}the run of {{ .Labels.first_run_time }}
            {{- with .Labels.last_good_commit }} (last good: {{ . }}){{ end }}.
            {{- end }}
          runbook_url: '{{ range query "testrun:base_url:info" }}{{ .Labels.runbook }}{{ end }}#testrunscenariodegraded'
          dashboard_url: *safety_dashboard
          page_url: *suite_page
          trace_id: *scenario_trace_id
          trace_url: *scenario_trace_url
