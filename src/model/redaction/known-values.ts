import type { Range } from './text.js';

/** How far a known value is followed. Each level takes in those below it. */
export const Reach = { messages: 0, steps: 1, titles: 2, codes: 3, labels: 4 } as const;
export type Reach = (typeof Reach)[keyof typeof Reach];

export interface Rule {
  reach: Reach;
  /** Also found as a part of a longer word or number. */
  withinWords?: boolean;
  /** Stays where a message quotes it as what the test expected, since the test's author wrote that. */
  unlessExpected?: boolean;
}

/** Shorter values, such as "1" or "yes", would blank out ordinary words. */
const SHORTEST_REPEAT = 4;
/** Up to this many, a search for each value is quicker than one pass for all. */
const FEW = 8;
const FILTER_MASK = 0xfff;
const EXPECTATION =
  /(?<!not )\bto (?:contain|include|equal|match|mention|start with|end with)(?: (?:one|all|any) of)? \[?["'“][^"'”\n]*$/;

function prefixHash(text: string, at: number): number {
  return (
    (text.charCodeAt(at) * 29791 +
      text.charCodeAt(at + 1) * 961 +
      text.charCodeAt(at + 2) * 31 +
      text.charCodeAt(at + 3)) &
    FILTER_MASK
  );
}

function isWithinWord(text: string, start: number, end: number): boolean {
  const joins = (at: number): boolean => at > 0 && /^[a-z\d]{2}$/i.test(text.slice(at - 1, at + 1));
  const followsEscape = /(?:\\[nrt]|%[\dA-F]{2})$/.test(text.slice(Math.max(0, start - 3), start));
  return (joins(start) && !followsEscape) || joins(end);
}

/** Finds any number of known values in one pass over a text, which a regular expression cannot do. */
export class KnownValues {
  private readonly rules = new Map<string, Rule>();
  /** For each hash of four leading characters, the lengths of the values that have it. */
  private lengths: (number[] | undefined)[] | undefined;
  private furthest = -1;
  private shortest = Infinity;

  add(value: string, rule: Rule): void {
    if (value.length < SHORTEST_REPEAT || !this.addSpelling(value, rule) || /^[\w.-]*$/.test(value)) return;
    // Messages repeat a value as JSON or as part of a URL as often as they repeat it plainly.
    this.addSpelling(JSON.stringify(value).slice(1, -1), rule);
    this.addSpelling(new URLSearchParams({ v: value }).toString().slice(2), rule);
    this.addSpelling(encodeURIComponent(value.toWellFormed()), rule);
  }

  reaches(value: string, reach: Reach): boolean {
    return (this.rules.get(value)?.reach ?? -1) >= reach;
  }

  occurIn(text: string, reach: Reach): boolean {
    if (reach > this.furthest || text.length < this.shortest) return false;
    const ranges: Range[] = [];
    this.find(text, reach, ranges);
    return ranges.length > 0;
  }

  /** Appends every occurrence of the values that reach this far, overlapping ones included. */
  find(text: string, reach: Reach, ranges: Range[]): void {
    if (reach > this.furthest) return;
    if (this.rules.size <= FEW) {
      for (const value of this.rules.keys()) {
        for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
          this.take(text, at, at + value.length, reach, ranges);
      }
      return;
    }
    const lengths = (this.lengths ??= this.index());
    for (let at = 0; at <= text.length - SHORTEST_REPEAT; at++) {
      const candidates = lengths[prefixHash(text, at)];
      if (candidates) for (const length of candidates) this.take(text, at, at + length, reach, ranges);
    }
  }

  private take(text: string, start: number, end: number, reach: Reach, ranges: Range[]): void {
    const rule = end <= text.length ? this.rules.get(text.slice(start, end)) : undefined;
    if (!rule || rule.reach < reach || (!rule.withinWords && isWithinWord(text, start, end))) return;
    if (rule.unlessExpected && EXPECTATION.test(text.slice(Math.max(0, start - 100), start))) return;
    ranges.push({ start, end });
  }

  /** A value that is known in two ways gets the stricter of each. Returns whether anything changed. */
  private addSpelling(value: string, rule: Rule): boolean {
    const known = this.rules.get(value);
    if (known === rule) return false;
    this.rules.set(
      value,
      known
        ? {
            reach: known.reach > rule.reach ? known.reach : rule.reach,
            withinWords: known.withinWords === true || rule.withinWords,
            unlessExpected: known.unlessExpected && rule.unlessExpected,
          }
        : rule,
    );
    this.furthest = Math.max(this.furthest, rule.reach);
    this.shortest = Math.min(this.shortest, value.length);
    this.lengths = undefined;
    return true;
  }

  private index(): (number[] | undefined)[] {
    const lengths = new Array<number[] | undefined>(FILTER_MASK + 1);
    for (const value of this.rules.keys()) {
      const known = (lengths[prefixHash(value, 0)] ??= []);
      if (!known.includes(value.length)) known.push(value.length);
    }
    return lengths;
  }
}
