import type { Scope } from '../../ledger/index.js';
import { countOutcomes, giveWay } from '../../model/index.js';
import type { Quarantined } from '../quarantined.js';
import { settingOfRun } from '../runs/benchmarks.js';
import type { RunCache } from '../runs/run-cache.js';
import type { RunDigest } from '../runs/run-digest.js';
import { type ClosedRun, lastRunsOf } from '../runs/windows.js';
import { isAlike, type TrackIdentity, type Reading, RunReader, type ReadingWindow } from './readings.js';
import type { Sizes } from './track.js';

/** How many runs, and tests, are passed over in search of alike ones. */
const LOOK_BACK = { runs: 500, tests: 500_000 };

/** They last as long as their digests, which go when a run changes, and hold for one set of quarantined tests. */
const READINGS = new WeakMap<RunDigest, { quarantine: string; readings: Reading[] }>();

/** A scope's closed runs as readings, read as they are needed. An age is a place among them, and 0 is the newest. */
export class ReadingHistory {
  private runs: ClosedRun[];
  private asked: number;
  private readonly read = new Map<number, Reading[]>();
  private lastRead: Reading[] = [];

  /** `depth` is the greatest age whose window is sure to be needed. */
  constructor(
    readonly cache: RunCache,
    private readonly scope: Scope,
    private readonly until: number,
    readonly sizes: Sizes,
    depth: number,
    private readonly quarantined: Quarantined,
  ) {
    this.asked = depth + sizes.recent + sizes.baseline;
    this.runs = lastRunsOf(cache.ledger, scope, until, this.asked);
  }

  run(age: number): ClosedRun | undefined {
    if (age >= this.asked && this.runs.length === this.asked) {
      this.asked = age + LOOK_BACK.runs;
      this.runs = lastRunsOf(this.cache.ledger, this.scope, this.until, this.asked);
    }
    return this.runs[age];
  }

  ranAtOf(age: number): number {
    const run = this.run(age);
    return run ? this.cache.ledger.declines.ranAtOf(run.record.id) : -Infinity;
  }

  /** None for a partial run. */
  async readings(age: number): Promise<Reading[]> {
    const run = this.run(age);
    if (!run || run.isPartial) return [];
    const known = this.read.get(age);
    if (known) return known;
    const digest = await this.cache.digestOf(run.record);
    this.lastRead = this.readingsOf(digest) ?? (await this.readDigest(age, run, digest));
    READINGS.set(digest, { quarantine: this.quarantined.key, readings: this.lastRead });
    this.read.set(age, this.lastRead);
    return this.lastRead;
  }

  /** The newest readings of a line, from an age on. `setting` spares reading runs that cannot be alike. */
  async window(line: TrackIdentity, from: number, setting?: string): Promise<ReadingWindow | undefined> {
    const found: Reading[] = [];
    const passed = { runs: 0, tests: 0 };
    for (let age = from; found.length < this.sizes.recent + this.sizes.baseline; age++) {
      const run = this.run(age);
      if (!run || passed.runs >= LOOK_BACK.runs || passed.tests >= LOOK_BACK.tests) break;
      const isCandidate = !run.isPartial && (setting === undefined || settingOfRun(run.record) === setting);
      const readings = isCandidate ? (this.read.get(age) ?? (await this.readings(age))) : [];
      const alike = readings.find((reading) => isAlike(reading, line));
      if (alike) found.push(alike);
      else passed.runs++;
      if (!alike && isCandidate) passed.tests += countOutcomes(run.summary.tests);
    }
    const [newest, ...rest] = found;
    return newest && [newest, ...rest];
  }

  /** Frees what no run of this age or less can need, or a long history would all be in memory. */
  release(age: number): void {
    const span = this.sizes.recent + this.sizes.baseline;
    let tests = 0;
    for (const each of [...this.read.keys()].sort((a, b) => a - b)) {
      tests += this.read.get(each)?.[0]?.units.length ?? 0;
      if (each > age + span && (each > age + span + LOOK_BACK.runs || tests > LOOK_BACK.tests))
        this.read.delete(each);
    }
    this.cache.trim(span);
  }

  private async readDigest(age: number, { record }: ClosedRun, digest: RunDigest): Promise<Reading[]> {
    const reader = new RunReader([...digest.configurations.values()].map(({ figures }) => figures.of));
    for (const table of digest.tables) {
      reader.add(table, this.quarantined.has);
      await giveWay();
    }
    const neighbour = this.read.get(age + 1) ?? (await this.knownReadings(age + 1)) ?? this.lastRead;
    return reader.readings(record, this.ranAtOf(age), neighbour);
  }

  private async knownReadings(age: number): Promise<Reading[] | undefined> {
    const run = this.runs[age];
    return run && this.readingsOf(await this.cache.digestOf(run.record));
  }

  private readingsOf(digest: RunDigest): Reading[] | undefined {
    const known = READINGS.get(digest);
    return known?.quarantine === this.quarantined.key ? known.readings : undefined;
  }
}
