/** Synthetic TRX. Times are seconds after `TRX_START`. */
import { element } from './robot.js';

export const TRX_START = Date.parse('2026-11-02T02:00:00Z');

const stamp = (seconds) =>
  new Date(TRX_START + seconds * 1000 - 5 * 3_600_000).toISOString().replace('Z', '0000-05:00');

export function trxResult(name, { from = 1.25, to = from + 0.5, message, stack = '', rows, ...given } = {}) {
  const attributes = {
    executionId: `run-of-${name}`,
    testId: 'cart',
    testName: name,
    duration: '00:00:00.5000000',
    startTime: stamp(from),
    endTime: stamp(to),
    outcome: message ? 'Failed' : 'Passed',
    ...given,
  };
  const error = `<Output><ErrorInfo><Message>${message}</Message><StackTrace>${stack}</StackTrace></ErrorInfo></Output>`;
  return element(
    'UnitTestResult',
    attributes,
    message ? error : [],
    rows ? element('InnerResults', {}, rows) : [],
  );
}

export function trxReport(
  results,
  { id = 'run-1', framework = 'net8.0', outcome = 'Completed', error } = {},
) {
  const method = {
    codeBase: `C:\\ci\\bin\\Debug\\${framework}\\Shop.dll`,
    className: 'Shop.CartTests',
    name: 'Totals',
  };
  const info = `<RunInfos><RunInfo outcome="Error"><Text>${error}</Text></RunInfo></RunInfos>`;
  const root = element(
    'TestRun',
    { id, name: 'ci@runner', xmlns: 'http://microsoft.com/schemas/VisualStudio/TeamTest/2010' },
    element('Times', { start: stamp(0), finish: stamp(10) }),
    element('Results', {}, results),
    element('TestDefinitions', {}, element('UnitTest', { id: 'cart' }, element('TestMethod', method))),
    element('ResultSummary', { outcome }, error ? info : []),
  );
  return `<?xml version="1.0" encoding="utf-8"?>\n${root}\n`;
}
