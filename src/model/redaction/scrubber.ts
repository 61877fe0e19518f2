import { idOf } from '../keys.js';
import type { Treatment } from './fields.js';
import type { KnownValues } from './known-values.js';
import { findShapes } from './shapes.js';
import { clean, CUT, type Range, REDACTED, remove, truncate } from './text.js';
import { withoutQuery } from './urls.js';

const DIGEST_LENGTH = 8;
const DIGEST = /~[\da-f]{8}$/;
/** A removal or a cut can bare another match. Real text is settled by the second pass. */
const MOST_PASSES = 5;

/** A cleaned text, and what shapes and patterns find in it. */
interface Examined {
  text: string;
  ranges: readonly Range[];
  /** Its last treatment, and what that gave with no value of a test's own in it. */
  treatment: Treatment | undefined;
  result: string;
}

/** Scrubs the texts of one run. What it returns comes out the same if it is scrubbed again. */
export class Scrubber {
  /** Most of a run's text is repeated many times. */
  private readonly examined = new Map<string, Examined>();

  constructor(
    private readonly patterns: readonly RegExp[],
    private readonly runValues: KnownValues,
  ) {}

  examine(value: string): Examined {
    let known = this.examined.get(value);
    if (!known) this.examined.set(value, (known = this.search(value)));
    return known;
  }

  private search(value: string): Examined {
    const text = clean(value);
    const ranges: Range[] = [];
    findShapes(text, ranges);
    for (const pattern of this.patterns) {
      for (const { 0: found, index } of text.matchAll(pattern)) {
        if (found) ranges.push({ start: index, end: index + found.length });
      }
    }
    return { text, ranges, treatment: undefined, result: text };
  }

  /** Call it only once the run's values are all known. */
  scrub(value: string, treatment: Treatment, ownValues: KnownValues): string {
    const examined = treatment.isUnique ? this.search(value) : this.examine(value);
    const { text, ranges } = examined;
    const { reach, limit, ignoresOwn, dropsQuery } = treatment;
    if (!ignoresOwn && ownValues.occurIn(text, reach)) return this.work(value, treatment, ownValues);
    if (examined.treatment !== treatment) {
      const isOrdinary = ranges.length === 0 && text === value && text.length <= limit && !dropsQuery;
      examined.result =
        isOrdinary && !this.runValues.occurIn(text, reach) ? value : this.work(value, treatment);
      examined.treatment = treatment;
    }
    return examined.result;
  }

  private work(value: string, treatment: Treatment, ownValues?: KnownValues): string {
    if (!treatment.staysDistinct) return this.settle(value, treatment, ownValues);
    const [earlier = ''] = DIGEST.exec(value) ?? [];
    const body = value.slice(0, value.length - earlier.length);
    if (this.settle(body, treatment, ownValues) === body && value.length <= treatment.limit) return value;
    const digest =
      earlier && (body.includes(REDACTED) || body.endsWith(CUT))
        ? earlier
        : `~${idOf(value).slice(0, DIGEST_LENGTH)}`;
    return this.settle(body, { ...treatment, limit: treatment.limit - digest.length }, ownValues) + digest;
  }

  private settle(value: string, { reach, limit, dropsQuery }: Treatment, ownValues?: KnownValues): string {
    let current = value;
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      const { text, ranges: found } = this.examine(dropsQuery ? withoutQuery(current) : current);
      // All look at the same text, so none hides another's match.
      const ranges = [...found];
      if (pass === 0) {
        this.runValues.find(text, reach, ranges);
        ownValues?.find(text, reach, ranges);
      }
      const next = truncate(ranges.length > 0 ? remove(text, ranges) : text, limit);
      if (next === current) break;
      current = next;
    }
    return current;
  }
}
