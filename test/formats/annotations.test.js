import { describe, expect, it } from 'vitest';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { attempt, playwrightReport, spec } from '../support/playwright.js';
import { readFiles } from '../support/read.js';

const testsIn = (files) => readFiles(files).runs[0].tests;
const marksIn = (files) =>
  testsIn(files).map((test) => [test.owner, test.attributes?.['testrun.test.issues']]);
const note = (type, description) => ({ type, description });
const property = (name, value) => `<properties><property name="${name}" value="${value}"/></properties>`;
const annotated = (title, annotations) => spec(title, 'expected', undefined, { annotations });

describe("a test's own owner and issues", () => {
  it("come from Playwright's annotations and tags, the closest first", () => {
    const issue = note('issue', 'https://bugs.test/12');
    const report = playwrightReport([
      { ...annotated('a', [note('owner', 'web'), note('Owner', '@acme/cart'), issue]), tags: ['owner:qa'] },
      { ...spec('b'), tags: ['@smoke', '@owner:payments', 'issue:SHOP-3'] },
      spec('c', 'expected', [attempt('passed', { annotations: [note('owner', 'qa@acme.test'), issue] })], {
        annotations: [issue],
      }),
      annotated('d', [note('owner')]),
    ]);
    expect(marksIn({ 'report.json': report })).toEqual([
      ['@acme/cart', ['https://bugs.test/12']],
      ['payments', ['SHOP-3']],
      ['qa@acme.test', ['https://bugs.test/12']],
      [undefined, undefined],
    ]);
  });

  it("come from CTRF's labels, tags and extra", () => {
    const tests = [
      { labels: { owner: ['web', 'qa'], issue: ['A-1', 'A-2'] } },
      { tags: ['@owner:payments'] },
      { extra: { annotations: [note('owner', 'search')] } },
      { extra: { owner: { id: 1 } } },
    ].map((fields, index) => ({ name: `t${index}`, status: 'passed', duration: 1, ...fields }));
    expect(marksIn({ 'ctrf-report.json': { reportFormat: 'CTRF', results: { tests } } })).toEqual([
      ['web', ['A-1', 'A-2']],
      ['payments', undefined],
      ['search', undefined],
      [undefined, undefined],
    ]);
  });

  it("come from JUnit's properties, a title's tags, or the suite", () => {
    const suite = junitSuite([
      property('owner', 'web'),
      junitCase('a', {}, property('owner', '@acme/cart')),
      junitCase('b @owner:payments'),
      junitCase('c', {}, property('tags', 'slow, owner:search')),
      junitCase('d', {}, property('issue', 'SHOP-12')),
    ]);
    expect(marksIn({ 'junit.xml': junitReport(suite) })).toEqual([
      ['@acme/cart', undefined],
      ['payments', undefined],
      ['search', undefined],
      ['web', ['SHOP-12']],
    ]);
  });

  it('are no part of its key or id', () => {
    const [first, second] = ['web', 'qa'].map(
      (owner) => testsIn({ 'report.json': playwrightReport([annotated('a', [note('owner', owner)])]) })[0],
    );
    expect(second).toEqual({ ...first, owner: 'qa' });
  });
});
