// Some runners write each try of a test as a case of its own. Here they become the attempts of one test.
import { groupBy, isFailure } from '../../model/index.js';
import { asCount } from '../support/json.js';
import { someOf } from '../support/values.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';
import type { Case } from './case.js';
import type { Writer } from './dialect.js';
import { totalOf } from './verdict.js';

/** A case that has its identity. Repeats share a `title`. */
export interface Entry extends Case {
  title: string;
  element: XmlElement;
  suite: XmlElement;
}

/** The tries of one test, in order, and the one that decides it. */
interface Tries {
  entries: Entry[];
  deciding: Entry | undefined;
}

/** `junit_suite_name` renames pytest's suite, but it always has these attributes in this order. */
const PYTEST_ATTRIBUTES = 'name,errors,failures,skipped,tests,time,timestamp,hostname';

const hasFailed = ({ test }: Entry): boolean => isFailure(test.outcome);
const goNameOf = ({ element }: Entry): string => attributeOf(element, 'name') ?? '';
const repeatsIn = (entries: readonly Entry[]): Entry[][] => [
  ...groupBy(entries, ({ title }) => title).values(),
];

export function isPytest(suite: XmlElement, writer: Writer): boolean {
  return writer === 'pytest' || Object.keys(suite.attributes).join() === PYTEST_ATTRIBUTES;
}

/** pytest's retry plugins leave an empty case for each try that failed, which the suite's total leaves out. */
function pytestTries(entries: Entry[], suite: XmlElement): Tries[] {
  const total = asCount(attributeOf(suite, 'tests')) ?? 0;
  // --keep-duplicates and --dist=each run a test several times, and count each.
  if (total === entries.length && !(entries.some(hasFailed) && totalOf(suite) === 0)) return [];
  const places = new Map(entries.map((entry, place) => [entry, place]));
  const isAdjacent = (repeats: Entry[]): boolean =>
    repeats.every((entry, at) => at === 0 || repeats[at - 1] === entries[(places.get(entry) ?? 0) - 1]);
  // Subtests raise the total too. It then proves nothing, and only neighbours are taken for retries.
  const retried = repeatsIn(entries).filter((repeats) => total < entries.length || isAdjacent(repeats));
  for (const { test } of retried.flatMap((repeats) => repeats.slice(0, -1))) {
    if (test.outcome === 'passed') test.outcome = 'failed';
  }
  return retried.map((repeats) => ({ entries: repeats, deciding: repeats.at(-1) }));
}

/** A retry never follows a pass, so each pass ends a test. A skip does not undo the failure before it. */
function chainsOf(repeats: Entry[]): Tries[] {
  const chains: Entry[][] = [[]];
  for (const entry of repeats) {
    chains.at(-1)?.push(entry);
    if (entry.test.outcome === 'passed') chains.push([]);
  }
  return chains.map((entries) => ({
    entries,
    deciding: entries.findLast(({ test }) => test.outcome !== 'skipped'),
  }));
}

/** go-junit-report, which never runs a test again, numbers its suites. */
function isGotestsum(suite: XmlElement): boolean {
  const properties = childrenNamed(suite, 'properties').flatMap(({ children }) => children);
  return !('id' in suite.attributes) && properties.some(({ attributes }) => attributes.name === 'go.version');
}

/** `go test -count` runs every test again, even after a pass. */
function showsCount(entries: readonly Entry[]): boolean {
  const names = entries.map(goNameOf);
  const parents = new Set(names.filter((name) => name.includes('/')).map((name) => name.split('/', 1)[0]));
  const tests = repeatsIn(entries.filter((entry) => /^(?!TestMain$)[^/]+$/.test(goNameOf(entry))));
  const ranOnAfterPass = (repeats: Entry[]): boolean =>
    !repeats.some(hasFailed) ||
    repeats.filter((entry) => !hasFailed(entry) && !parents.has(goNameOf(entry))).length > 1;
  return tests.every((repeats) => repeats.length > 1) && tests.some(ranOnAfterPass);
}

/** gotestsum lists failures before passes, and runs a parent again for each of its subtests that failed. */
function gotestsumTries(entries: Entry[]): Tries[] {
  const parents = new Map<string, { hasFailure: boolean }>();
  for (const [name, repeats] of groupBy(entries, goNameOf)) {
    for (let at = name.indexOf('/'); at > 0; at = name.indexOf('/', at + 1)) {
      const parent = name.slice(0, at);
      parents.set(parent, {
        hasFailure: repeats.every(hasFailed) || parents.get(parent)?.hasFailure === true,
      });
    }
  }
  return [...groupBy(entries, goNameOf)].flatMap(([name, repeats]) => {
    const parent = parents.get(name);
    if (!repeats.some(hasFailed)) return [];
    if (!parent) return chainsOf(repeats);
    return { entries: repeats, deciding: parent.hasFailure ? repeats.findLast(hasFailed) : repeats.at(-1) };
  });
}

/** The first try gives its key and id: they are those that the test has when it needs no second. */
function fold(first: Entry, { entries, deciding = first }: Tries): void {
  const { test } = deciding;
  const others = entries.flatMap((entry) =>
    entry.attempts.map((attempt) => {
      if (attempt !== entry.test) return attempt;
      const { outcome, startTime, timeEstimated, durationMs, explanation, artifacts } = attempt;
      return entry === deciding
        ? undefined
        : { outcome, startTime, timeEstimated, durationMs, explanation, artifacts };
    }),
  );
  const merged = {
    ...test,
    key: first.test.key,
    id: first.test.id,
    flaky: test.outcome === 'passed' && (test.flaky || entries.some(hasFailed)),
    attempts: others.length,
    otherAttempts: someOf(others),
    secrets: someOf(entries.flatMap((entry) => entry.test.secrets ?? [])),
  };
  first.attempts = others.map((attempt) => attempt ?? merged);
  first.test = merged;
}

/** Folds the repeats that are certainly retries and, if asked, all that can be. Returns the entries that remain. */
export function foldRepeats(entries: Entry[], writer: Writer, isAsked: boolean): Entry[] {
  // Playwright writes its retries within a case, so there a repeat is another trial.
  if (writer === 'playwright' || new Set(entries.map(({ title }) => title)).size === entries.length)
    return entries;
  const folded = new Set<Entry>();
  const foldAll = (tests: Tries[]): void => {
    for (const tries of tests) {
      const [first, ...later] = tries.entries;
      if (!first || !tries.deciding || later.length === 0) continue;
      fold(first, tries);
      for (const entry of later) folded.add(entry);
    }
  };
  const remaining = (): Entry[] => entries.filter((entry) => !folded.has(entry));
  let isCounted: boolean | undefined;
  for (const [suite, own] of groupBy(entries, (entry) => entry.suite)) {
    if (isGotestsum(suite)) {
      if (!(isCounted ??= showsCount(entries)) && !showsCount(own)) foldAll(gotestsumTries(own));
    } else if (isPytest(suite, writer)) foldAll(pytestTries(own, suite));
  }
  if (isAsked) foldAll(repeatsIn(remaining()).flatMap(chainsOf));
  return remaining();
}
