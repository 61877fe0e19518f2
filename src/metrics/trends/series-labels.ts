import { type Occurrence, type WindowName, type Windows, WINDOWS } from '../../history/index.js';
import type { TestRecord } from '../../ledger/index.js';
import type { SpanReference } from '../../model/index.js';

/** The values of the labels that name a test, in the catalogue's order. */
export function testLabelsOf({ description }: TestRecord): string[] {
  const { id, name, platform = '', viewport = '', model = '', configuration = '' } = description;
  return [id, name, platform, viewport, model, configuration];
}

export function failingStepOf({ figures: { steps, failingSpan } }: TestRecord): string {
  return steps?.find(({ span }) => span === failingSpan)?.name ?? '';
}

export function spanLabelsOf({ traceId, spanId }: SpanReference): string[] {
  return [traceId, spanId];
}

/** The values of the catalogue's `SINCE`. */
export function sinceLabelsOf({ first, lastGood }: Occurrence['since']): string[] {
  const minute = new Date(first.startTime).toISOString().slice(0, 16).replace('T', ' ');
  return [`${minute} UTC`, first.commit ?? '', lastGood?.commit ?? ''];
}

export function eachWindow<Figures>(windows: Windows<Figures>): [WindowName, Figures][] {
  return WINDOWS.flatMap((window) => {
    const figures = windows[window];
    return figures === undefined ? [] : [[window, figures]];
  });
}
