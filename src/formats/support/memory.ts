import { isAscii } from 'node:buffer';
import { getHeapStatistics } from 'node:v8';
import { UnreadableError } from '../../model/index.js';

/*
 * Running out of heap cannot be caught, and the same file would end the process again at every start. So what a
 * file would take is estimated first, from its length and its punctuation.
 */

/** The rest is for the service itself, the young generation and the collector's own needs. */
const BUDGET_BYTES = getHeapStatistics().heap_size_limit / 2;
const MEBIBYTE = 1024 * 1024;

/** Heap bytes for what each mark starts, once it is parsed and made into results. */
const JSON_COSTS = { '{': 300, '[': 100, ',': 40 };
const XML_COSTS = { tag: 600, attribute: 200 };
const LINE_COSTS = { '\n': 100 };
/** The text, and the strings that are parsed out of it. */
const COPIES = 2;

function refuseOver(neededBytes: number): void {
  if (neededBytes <= BUDGET_BYTES) return;
  throw new UnreadableError(
    'too_large',
    `reading it would take more than ${Math.floor(BUDGET_BYTES / MEBIBYTE)} MiB, half of Node's heap limit ` +
      '(--max-old-space-size)',
  );
}

function checkMarks(text: string, costs: Record<string, number>): void {
  if (text.length * (Math.max(...Object.values(costs)) + COPIES) <= BUDGET_BYTES) return;
  let needed = text.length * COPIES;
  for (const [mark, cost] of Object.entries(costs)) {
    for (let at = text.indexOf(mark); at >= 0 && needed <= BUDGET_BYTES; at = text.indexOf(mark, at + 1))
      needed += cost;
  }
  refuseOver(needed);
}

/** Each of these throws `UnreadableError` where the heap is too small. */
export function checkRoomForText(bytes: Buffer): void {
  // One character outside Latin-1 doubles the size of the whole string.
  const needed = bytes.length * COPIES;
  if (needed * 2 > BUDGET_BYTES) refuseOver(isAscii(bytes) ? needed : needed * 2);
}

export function checkRoomForJson(text: string): void {
  checkMarks(text, JSON_COSTS);
}

export function checkRoomForLines(text: string): void {
  checkMarks(text, LINE_COSTS);
}

/** How many characters of captured output one file may keep in all. */
export const LOG_BUDGET = BUDGET_BYTES / 32;

/** Adds up what an XML tree takes as it is built. Its methods throw `UnreadableError` once that is too much. */
export class XmlCost {
  private bytes = 0;
  /** The part of `bytes` that is for results, which stay when their elements go. */
  private resultBytes = 0;

  mark(): number {
    return this.bytes - this.resultBytes;
  }

  /** Forgets the elements that were added since a mark. */
  release(mark: number, leavesResult: boolean): void {
    if (leavesResult) this.resultBytes += XML_COSTS.tag;
    this.bytes = mark + this.resultBytes;
  }

  addElement(attributeValues: readonly string[], hasEndTag: boolean): void {
    for (const value of attributeValues) this.bytes += XML_COSTS.attribute + value.length * COPIES;
    refuseOver((this.bytes += XML_COSTS.tag * (hasEndTag ? 2 : 1)));
  }

  addText(text: string): void {
    refuseOver((this.bytes += text.length * COPIES * 2));
  }
}
