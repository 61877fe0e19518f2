import { type Attempt, type Group, idOf, keyOf, type Test } from '../../model/index.js';
import { asCount } from '../support/json.js';
import { idOfTitles, pathSegments } from '../support/names.js';
import { occurrenceCounter } from '../support/values.js';
import { casesOf, explanationOf, type FileContext, readCase } from './case.js';
import { layOut, totalDuration } from './times.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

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

/** Walks the suites of one file, giving each test its identity and, where the file has any time, a start. */
export class Suites {
  readonly tests: Test[] = [];
  readonly groups = new Map<string, Group>();
  /** Why suites failed outside any test. */
  readonly failures: string[] = [];
  readonly secrets: string[] = [];
  startTime: number | undefined;
  private readonly occurrenceOf = occurrenceCounter();
  /** mocha-junit-reporter names the spec file only on the empty suite that comes before the others. */
  private specFile: string | undefined;

  constructor(private readonly file: FileContext) {}

  /** `stamp` tells this execution from others. Returns the attempts below the element, in order. */
  read(element: XmlElement, parents: string[], inherited: string): Attempt[] {
    const { times, writer } = this.file;
    const name = element.name === 'testsuite' ? attributeOf(element, 'name') : undefined;
    const path = name === undefined ? parents : [...parents, portable(name)];
    const stamp = times.stamp(element) ?? inherited;
    if (writer === 'mocha') this.specFile = attributeOf(element, 'file') ?? this.specFile;
    const known = this.failures.length;
    const attempts = [
      ...casesOf(element).flatMap((child) => this.readTest(child, element, path, stamp)),
      ...childrenNamed(element, 'testsuite', 'testsuites').flatMap((child) => this.read(child, path, stamp)),
    ];
    this.noteFailure(element, path, attempts.length === 0 && this.failures.length === known);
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

  /** Totals are unreliable, so they are heeded only where there is no case to count. */
  private noteFailure(suite: XmlElement, path: string[], isEmpty: boolean): void {
    const errors = childrenNamed(suite, 'error', 'failure');
    const countsFailures = ['errors', 'failures'].some((total) => asCount(attributeOf(suite, total)));
    if (errors.length === 0 && !(isEmpty && countsFailures)) return;
    const cause = explanationOf(errors, this.secrets) ?? 'It reports a failure outside any test.';
    this.failures.push(`${path.at(-1) ?? 'The suite'}: ${cause}`);
  }

  private readTest(element: XmlElement, suite: XmlElement, path: string[], stamp: string): Attempt[] {
    const { test, attempts } = readCase(element, this.file);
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
    // Playwright's suites are files, which projects and shards split.
    const group = isPlaywright ? undefined : path.at(-1);
    if (group && !this.groups.has(group))
      this.groups.set(group, { key: keyOf('suite', test.key), name: group });
    test.group = group || undefined;
    if (test.reason === 'load_error') this.failures.push(`${test.name} did not load.`);
    if (test.startTime !== undefined) this.startTime = Math.min(this.startTime ?? Infinity, test.startTime);
    this.tests.push(test);
    return attempts;
  }
}
