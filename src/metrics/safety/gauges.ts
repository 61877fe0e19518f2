import { clipPassRatioOf, detectionRatioOf, directionOf, type ScenarioReport } from '../../history/index.js';
import { type BaEvent, MUTE_DIRECTIONS, type Scenario } from '../../model/index.js';
import type { Gauges, Metric } from '../metric.js';
import { sinceLabelsOf, spanLabelsOf } from '../trends/series-labels.js';
import { BA, DIRECTIONS, PERCEPTION, SAFETY, VERDICTS } from './catalogue.js';

/** Sets a gauge of one scenario. `labels` are those that follow `scenario`. */
type SetGauge = (metric: Metric, value: number | boolean | undefined, ...labels: string[]) => void;

function setValidity(set: SetGauge, { trusted, banners }: Scenario): void {
  set(SAFETY.trusted, trusted);
  for (const [banner, isRaised] of Object.entries(banners ?? {})) set(SAFETY.banner, isRaised, banner);
}

function setVerdicts(set: SetGauge, scenario: Scenario): void {
  const { clips, scoring, perception, counterDrift } = scenario;
  if (scoring) set(SAFETY.info, 1, scoring, perception ? '3d' : '2d');
  set(SAFETY.counterDrift, counterDrift);
  for (const [verdict, count] of Object.entries(clips ?? {})) set(SAFETY.verdicts, count, verdict);
  set(SAFETY.pass, clipPassRatioOf(scenario));
  set(SAFETY.matchMean, scenario.matchMeanRatio);
  set(SAFETY.matchMedian, scenario.matchMedianRatio);
  set(SAFETY.matchMin, scenario.matchMinRatio);
  set(SAFETY.rawMatchMean, scenario.rawMatchMeanRatio);
  set(SAFETY.overMute, scenario.overMuteFrames);
  set(SAFETY.underMute, scenario.underMuteFrames);
  set(SAFETY.missedIntervals, scenario.missedIntervals);
}

function setDirections(set: SetGauge, scenario: Scenario): void {
  for (const direction of MUTE_DIRECTIONS) {
    const [metrics, figures] = [DIRECTIONS[direction], directionOf(scenario, direction)];
    set(metrics.correct, figures.correctRatio);
    set(metrics.frames, figures.frames);
    set(metrics.targeted, figures.targeted);
    set(metrics.worstLag, figures.worstLagSeconds);
    set(metrics.neverReacted, figures.neverReactedClips);
  }
}

function setDetections(set: SetGauge, scenario: Scenario): void {
  for (const [event, figures] of Object.entries(scenario.detections ?? {})) {
    if (figures.total === 0) continue;
    set(BA.detection, detectionRatioOf(scenario, event as BaEvent), event);
    set(BA.expected, figures.total, event);
    set(BA.detected, figures.detected, event);
    set(BA.delayMedian, figures.delayMedianSeconds, event);
    set(BA.delayP95, figures.delayP95Seconds, event);
  }
  set(BA.trailingMedian, scenario.roiTrailingMedianSeconds);
  set(BA.trailingMax, scenario.roiTrailingMaxSeconds);
}

function setPerception(set: SetGauge, { perception }: Scenario): void {
  if (!perception) return;
  for (const [name, figures] of Object.entries(perception.classes)) {
    set(PERCEPTION.detectFail, figures.detectFailRatio, name);
    set(PERCEPTION.trackingLoss, figures.trackingLossRatio, name);
    set(PERCEPTION.precision, figures.precision, name);
    set(PERCEPTION.recall, figures.recall, name);
    set(PERCEPTION.f1, figures.f1, name);
    set(PERCEPTION.positionMedian, figures.positionMedianMeters, name);
    set(PERCEPTION.positionP95, figures.positionP95Meters, name);
    set(PERCEPTION.idSwitches, figures.idSwitches, name);
    set(PERCEPTION.classSplitFrames, figures.splitFramesRatio, name);
    set(PERCEPTION.maxTrackIds, figures.maxTrackIds, name);
    set(PERCEPTION.boundaryRecall, figures.boundaryRecall, name);
    set(PERCEPTION.boundaryFrames, figures.boundaryFrames, name);
  }
  set(PERCEPTION.splitFrames, perception.splitFramesRatio);
  set(PERCEPTION.degenerateCoverage, perception.degenerateCoverageClips);
}

function setFindings(set: SetGauge, { stored, run, findings }: NonNullable<ScenarioReport['verdict']>): void {
  set(VERDICTS.time, stored.endTime / 1000, run.commit ?? '', ...spanLabelsOf(stored));
  for (const { check, worstClips, since } of findings) {
    for (const [index, clip] of worstClips.entries())
      set(
        VERDICTS.worstClip,
        index + 1,
        check,
        clip.key,
        ...spanLabelsOf(clip),
        ...(since ? sinceLabelsOf(since) : []),
      );
  }
}

export function setScenarioGauges(gauges: Gauges, { newest, verdict }: ScenarioReport): void {
  const { scenario } = newest.group;
  if (!scenario) return;
  const set: SetGauge = (metric, value, ...labels) => gauges.set(metric, [scenario.name, ...labels], value);
  set(SAFETY.lastRun, newest.endTime / 1000);
  set(SAFETY.trace, 1, ...spanLabelsOf(newest));
  setValidity(set, scenario);
  // With no trusted run yet, the figures of an untrusted one still help to mend the rig.
  const figures = verdict?.stored.group.scenario ?? scenario;
  setVerdicts(set, figures);
  setDirections(set, figures);
  setDetections(set, figures);
  setPerception(set, figures);
  if (verdict) setFindings(set, verdict);
}
