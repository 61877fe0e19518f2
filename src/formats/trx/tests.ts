import { join } from 'node:path';
import { groupBy, idOf, isFailure, keyOf, type Test } from '../../model/index.js';
import type { Losses } from '../support/losses.js';
import { idOfTitles } from '../support/names.js';
import { asTime, occurrenceCounter } from '../support/values.js';
import { attributeOf, type XmlElement } from '../support/xml.js';
import { below, hasKnownOutcome, readResult, shortNameOf } from './result.js';
import { statedDurationOf, timesOf } from './times.js';

interface Entry {
  result: XmlElement;
  definition: XmlElement | undefined;
}

function resultsIn(holders: XmlElement[]): XmlElement[] {
  return holders.flatMap(({ children }) => children.filter(({ name }) => name.includes('TestResult')));
}

function rowsOf(result: XmlElement): XmlElement[] {
  return resultsIn(below(result, 'InnerResults'));
}

function withRows(result: XmlElement): XmlElement[] {
  return [result, ...rowsOf(result).flatMap(withRows)];
}

/** Every result, those that only sum up their rows included. */
function entriesOf(root: XmlElement): Entry[] {
  const definitions = new Map(
    below(root, 'TestDefinitions').flatMap(({ children }) =>
      children.map((each) => [each.attributes.id, each]),
    ),
  );
  return resultsIn(below(root, 'Results')).flatMap((top) =>
    withRows(top).map((result) => ({
      result,
      definition: definitions.get(result.attributes.testId) ?? definitions.get(top.attributes.testId),
    })),
  );
}

function windowOf({ result: { attributes }, definition }: Entry): string {
  const method = attributeOf(below(definition, 'TestMethod')[0], 'name');
  return [method, attributes.startTime, attributes.endTime].join(' ');
}

/** `stamp` stands in for the id of an execution that has none. */
export function testsOf(root: XmlElement, directory: string, stamp: string, losses: Losses): Test[] {
  const deployment = attributeOf(below(root, 'TestSettings', 'Deployment')[0], 'runDeploymentRoot');
  const attachments = join(directory, deployment ?? '', 'In');
  const hasFailed = (result: XmlElement): boolean => isFailure(readResult(result, undefined, '').outcome);
  // A data-driven test counts as its rows, and itself only for a failure that none of them shows.
  const isCounted = ({ result }: Entry): boolean =>
    rowsOf(result).length === 0 || (hasFailed(result) && !rowsOf(result).flatMap(withRows).some(hasFailed));
  // The logger writes results in no fixed order, and rows of one name are told apart by theirs.
  const entries = entriesOf(root)
    .filter(isCounted)
    .map((entry) => ({ ...entry, start: asTime(entry.result.attributes.startTime) ?? 0 }))
    .sort((a, b) => a.start - b.start);
  const windows = groupBy(entries, windowOf);
  const occurrenceOf = occurrenceCounter();
  return entries.map((entry) => {
    const { result, definition } = entry;
    if (!hasKnownOutcome(result))
      losses.add('invalid', `the result at line ${result.line} has an unknown outcome`);
    const test = readResult(result, definition, attachments);
    const identity = idOfTitles(test.name);
    const occurrence = occurrenceOf(identity + (test.platform ?? ''));
    const { executionId = stamp, startTime } = result.attributes;
    const execution = keyOf(executionId, identity, startTime);
    return {
      ...test,
      ...timesOf(result, (windows.get(windowOf(entry))?.length ?? 0) > 1),
      key: keyOf('trx', execution, occurrenceOf(execution)),
      id: occurrence === 0 ? identity : idOf(identity, occurrence),
    };
  });
}

/** Each result as a JUnit logger may write it: by its display name or its method's, and with its stated duration. */
export function junitFormsOf(root: XmlElement): Test[] {
  return entriesOf(root).flatMap(({ result, definition }) => {
    const title = shortNameOf(result, definition);
    const method = attributeOf(below(definition, 'TestMethod')[0], 'name') ?? title;
    const names = new Set([title, method, method + (/\(.*/s.exec(title)?.[0] ?? '')]);
    const { outcome } = readResult(result, undefined, '');
    const durationMs = statedDurationOf(result);
    return [...names].map((name) => ({ key: '', id: '', name, outcome, flaky: false, durationMs }));
  });
}
