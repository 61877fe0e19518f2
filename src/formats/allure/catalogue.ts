/** What a folder holds. Without it, each of thousands of files would have all the others parsed again. */
import { join } from 'node:path';
import { entryOf, groupBy, isFailure } from '../../model/index.js';
import type { Folder, FolderEntry } from '../format.js';
import { type SourceFile, versionOf } from '../support/source-file.js';
import { TwinFinder } from '../support/twins.js';
import { type Container, type Entry, entryOfFile, isLikely, type Result } from './entry.js';
import { decidingOf, type Execution, type FolderRun, runsOf } from './runs.js';

/** Beyond the folder that is being read. */
const MOST_REMEMBERED = 50_000;

export interface Place {
  run: FolderRun;
  execution?: Execution;
}

/** The folder's files as runs. */
class Layout {
  readonly runs: FolderRun[];
  readonly places = new Map<Entry, Place>();
  /** The runs in which a fixture failed without failing its test, and those of which a file cannot be read. */
  readonly withFailedFixture = new Set<FolderRun>();
  readonly withBrokenFile = new Set<FolderRun>();
  private readonly byUuid: Map<string | undefined, (Result | Container)[]>;
  private readonly finders = new Map<FolderRun, TwinFinder>();

  constructor(entries: readonly Entry[]) {
    this.runs = runsOf(
      entries.flatMap((entry) =>
        entry.kind === 'result' || (entry.kind === 'globals' && entry.errors[0]) ? entry : [],
      ),
    );
    this.byUuid = groupBy(
      entries.filter((entry) => entry.kind === 'result' || entry.kind === 'container'),
      ({ uuid }) => uuid,
    );
    for (const run of this.runs) {
      for (const globals of run.globals) this.places.set(globals, { run });
      for (const execution of run.executions)
        for (const result of execution) this.places.set(result, { run, execution });
    }
    for (const entry of entries) {
      if (entry.kind === 'container' && entry.hasFailed) this.noteFailedFixture(entry);
      const run = entry.kind === 'broken' && this.runs.findLast(({ period }) => period.start <= entry.start);
      const owner = run === false ? undefined : (run ?? this.runs[0]);
      if (!owner) continue;
      this.withBrokenFile.add(owner);
      this.places.set(entry, { run: owner });
    }
  }

  resultsIn(container: Container): Result[] {
    const found = new Set<Result | Container>([container]);
    for (const each of found) {
      for (const uuid of each.kind === 'container' ? each.children : [])
        for (const child of this.byUuid.get(uuid) ?? []) found.add(child);
    }
    return [...found].filter((each) => each.kind === 'result');
  }

  /** Over every attempt, since some runners list each as a test. */
  finderOf(run: FolderRun): TwinFinder {
    return entryOf(this.finders, run, () => new TwinFinder(run.executions.flat()));
  }

  private noteFailedFixture(container: Container): void {
    for (const result of this.resultsIn(container)) {
      const { run, execution } = this.places.get(result) ?? {};
      if (run && execution && decidingOf(execution) === result && !isFailure(result.outcome))
        this.withFailedFixture.add(run);
    }
  }
}

export class Catalogue {
  private readonly files = new Map<string, { version: string; entry: Entry | undefined }>();
  private readonly parents = new Map<string, Set<Container>>();
  private current: Layout | undefined;
  private sizeWhenListed = 0;
  private readonly listings = new WeakSet<readonly FolderEntry[]>();

  constructor(private readonly directory: string) {}

  get size(): number {
    return this.files.size;
  }

  get layout(): Layout {
    return (this.current ??= new Layout([...this.files.values()].flatMap(({ entry }) => entry ?? [])));
  }

  entryAt(path: string): Entry | undefined {
    return this.files.get(path)?.entry;
  }

  /** Takes in a file. Returns whether it is new or has changed. */
  note(file: SourceFile): boolean {
    const known = this.files.get(file.path);
    const version = versionOf(file);
    if (known?.version === version) {
      // The system may refuse a read for a while without the file ever changing.
      if (known.entry?.kind === 'broken' && known.entry.reason === 'io_error') this.add(file);
      return false;
    }
    this.add(file);
    return true;
  }

  /** Goes through the whole folder. Between times each new file is offered, but none that has gone. */
  list(folder: Folder): void {
    const gone = new Set(this.files.keys());
    for (const { name } of folder.list(this.directory)) {
      const path = join(this.directory, name);
      const file = gone.has(path) || name.endsWith('.json') ? folder.file(path) : undefined;
      if (file && (gone.delete(path) || isLikely(file))) this.note(file);
    }
    for (const path of gone) this.remove(path);
    this.sizeWhenListed = this.size;
  }

  /** Takes in the results that have not been offered yet. */
  catchUp(folder: Folder): void {
    const listing = folder.list(this.directory);
    if (this.listings.has(listing)) return;
    this.listings.add(listing);
    for (const { name } of listing) {
      const path = join(this.directory, name);
      const file = name.endsWith('-result.json') && !this.files.has(path) ? folder.file(path) : undefined;
      if (file) this.add(file);
    }
  }

  /** Lists the folder again if any of these has gone or changed, or if many may have. Returns whether it did. */
  refresh(entries: readonly Entry[], folder: Folder): boolean {
    const isStale =
      this.size > 2 * this.sizeWhenListed ||
      entries.some(({ path }) => folder.versionOf(path) !== this.files.get(path)?.version);
    if (isStale) this.list(folder);
    return isStale;
  }

  containersOf(result: Result): Container[] {
    const found = new Set<Result | Container>([result]);
    for (const { uuid } of found)
      for (const parent of (uuid === undefined ? undefined : this.parents.get(uuid)) ?? []) found.add(parent);
    return [...found].filter((each) => each.kind === 'container');
  }

  private add(file: SourceFile): void {
    this.remove(file.path);
    const entry = entryOfFile(file);
    this.files.set(file.path, { version: versionOf(file), entry });
    if (entry?.kind !== 'container') return;
    for (const child of entry.children) entryOf(this.parents, child, () => new Set()).add(entry);
  }

  private remove(path: string): void {
    const entry = this.entryAt(path);
    this.files.delete(path);
    this.current = undefined;
    if (entry?.kind !== 'container') return;
    for (const child of entry.children) {
      const parents = this.parents.get(child);
      if (parents?.delete(entry) && parents.size === 0) this.parents.delete(child);
    }
  }
}

const shelves = new WeakMap<object, Map<string, Catalogue>>();

/** `owner` is what the catalogue lasts as long as. */
export function catalogueOf(directory: string, folder: Folder, owner: object = folder): Catalogue {
  const shelf = shelves.get(owner) ?? new Map<string, Catalogue>();
  shelves.set(owner, shelf);
  const known = shelf.get(directory);
  if (known) return known;
  let remembered = [...shelf.values()].reduce((sum, { size }) => sum + size, 0);
  for (const [oldest, { size }] of shelf) {
    if (remembered <= MOST_REMEMBERED) break;
    shelf.delete(oldest);
    remembered -= size;
  }
  const catalogue = new Catalogue(directory);
  catalogue.list(folder);
  shelf.set(directory, catalogue);
  return catalogue;
}
