import { describe, expect, it } from 'vitest';
import { causeOf } from '../../src/history/explain/cause.js';
import { readFiles } from '../support/read.js';
import { result, step } from './results.js';

const causeFor = (explanation, name = 'a test') => causeOf(result('failed', { name, explanation }), 'junit');
/** How many causes the messages have, each in a test of its own. */
function causesAmong(messages) {
  const ids = messages.map((message, at) => causeFor(message, `test ${at}`).id);
  return new Set(ids).size;
}

const BUTTON = "getByRole('button', { name: 'Sign in' })";
const click = (locator, log = '') =>
  `TimeoutError: locator.click: Timeout 300ms exceeded.\nCall log:\n  - waiting for ${locator}\n${log}\n    at /ci/a.spec.js:3:15`;
const response = (url, status) =>
  `Error: expect(response).toBeOK() failed\n\nCall log:\n→ GET ${url}\n← ${status}\n\nResponse text:\n${url.length}x\n\n    at /ci/a.spec.js:8:2`;
const vitest = (...frames) =>
  `AssertionError: expected 1 to be 2 // Object.is equality\n\n- Expected\n+ Received\n\n- 2\n+ 1\n\n${frames.map((frame) => ` ❯ ${frame}`).join('\n')}`;
const java = (error, ...frames) =>
  [error, 'org.junit.jupiter.api.Assertions.fail(Assertions.java:5)', ...frames].join('\n\tat ');
const JAVA_COMPARISON = 'org.opentest4j.AssertionFailedError: expected: <2> but was: <1>';
const inHelper = (message) => `Error: ${message}\n    at call (/ci/api.js:4:9)`;

describe('one cause', () => {
  it.each([
    [
      'a renamed button, however it is met',
      [
        click(BUTTON),
        `Test timeout of 2500ms exceeded.\n\nError: locator.fill: Test timeout of 2500ms exceeded.\nCall log:\n  - waiting for ${BUTTON}`,
        `Error: expect(locator).toBeVisible() failed\n\nLocator: ${BUTTON}\nExpected: visible\nTimeout: 200ms\nError: element(s) not found`,
        `b.spec.js:5:1 › pays ─────\n\n    Error: boom\n\n    Retry #1 ─────\n\n    ${click(BUTTON)}\n\n    attachment #1: trace ───`,
      ],
    ],
    [
      "an endpoint's 500",
      [
        response('http://127.0.0.1:38065/api/orders/12', '500 Oops'),
        response('http://localhost:3000/api/orders/40411', '500 Oops'),
      ],
    ],
    [
      'a request that tests make themselves',
      ['a', 'b'].map((file) => `Error: POST /api/pay returned 500\n ❯ ${file}.test.js:8:30`),
    ],
    [
      'a shared helper',
      [vitest('total helpers.js:1:42', 'a.test.js:4:2'), vitest('total helpers.js:9:1', 'b.test.js:7:2')],
    ],
    [
      'a Java helper',
      ['one', 'two'].map((name, at) =>
        java(
          JAVA_COMPARISON,
          `shop.Checks.total(Checks.java:${at})`,
          `shop.CartTest.${name}(CartTest.java:4)`,
        ),
      ),
    ],
    [
      'a Python traceback',
      ['/home/a', '/builds/b'].map(
        (root, at) =>
          `Traceback (most recent call last):\n  File "${root}/t${at}.py", line 2, in test_${at}\n    load()\n  File "${root}/db.py", line ${at}, in load\n    raise E\nKeyError: 'user'`,
      ),
    ],
    [
      'ids',
      ['7', '-1234.50', '3f2b8c1e-0a4d-4e6f-9b1a-2c3d4e5f6a7b', '9fceb02', 'x7Kq2mP9'].map((id) =>
        inHelper(`no order ${id}`),
      ),
    ],
    [
      'times',
      ['2026-11-02T02:00:00.120Z after 500 ms, try 2', '2026-12-24T13:14:15Z after 1.5s, try 10'].map(
        (time) => inHelper(`expired ${time}`),
      ),
    ],
    [
      'paths',
      ['/home/a/shop/data.json', 'C:\\work\\shop\\data.json', '/tmp/x1/data.json'].map((path) =>
        inHelper(`cannot open '${path}'`),
      ),
    ],
  ])('%s', (_, messages) => expect(causesAmong(messages)).toBe(1));
});

describe('separate causes', () => {
  it.each([
    ['locators', [click(BUTTON), click("locator('#row-1')"), click("locator('#row-2')")]],
    [
      'a missing and a disabled button',
      [click(BUTTON), click(BUTTON, '  - locator resolved to <button>\n  2 × element is not enabled\n')],
    ],
    [
      'statuses and endpoints',
      [
        response('http://a/orders', '500 Oops'),
        response('http://a/orders', '404 Oops'),
        response('http://a/cart', '500 Oops'),
      ],
    ],
    [
      'statuses in a helper',
      [
        'status:500',
        'status:404',
        'expected 500 to be 200',
        'expected 404 to be 200',
        'exit code 1',
        'exit code 137',
      ].map(inHelper),
    ],
    ['one comparison in two tests of a file', [vitest('a.test.js:2:27'), vitest('a.test.js:3:27')]],
    [
      'one comparison in two helpers',
      [vitest('total h.js:1:1', 'a.test.js:2:2'), vitest('tax h.js:2:1', 'a.test.js:3:2')],
    ],
    [
      'one comparison in two Java tests',
      ['one', 'two'].map((name) => java(JAVA_COMPARISON, `shop.CartTest.${name}(CartTest.java:4)`)),
    ],
    [
      'one comparison in two pytest tests',
      [7, 9].map((line) => `E       assert 1 == 2\ntest_a.py:${line}: AssertionError`),
    ],
    ['timeouts that name nothing', ['Test timeout of 3000ms exceeded.', 'Test timeout of 3000ms exceeded.']],
    ['types', ['RangeError: bad', 'SyntaxError: bad']],
  ])('%s', (_, messages) => expect(causesAmong(messages)).toBe(messages.length));
});

it('keeps an id when lines shift and the checkout moves', () => {
  const at = (place) =>
    causeFor(`Error: expect(received).toBe(expected)\n\nExpected: 2\nReceived: 1\n\n    at ${place}`).id;
  expect(at('/home/a/cart.spec.js:10:25')).toBe(at('D:\\b\\cart.spec.js:404:3'));
});

it('keeps stored ids until the version is raised', () => {
  expect(causeFor(click(BUTTON))).toEqual({ id: 'c91ba6952b56', message: `Element not found: ${BUTTON}` });
});

it.each([
  undefined,
  '',
  'Test failed',
  'A step failed.',
  'Failed\n=== RUN   TestA\n--- FAIL: TestA (0.00s)',
  'Error\n    at /ci/a.js:1:1',
])('has no cause for %j', (explanation) => expect(causeFor(explanation)).toBeUndefined());

it.each(['a ', '/a', '1', 'at (', '#-', 'x\n'])('gives one short line for a huge message of %j', (piece) => {
  expect(causeFor(`Bad ${piece.repeat(500_000)}`).message).toMatch(/^.{1,200}$/);
});

it('groups TestPilot failures by step and category, whatever the prose', () => {
  const idOf = (name, reason, explanation) =>
    causeOf(
      result('failed', { name: explanation, reason, steps: [step(name, 'failed', { reason, explanation })] }),
      'testpilot',
    ).id;
  const id = idOf('Sign in', 'element_not_found', 'I could not see the button.');
  expect(idOf('Sign in', 'element_not_found', 'There is only a Log in link.')).toBe(id);
  expect(idOf('Sign in', 'timeout', 'I could not see the button.')).not.toBe(id);
  expect(idOf('Pay', 'element_not_found', 'I could not see the button.')).not.toBe(id);
});

describe('through the JUnit reader', () => {
  function causesOf(bodies) {
    const cases = bodies.map(
      (body, at) =>
        `<testcase name="test_${at}"><failure message="${body.match(/^(?:E +|java)(.*)/m)[1]}"><![CDATA[${body}]]></failure></testcase>`,
    );
    const { runs } = readFiles({ 'junit.xml': `<testsuite name="s">${cases.join('')}</testsuite>` });
    return runs[0].tests.map((test) => causeOf(test, 'junit'));
  }

  it("tells pytest's helpers of one file apart", () => {
    const body = (helper, at) =>
      `def test_${at}():\n>       ${helper}(1)\n\ntest_a.py:${at}: \n_ _ _\n\nn = 1\n\n    def ${helper}(n):\n>       assert n == 2\nE       assert 1 == 2\n\ntest_a.py:2${at}: AssertionError`;
    const [first, second, other] = causesOf(['total', 'total', 'tax'].map(body));
    expect(first.message).toBe('assert 1 == 2 (total in test_a.py)');
    expect(second.id).toBe(first.id);
    expect(other.id).not.toBe(first.id);
  });

  it("keeps a Java root cause that lies beyond the runner's frames", () => {
    const runner = Array(70).fill(
      'org.junit.platform.engine.support.hierarchical.NodeTestTask.execute(NodeTestTask.java:95)',
    );
    const body = (root) =>
      `${java('java.lang.RuntimeException: no config', 'shop.Config.load(Config.java:5)', ...runner)}\nCaused by: ${root}\n\t... 70 more`;
    const [first, second] = causesOf(['java.io.EOFException', 'java.net.BindException'].map(body));
    expect(first.message).toBe(
      'java.lang.RuntimeException: no config · caused by java.io.EOFException (load in Config.java)',
    );
    expect(second.id).not.toBe(first.id);
  });
});

describe('a failure after a server error', () => {
  const MISMATCH = 'Error: expect(received).toBe(expected)\n    at expectStatus (/ci/status.js:3:5)';
  const causeAfter = (message, { kind = 'site', between = [], explanation = MISMATCH } = {}) => {
    const events = message && [{ name: 'server_error', kind, message }];
    const steps = [step('Send', 'passed', { events }), ...between, step('See', 'failed', { explanation })];
    return causeOf(result('failed', { explanation, steps }), 'playwright');
  };
  const PAY = 'POST /api/orders/17/pay returned 500';

  it('names the request, and is told apart by it', () => {
    const { id, message } = causeAfter(PAY);
    expect(message).toBe(`${PAY}, then ${causeAfter().message}`);
    expect(causeAfter(PAY.replace('17', '204')).id).toBe(id);
    expect(causeAfter('POST /api/track returned 500').id).not.toBe(id);
    expect(causeAfter(PAY.replace('500', '503')).id).not.toBe(id);
  });

  it("is not put down to another site's error or an earlier one, nor is a missing element", () => {
    expect(causeAfter(PAY, { kind: 'third_party' })).toEqual(causeAfter());
    expect(causeAfter(PAY, { between: [step('Go on')] })).toEqual(causeAfter());
    expect(causeAfter(PAY, { explanation: click(BUTTON) })).toEqual(causeFor(click(BUTTON)));
  });
});
