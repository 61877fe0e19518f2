import { type Attempt, type Group, idOf, isFailure, keyOf, type Test } from '../../model/index.js';
import { ownerIn } from '../support/annotations.js';
import { idOfTitles, pathSegments } from '../support/names.js';
import { occurrenceCounter } from '../support/values.js';
import { casesOf, explanationOf, type FileContext, readCase } from './case.js';
import { annotationsOf } from './properties.js';
import { type Entry, foldRepeats, isPytest } from './repeats.js';
import { layOut, totalDuration } from './times.js';
import {
  casesBelow,
  commentsOnFailure,
  countsUnseenFailure,
  faultsOf,
  isPlaceholder,
  judgeOf,
  totalOf,
  type Verdict,
} from './verdict.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

const SUITES = ['testsuite', 'testsuites'];
const ABSOLUTE_PATH = /^([\\/]|[A-Za-z]:[\\/])/;

/** A checkout lies somewhere else on every machine, so only the end of an absolute path identifies a suite. */
function portable(name: string): string {
  return ABSOLUTE_PATH.test(name) ? (pathSegments(name).at(-1) ?? '') : name.replaceAll('\\', '/');
}

/** The first timestamp in a file that is no placeholder. */
export function firstStamp(element: XmlElement, file: FileContext): string | undefined {
  let stamp = file.times.stamp(element);
  for (const child of childrenNamed(element, 'testsuite', 'testsuites', 'testcase'))
    stamp ??= firstStamp(child, file);
  return stamp;
}

function holdsResults({ children }: XmlElement): boolean {
  return children.some(
    (child) => child.name === 'testcase' || SUITES.includes(child.name) || holdsResults(child),
  );
}

/** Walks the suites of one file, giving each test its identity and, where the file has any time, a start. */
export class Suites {
  tests: Test[] = [];
  readonly groups = new Map<string, Group>();
  /** Why suites failed outside any test. */
  readonly failures: string[] = [];
  readonly secrets: string[] = [];
  startTime: number | undefined;
  /** The key of the first case that is in its proper place. */
  firstKey: string | undefined;
  isInterrupted = false;
  private readonly entries: Entry[] = [];
  private readonly visited: { suite: XmlElement; path: string[] }[] = [];
  private readonly strays: (() => void)[] = [];
  private readonly occurrenceOf = occurrenceCounter();
  private readonly owners = new Map<XmlElement, string | undefined>();
  /** mocha-junit-reporter names the spec file only on the empty suite that comes before the others. */
  private specFile: string | undefined;

  constructor(private readonly file: FileContext) {}

  /** `stamp` tells this execution from others. */
  readAll(root: XmlElement, stamp: string, foldsRepeats: boolean): void {
    this.read(root, [], stamp);
    this.firstKey = this.entries[0]?.test.key;
    // Keys number the repeats of a name in the order of reading. Whatever is read in addition must come last.
    for (const readStray of this.strays) readStray();
    const named = this.entries.filter(({ element }) => !isPlaceholder(element));
    this.isInterrupted = named.length < this.entries.length;
    this.tests = foldRepeats(named, this.file.writer, foldsRepeats).map(({ test }) => test);
    for (const { reason, name } of this.tests) {
      if (reason === 'load_error') this.failures.push(`${name} did not load.`);
    }
    if (this.failures.length === 0 && !this.tests.some(({ outcome }) => isFailure(outcome)))
      this.heedTotals(root, foldsRepeats);
  }

  /** Returns the attempts below the element, in order. */
  private read(element: XmlElement, parents: string[], inherited: string): Attempt[] {
    const { times, writer } = this.file;
    const name = element.name === 'testsuites' ? undefined : attributeOf(element, 'name');
    const path = name === undefined ? parents : [...parents, portable(name)];
    const stamp = times.stamp(element) ?? inherited;
    if (writer === 'mocha') this.specFile = attributeOf(element, 'file') ?? this.specFile;
    const known = this.failures.length;
    const judge = judgeOf(element);
    const attempts = [
      ...casesOf(element).flatMap((child) => this.readTest(child, judge(child), element, path, stamp)),
      ...childrenNamed(element, ...SUITES).flatMap((child) => this.read(child, path, stamp)),
    ];
    const holders = element.children.filter((child) => !SUITES.includes(child.name) && holdsResults(child));
    for (const holder of holders) this.strays.push(() => this.read(holder, path, stamp));
    if (element.name !== 'testcase') {
      this.visited.push({ suite: element, path });
      const isEmpty = attempts.length === 0 && this.failures.length === known;
      this.noteFailure(element, path, isEmpty && casesBelow(element).length === 0);
    }
    // Playwright repeats the run's start on every suite.
    if (writer !== 'playwright') this.place(attempts, times.start(element), times.duration(element));
    else if (element.name === 'testsuites') {
      this.place(attempts, times.start(childrenNamed(element, 'testsuite')[0]), times.duration(element));
    }
    return attempts;
  }

  private place(attempts: Attempt[], timestamp: number | undefined, durationMs: number | undefined): void {
    if (timestamp === undefined) return;
    // Vitest's timestamp is when the report was written.
    const start =
      this.file.writer === 'vitest' ? timestamp - (durationMs ?? totalDuration(attempts)) : timestamp;
    this.startTime = Math.min(this.startTime ?? start, start);
    layOut(attempts, start, durationMs);
  }

  private noteFailure(suite: XmlElement, path: string[], isEmpty: boolean): void {
    const errors = faultsOf(suite);
    if (errors.length === 0 && !(isEmpty && totalOf(suite))) return;
    const cause = explanationOf(errors, this.secrets) ?? 'It reports a failure outside any test.';
    this.failures.push(`${path.at(-1) ?? 'The suite'}: ${cause}`);
  }

  /** Totals are too unreliable to count by, but a run is not green against their word. */
  private heedTotals(root: XmlElement, foldsRepeats: boolean): void {
    // pytest counts no try that it forgave.
    const isExact = (suite: XmlElement): boolean => !foldsRepeats && isPytest(suite, this.file.writer);
    const failed = this.visited.find(
      ({ suite }) => countsUnseenFailure(suite) || (totalOf(suite) && isExact(suite)),
    );
    if (failed || commentsOnFailure(root))
      this.failures.push(
        `${failed?.path.at(-1) ?? 'The report'}: Its totals count a failure that no test shows.`,
      );
  }

  private readTest(
    element: XmlElement,
    verdict: Verdict,
    suite: XmlElement,
    path: string[],
    stamp: string,
  ): Attempt[] {
    const { test, attempts } = readCase(element, verdict, this.file);
    const isPlaywright = this.file.writer === 'playwright';
    const host = attributeOf(suite, 'hostname');
    if (isPlaywright && host !== undefined) {
      test.platform = host;
      test.name = test.name.replace(`› [${host}] `, '› ');
    }
    // Ant's merged report shortens a suite's name to that of its class.
    const owner = `.${attributeOf(element, 'classname') ?? ''}`;
    const suites = path.filter((name) => !owner.endsWith(`.${name}`));
    const identity = idOfTitles(this.specFile && portable(this.specFile), ...suites, test.name);
    const occurrence = this.occurrenceOf(identity + (test.platform ?? ''));
    // Playwright allows no two tests one name, so there a repeated name is the same test run again.
    test.id = occurrence === 0 || isPlaywright ? identity : idOf(identity, occurrence);
    const execution = keyOf(identity, host, this.file.times.stamp(element) ?? stamp, test.durationMs);
    test.key = keyOf('junit', execution, this.occurrenceOf(execution));
    if (this.specFile !== undefined)
      test.attributes = { 'code.file.path': this.specFile, ...test.attributes };
    if (!this.owners.has(suite)) this.owners.set(suite, ownerIn(annotationsOf(suite)));
    test.owner ??= this.owners.get(suite);
    // Playwright's suites are files, which projects and shards split.
    const group = isPlaywright ? undefined : path.at(-1);
    if (group && !this.groups.has(group))
      this.groups.set(group, { key: keyOf('suite', test.key), name: group });
    test.group = group || undefined;
    if (test.startTime !== undefined) this.startTime = Math.min(this.startTime ?? Infinity, test.startTime);
    this.entries.push({ test, attempts, title: identity + (host ?? ''), element, suite });
    return attempts;
  }
}
