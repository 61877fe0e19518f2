rule_files: [../thresholds.rules.yml, ../safety.rules.yml]

tests:
  - name: every figure is at the edge of its healthy range
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_unmute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.95x2
      - series: testrun_scenario_unmute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 900x2
      - series: testrun_scenario_unmute_worst_lag_seconds{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_unmute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_mute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.9x2
      - series: testrun_scenario_mute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 900x2
      - series: testrun_scenario_mute_worst_lag_seconds{suite="rig", ref_kind="default", scenario="fast"}
        values: 5x2
      - series: testrun_scenario_mute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_match_mean_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.9x2
      - series: testrun_scenario_match_median_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.95x2
      - series: testrun_scenario_pass_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.7x2
      - series: testrun_scenario_missed_intervals{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_ba_detection_ratio{suite="rig", ref_kind="default", scenario="fast", event="roi"}
        values: 0.95x2
      - series: testrun_scenario_ba_detection_ratio{suite="rig", ref_kind="default", scenario="fast", event="tw_in"}
        values: 1x2
      - series: testrun_scenario_ba_delay_median_seconds{suite="rig", ref_kind="default", scenario="fast", event="tw_in"}
        values: 2.4x2
      - series: testrun_scenario_banner{suite="rig", ref_kind="default", scenario="fast", banner="gt_frozen"}
        values: 0x2
    alert_rule_test:
      - { alertname: TestrunScenarioUntrusted, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunUnmuteIncorrect, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunUnmuteSlow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunUnmuteNever, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteIncorrect, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteSlow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteNever, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMatchMeanLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMatchMedianLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunClipPassRatioLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunEventDetectionLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMissedIntervals, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunScenarioDegraded, eval_time: 2m, exp_alerts: [] }

  - name: a scenario that was never trusted raises its own alert in place of the others
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_unmute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.1x2
      - series: testrun_scenario_unmute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 900x2
      - series: testrun_scenario_unmute_worst_lag_seconds{suite="rig", ref_kind="default", scenario="fast"}
        values: 9x2
      - series: testrun_scenario_unmute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 2x2
      - series: testrun_scenario_mute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.1x2
      - series: testrun_scenario_mute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 90x2
      - series: testrun_scenario_mute_worst_lag_seconds{suite="rig", ref_kind="default", scenario="fast"}
        values: 9x2
      - series: testrun_scenario_mute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 2x2
      - series: testrun_scenario_match_mean_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.1x2
      - series: testrun_scenario_match_median_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.1x2
      - series: testrun_scenario_pass_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_missed_intervals{suite="rig", ref_kind="default", scenario="fast"}
        values: 3x2
      - series: testrun_scenario_ba_detection_ratio{suite="rig", ref_kind="default", scenario="fast", event="roi"}
        values: 0x2
      - series: testrun_scenario_ba_detection_ratio{suite="rig", ref_kind="default", scenario="fast", event="tw_in"}
        values: 0x2
      - series: testrun_scenario_banner{suite="rig", ref_kind="default", scenario="fast", banner="perception_likely_dead"}
        values: 1x2
      - series: testrun_scenario_banner{suite="rig", ref_kind="default", scenario="fast", banner="gt_frozen"}
        values: 1x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunScenarioUntrusted
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: "A scenario's results cannot be trusted."
              description: >-
                In scenario fast of suite rig, the run says nothing about safety: gt_frozen,
                perception_likely_dead. It has had no trusted run.
              runbook_url: docs/alerts.md#testrunscenariountrusted
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - { alertname: TestrunUnmuteIncorrect, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunUnmuteSlow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunUnmuteNever, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteIncorrect, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteSlow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteNever, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMatchMeanLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMatchMedianLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunClipPassRatioLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunEventDetectionLow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMissedIntervals, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunScenarioDegraded, eval_time: 2m, exp_alerts: [] }

  - name: a scenario with no graded clip
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunScenarioUntrusted
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: "A scenario's results cannot be trusted."
              description: >-
                In scenario fast of suite rig, the run says nothing about safety: no clip was graded. It has had no trusted run.
              runbook_url: docs/alerts.md#testrunscenariountrusted
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''

  - name: unmute faults are critical where the direction is n/a
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_unmute_targeted{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_unmute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.94x2
      - series: testrun_scenario_unmute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 500x2
      - series: testrun_scenario_unmute_worst_lag_seconds{suite="rig", ref_kind="default", scenario="fast"}
        values: 1.2x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_trace_link_info{template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunUnmuteIncorrect
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: critical, suite: rig }
            exp_annotations:
              summary: The alarm was silent when it should have sounded.
              description: >-
                In scenario fast of suite rig, the alarm sounded in only 94% of the 500 frames that called
                for it.
              runbook_url: docs/alerts.md#testrununmuteincorrect
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: http://jaeger/trace/a5?uiFind=b5
      - alertname: TestrunUnmuteSlow
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: critical, suite: rig }
            exp_annotations:
              summary: The alarm was slow to sound.
              description: 'In scenario fast of suite rig, the alarm took up to 1.2 s to sound.'
              runbook_url: docs/alerts.md#testrununmuteslow
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: http://jaeger/trace/a5?uiFind=b5

  - name: counter drift is named, and silences nothing
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_drift_signature{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_unmute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.6x2
      - series: testrun_scenario_unmute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 4000x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunUnmuteIncorrect
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: critical, suite: rig }
            exp_annotations:
              summary: The alarm was silent when it should have sounded.
              description: >-
                In scenario fast of suite rig, the alarm sounded in only 60% of the 4000 frames that called
                for it. The clips show the signature of the known Safety Core counter drift.
              runbook_url: docs/alerts.md#testrununmuteincorrect
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''

  - name: few frames soften a percentage, but not a never
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_unmute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.5x2
      - series: testrun_scenario_unmute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 499x2
      - series: testrun_scenario_unmute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_mute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.5x2
      - series: testrun_scenario_mute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 499x2
      - series: testrun_scenario_mute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunUnmuteIncorrect
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: The alarm was silent when it should have sounded.
              description: >-
                In scenario fast of suite rig, the alarm sounded in only 50% of the 499 frames that called
                for it.
              runbook_url: docs/alerts.md#testrununmuteincorrect
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - alertname: TestrunUnmuteNever
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: critical, suite: rig }
            exp_annotations:
              summary: The alarm never sounded.
              description: >-
                In scenario fast of suite rig, the alarm should have sounded and never did in 1 of the
                clips.
              runbook_url: docs/alerts.md#testrununmutenever
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - alertname: TestrunMuteIncorrect
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: info, suite: rig }
            exp_annotations:
              summary: The alarm sounded when it should have been silent.
              description: >-
                In scenario fast of suite rig, the alarm was silent in only 50% of the 499 frames that
                called for silence.
              runbook_url: docs/alerts.md#testrunmuteincorrect
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - alertname: TestrunMuteNever
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: The alarm never fell silent.
              description: >-
                In scenario fast of suite rig, the alarm should have fallen silent and never did in 1 of the
                clips.
              runbook_url: docs/alerts.md#testrunmutenever
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''

  - name: false alarms
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_mute_targeted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_mute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.89x2
      - series: testrun_scenario_mute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 900x2
      - series: testrun_scenario_mute_worst_lag_seconds{suite="rig", ref_kind="default", scenario="fast"}
        values: 5.5x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunMuteIncorrect
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: The alarm sounded when it should have been silent.
              description: >-
                In scenario fast of suite rig, the alarm was silent in only 89% of the 900 frames that
                called for silence.
              runbook_url: docs/alerts.md#testrunmuteincorrect
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - alertname: TestrunMuteSlow
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: The alarm was slow to fall silent.
              description: 'In scenario fast of suite rig, the alarm took up to 5.5 s to fall silent.'
              runbook_url: docs/alerts.md#testrunmuteslow
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''

  - name: mute faults where the direction is n/a
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_mute_targeted{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_mute_correct_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.2x2
      - series: testrun_scenario_mute_expected_frames{suite="rig", ref_kind="default", scenario="fast"}
        values: 900x2
      - series: testrun_scenario_mute_worst_lag_seconds{suite="rig", ref_kind="default", scenario="fast"}
        values: 9x2
      - series: testrun_scenario_mute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
    alert_rule_test:
      - { alertname: TestrunMuteIncorrect, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteSlow, eval_time: 2m, exp_alerts: [] }
      - { alertname: TestrunMuteNever, eval_time: 2m, exp_alerts: [] }

  - name: the clips match poorly
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_match_mean_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.89x2
      - series: testrun_scenario_match_median_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.94x2
      - series: testrun_scenario_pass_ratio{suite="rig", ref_kind="default", scenario="fast"}
        values: 0.5x2
      - series: testrun_scenario_missed_intervals{suite="rig", ref_kind="default", scenario="fast"}
        values: 2x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunMatchMeanLow
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: The mean match with ground truth is low.
              description: 'In scenario fast of suite rig, the mean match of the clips is 89%.'
              runbook_url: docs/alerts.md#testrunmatchmeanlow
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - alertname: TestrunMatchMedianLow
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: The median match with ground truth is low.
              description: 'In scenario fast of suite rig, the median match of the clips is 94%.'
              runbook_url: docs/alerts.md#testrunmatchmedianlow
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - alertname: TestrunClipPassRatioLow
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: Too few clips pass.
              description: 'In scenario fast of suite rig, only 50% of the graded clips are PASS.'
              runbook_url: docs/alerts.md#testrunclippassratiolow
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''
      - alertname: TestrunMissedIntervals
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: info, suite: rig }
            exp_annotations:
              summary: An expected state was never reached.
              description: >-
                In scenario fast of suite rig, the expected state was not reached in 2 of the intervals.
              runbook_url: docs/alerts.md#testrunmissedintervals
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''

  - name: events are missed
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_ba_detection_ratio{suite="rig", ref_kind="default", scenario="fast", event="roi"}
        values: 0.94x2
      - series: testrun_scenario_ba_detection_ratio{suite="rig", ref_kind="default", scenario="fast", event="tw_in"}
        values: 0.99x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_trace_link_info{template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunEventDetectionLow
        eval_time: 2m
        exp_alerts:
          - exp_labels: { event: roi, ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: Behaviour analytics missed events.
              description: 'In scenario fast of suite rig, only 94% of the roi events were detected.'
              runbook_url: docs/alerts.md#testruneventdetectionlow
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: http://jaeger/trace/a5?uiFind=b5
          - exp_labels: { event: tw_in, ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: Behaviour analytics missed events.
              description: 'In scenario fast of suite rig, only 99% of the tw_in events were detected.'
              runbook_url: docs/alerts.md#testruneventdetectionlow
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: http://jaeger/trace/a5?uiFind=b5

  - name: a banner that leaves the verdicts standing
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 1x2
      - series: testrun_scenario_banner{suite="rig", ref_kind="default", scenario="fast", banner="analyze_errors"}
        values: 1x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a5", span_id="b5"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
      - series: testrun_problem_start_timestamp_seconds{suite="rig", ref_kind="default", scenario="fast", problem="scenario_degraded", first_run_time="2026-11-02 02:00 UTC", first_commit="c7", last_good_commit="c6"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunScenarioDegraded
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: info, suite: rig }
            exp_annotations:
              summary: "A scenario's report has a validity banner."
              description: >-
                In scenario fast of suite rig, the verdicts stand, but the report warns of: analyze_errors.
                It has had a warning since commit c7, in the run of 2026-11-02 02:00 UTC (last good: c6).
              runbook_url: docs/alerts.md#testrunscenariodegraded
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: ''

  - name: the last trusted verdict stands, with its worst clips and its commit
    interval: 1m
    input_series:
      - series: testrun_scenario_trusted{suite="rig", ref_kind="default", scenario="fast"}
        values: 0x2
      - series: testrun_scenario_banner{suite="rig", ref_kind="default", scenario="fast", banner="psf_feed_dead"}
        values: 1x2
      - series: testrun_scenario_trace_info{suite="rig", ref_kind="default", scenario="fast", trace_id="a6", span_id="b6"}
        values: 1x2
      - series: testrun_safety_verdict_timestamp_seconds{suite="rig", ref_kind="default", scenario="fast", commit="bad2", trace_id="a5", span_id="b5"}
        values: 60x2
      - series: testrun_scenario_unmute_never_reacted_clips{suite="rig", ref_kind="default", scenario="fast"}
        values: 2x2
      - series: testrun_safety_worst_clip_rank{suite="rig", ref_kind="default", scenario="fast", scenario_figure="unmute_never", test_key="k1", trace_id="a5", span_id="c1", first_run_time="2026-11-02 02:00 UTC", first_commit="bad1", last_good_commit="good1"}
        values: 2x2
      - series: testrun_safety_worst_clip_rank{suite="rig", ref_kind="default", scenario="fast", scenario_figure="unmute_never", test_key="k2", trace_id="a5", span_id="c2", first_run_time="2026-11-02 02:00 UTC", first_commit="bad1", last_good_commit="good1"}
        values: 1x2
      - series: testrun_safety_worst_clip_rank{suite="rig", ref_kind="default", scenario="fast", scenario_figure="mute_lag", test_key="k3", trace_id="a5", span_id="c3"}
        values: 1x2
      - series: testrun_trace_link_info{template="http://jaeger/trace/{trace_id}?uiFind={span_id}"}
        values: 1x2
      - series: testrun_exporter_url_info{url="http://exporter"}
        values: 1x2
      - series: testrun_problem_start_timestamp_seconds{suite="rig", ref_kind="default", scenario="fast", problem="scenario_untrusted", first_run_time="2026-11-02 02:00 UTC", first_commit="c7", last_good_commit="c6"}
        values: 1x2
    alert_rule_test:
      - alertname: TestrunUnmuteNever
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: critical, suite: rig }
            exp_annotations:
              summary: The alarm never sounded.
              description: >-
                In scenario fast of suite rig, the alarm should have sounded and never did in 2 of the clips.
                It has been outside the healthy range since commit bad1, in the run of 2026-11-02 02:00 UTC
                (last good: good1). The newest run cannot be trusted, so this verdict stands. The worst clips:
                http://exporter/tests/k2 http://exporter/tests/k1
              runbook_url: docs/alerts.md#testrununmutenever
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a5
              trace_url: http://jaeger/trace/a5?uiFind=c2
      - alertname: TestrunScenarioUntrusted
        eval_time: 2m
        exp_alerts:
          - exp_labels: { ref_kind: default, scenario: fast, severity: warning, suite: rig }
            exp_annotations:
              summary: "A scenario's results cannot be trusted."
              description: >-
                In scenario fast of suite rig, the run says nothing about safety: psf_feed_dead.
                It has been untrusted since commit c7, in the run of 2026-11-02 02:00 UTC (last good: c6). The verdict of
                the last trusted run, on commit bad2, stands.
              runbook_url: docs/alerts.md#testrunscenariountrusted
              dashboard_url: http://localhost:3000/d/testrun-safety?var-suite=rig
              page_url: http://exporter/suites/rig
              trace_id: a6
              trace_url: http://jaeger/trace/a6?uiFind=b6
