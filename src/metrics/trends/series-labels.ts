import {
  type Occurrence,
  quotedName,
  utcText,
  type WindowName,
  type Windows,
  WINDOWS,
} from '../../history/index.js';
import type { TestRecord } from '../../ledger/index.js';
import type { SpanReference } from '../../model/index.js';

const NAMES_LENGTH = 400;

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

/** As many names as fit in a label, of `count` tests in all. */
export function testNamesOf(tests: readonly TestRecord[], count: number): string {
  const names: string[] = [];
  for (const { description } of tests) {
    const name = quotedName(description);
    if (names.length === 0 || [...names, name].join(', ').length <= NAMES_LENGTH) names.push(name);
  }
  return names.join(', ') + (count > names.length ? ` and ${count - names.length} more` : '');
}

/** The values of the catalogue's `SINCE`. */
export function sinceLabelsOf({ first, lastGood }: Occurrence['since']): string[] {
  return [utcText(first.startTime), first.commit ?? '', lastGood?.commit ?? ''];
}

export function eachWindow<Figures>(windows: Windows<Figures>): [WindowName, Figures][] {
  return WINDOWS.flatMap((window) => {
    const figures = windows[window];
    return figures === undefined ? [] : [[window, figures]];
  });
}
