/** V8's defaults suit a steady load. Ours comes in bursts, with hours of nothing between them. */
import { availableParallelism } from 'node:os';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const CHECK_EVERY_MS = 10_000;
const IDLE_BELOW = 0.02;
const WORTH_COLLECTING_BYTES = 24 * 1024 * 1024;

/** Keeps the heap small for as long as the process runs. */
export function tendHeap(): void {
  // A report outlives one collection, so V8 would put all later ones in the old generation: 80 MB of garbage.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Where memory seems plentiful, each thread's heap would grow to four times what it holds between collections.
  // Under 150, the buffers of spans that pass through would set off a full collection several times a second.
  setFlagsFromString('--heap-growing-percent=150');
  // The reading thread and this one fill two cores, where helpers of the collector would only spin.
  if (availableParallelism() <= 2) setFlagsFromString('--no-parallel-scavenge');
  setFlagsFromString('--expose-gc');
  let collectedSize = 0;
  let busyMs = 0;
  // An idle process allocates too little for V8 ever to collect what a burst left behind.
  setInterval(() => {
    const { active } = performance.eventLoopUtilization();
    const isIdle = active - busyMs < CHECK_EVERY_MS * IDLE_BELOW;
    busyMs = active;
    const size = getHeapStatistics().total_heap_size;
    if (!isIdle || size < collectedSize + WORTH_COLLECTING_BYTES) return;
    runInNewContext('gc(); gc()');
    collectedSize = getHeapStatistics().total_heap_size;
  }, CHECK_EVERY_MS).unref();
}
