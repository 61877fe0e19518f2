import type { SpanRange } from './destinations.js';

/** A test's spans as OTLP protobuf, with zeros for the two ids that were not known when they were encoded. */
export interface EncodedTest {
  bytes: Uint8Array;
  suite: string;
  traceId: string;
  parentSpanId: string;
}

export interface EncodedEntry extends EncodedTest {
  firstSpan: number;
  spanCount: number;
}

const MOST_BYTES = 24 * 1024 * 1024;

/**
 * Spans that were encoded while their test was still in memory, so that sending them needs no read and no parse.
 * Only a cache: whatever is not here is made from the stored result.
 */
export class EncodedSpans {
  /** By first span, in ascending order. */
  private readonly entries = new Map<number, EncodedEntry>();
  private bytes = 0;

  /** False while no destination keeps up, when encoding ahead would be wasted. */
  get hasRoom(): boolean {
    return this.bytes < MOST_BYTES;
  }

  add(entry: EncodedEntry): void {
    if (!this.hasRoom) return;
    this.entries.set(entry.firstSpan, entry);
    this.bytes += entry.bytes.length;
  }

  /** Those wholly within a range, by first span. They go, and so do all before them. */
  take({ from, to }: SpanRange): Map<number, EncodedEntry> {
    const taken = new Map<number, EncodedEntry>();
    for (const [firstSpan, entry] of this.entries) {
      if (firstSpan >= to) break;
      this.entries.delete(firstSpan);
      this.bytes -= entry.bytes.length;
      if (firstSpan >= from && firstSpan + entry.spanCount <= to) taken.set(firstSpan, entry);
    }
    return taken;
  }

  clear(): void {
    this.entries.clear();
    this.bytes = 0;
  }
}
