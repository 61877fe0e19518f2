import { idOf, keyOf, type Test } from '../../model/index.js';
import { occurrenceCounter } from '../support/values.js';
import type { Row } from './row.js';

/** The row that an evaluation's JSON and JSON Lines outputs both have, whatever order they are in. */
export function firstRowOf(rows: Row[]): Row | undefined {
  return rows.find((row) => row.testIndex === 0 && row.promptIndex === 0);
}

/** The rows in the order that they were started, each with its own key and name. Repeats share an id. */
export function testsOf(rows: Row[], runKey: string): Test[] {
  const hasSeveralPrompts = new Set(rows.map((row) => row.promptId)).size > 1;
  const occurrenceOf = occurrenceCounter();
  const ids = new Map<string, string>();
  return [...rows]
    .sort((a, b) => (a.testIndex ?? 0) - (b.testIndex ?? 0) || (a.promptIndex ?? 0) - (b.promptIndex ?? 0))
    .map(({ test, index, rowId, promptId, content }) => {
      const repeat = occurrenceOf(test.id);
      const id = ids.get(content) ?? idOf(test.id, repeat);
      ids.set(content, id);
      const variant = [
        test.configuration,
        hasSeveralPrompts && `prompt ${promptId.slice(0, 6)}`,
        repeat > 0 && `#${repeat + 1}`,
      ].filter(Boolean);
      return {
        ...test,
        key: rowId === undefined ? keyOf(runKey, index, test.durationMs) : keyOf('promptfoo', rowId),
        id,
        name: variant.length > 0 ? `${test.name} [${variant.join(', ')}]` : test.name,
      };
    });
}

/** Rows have no start time. Each is placed in the first free lane, as promptfoo runs them, and within the run. */
export function placeInLanes(
  tests: Test[],
  startTime: number,
  durationMs: number | undefined,
  lanes: number,
): void {
  const freeAt = new Array<number>(lanes).fill(0);
  for (const test of tests) {
    const earliest = Math.min(...freeAt);
    const latency = test.durationMs ?? 0;
    freeAt[freeAt.indexOf(earliest)] = earliest + latency;
    test.startTime = startTime + Math.max(0, Math.min(earliest, (durationMs ?? Infinity) - latency));
    test.timeEstimated = true;
  }
}
