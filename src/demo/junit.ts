// An ordinary unit test suite, with a flaky test, a skipped one, a bad build and a test that grows slower.
import { type DemoFile, during, inTurn, iso, reportFolderOf, type Round, totalMs } from './round.js';

const CLASSES = {
  'orders.PricingTest': ['addsTax', 'roundsToCents', 'appliesBulkDiscount', 'convertsCurrency'],
  'orders.StockTest': ['reservesItems', 'releasesOnCancel', 'refusesOverselling', 'importsSupplierFeed'],
  'orders.WebhookTest': ['signsPayload', 'retriesDelivery', 'dropsDuplicates', 'rotatesKeys'],
};

function resultOf(name: string, round: Round): string {
  if (name === 'rotatesKeys') return '<skipped message="Needs a key service"/>';
  if (name === 'roundsToCents' && during(round, -21, -20))
    return '<failure type="AssertionError" message="expected 19.99 but was 20.00"/>';
  if (name === 'reservesItems' && round.act === -9)
    return '<error type="ConnectException" message="The database refused the connection"/>';
  if (name === 'retriesDelivery' && round.random.chance(0.3))
    return '<flakyFailure type="TimeoutException" message="No delivery within 2 seconds"/>';
  return '';
}

export function unitTestFiles(round: Round, suite: string): DemoFile[] {
  const classes = Object.entries(CLASSES).map(([className, names]) => {
    const cases = names.map((name) => {
      const slowdown = name === 'importsSupplierFeed' && during(round, -2, 6) ? 6000 : 0;
      const ms = round.random.between(8, 60) * name.length + slowdown;
      const head = `<testcase classname="${className}" name="${name}" time="${ms / 1000}">`;
      return { ms, xml: `    ${head}${resultOf(name, round)}</testcase>` };
    });
    return { className, cases, ms: totalMs(cases) };
  });
  const lines = inTurn(classes, round.time - totalMs(classes)).flatMap(
    ([{ className, cases, ms }, start]) => [
      `  <testsuite name="${className}" tests="${cases.length}" timestamp="${iso(start)}" time="${ms / 1000}">`,
      ...cases.map(({ xml }) => xml),
      '  </testsuite>',
    ],
  );
  const content = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites name="Synthetic orders API">',
    ...lines,
    '</testsuites>\n',
  ].join('\n');
  return [{ path: `${reportFolderOf(suite, round)}/junit.xml`, content, mtimeMs: round.time }];
}
