import { describe, expect, it } from 'vitest';
import { call, runnerTrace, stream, T0, traceZip } from '../support/playwright.js';
import { readFiles } from '../support/read.js';

const START = T0 + 1000;
const read = (zip, options) => readFiles({ 'download.zip': zip }, options);
const readTest = (zip, options) => read(zip, options).runs[0].tests[0];
const readLibrary = (lines, network = []) =>
  readTest(
    traceZip({ 'trace.trace': stream(lines), 'trace.network': network.map((snapshot) => ({ snapshot })) }),
  );
const group = (id, start, end, title, parentId) =>
  call(id, start, end, { class: 'Tracing', method: 'tracingGroup', title, parentId });
const frame = (id, start, method, params, { parentId, ...after } = {}) =>
  call(id, start, start + 5, { class: 'Frame', method, params, parentId }, after);
const event = (time, method, params) => ({ type: 'event', time, method, params });
const error = { type: 'error', message: 'Error: expect(received).toBe(expected)' };

describe('a runner trace', () => {
  it('gives one test with its steps, and each action once, at their true times', () => {
    expect(readTest(runnerTrace())).toMatchObject({
      name: 'cart.spec.ts › signs in',
      outcome: 'passed',
      platform: 'chromium',
      startTime: START,
      attributes: { 'code.file.path': 'cart.spec.ts', 'code.line.number': 4 },
      steps: [
        {
          name: 'Enter the password',
          startTime: START + 100,
          durationMs: 1800,
          actions: [{ type: 'fill', startTime: START + 200, durationMs: 500 }],
        },
      ],
    });
  });

  it.each([
    [[error], [], 'failed'],
    [[error], [{ type: 'fail' }], 'passed'],
    [[], [{ type: 'fail' }], 'failed'],
    [[{ type: 'error', message: 'Test timeout of 5ms exceeded.' }], [{ type: 'fail' }], 'failed'],
    [[], [{ type: 'fixme' }], 'skipped'],
    [[call('c', 1, 2, { method: 'expect' }, { error: { message: 'caught' } })], [], 'passed'],
  ])('decides the outcome from errors and annotations (%#)', (lines, annotations, outcome) => {
    expect(readTest(runnerTrace({ lines, annotations })).outcome).toBe(outcome);
  });

  it('ends a call that never returned with the recording', () => {
    const [before] = call('c', 1000, 0, { method: 'test.step', title: 'Hangs' });
    expect(readTest(runnerTrace({ lines: [before] })).steps[1]).toMatchObject({
      outcome: 'incomplete',
      durationMs: 900,
    });
  });

  it("works out each stream's clock by itself", () => {
    const test = readTest(
      traceZip({
        'test.trace': stream([call('test.step@1', 100, 900, { method: 'step', apiName: 'Delete' })], {
          version: 7,
        }),
        '0-trace.trace': stream([event(7_000_300, 'dialog', {})], {
          wallTime: START + 200,
          monotonicTime: 7_000_000,
        }),
      }),
    );
    expect(test.steps).toMatchObject([{ name: 'Delete', events: [{ name: 'dialog', time: START + 500 }] }]);
  });

  it('reads version 6, which has no header, and names an untitled test after its folder', () => {
    const lines = [call('pw:api@1', 50, 80, { method: 'step', apiName: 'page.goto', wallTime: START })];
    expect(
      readFiles({ 'api-health/trace.zip': traceZip({ 'test.trace': lines }) }).runs[0].tests,
    ).toMatchObject([{ name: 'api-health', startTime: START, actions: [{ type: 'goto', durationMs: 30 }] }]);
  });
});

describe('a library trace', () => {
  it('makes steps of groups, and fails those that hold a failed call', () => {
    const failure = { parentId: 'b', error: { message: 'Timeout' } };
    expect(
      readLibrary([
        group('a', 0, 50, 'Pay'),
        group('b', 1, 40, 'Confirm', 'a'),
        frame('c', 2, 'click', {}, failure),
      ]),
    ).toMatchObject({
      outcome: 'failed',
      steps: [
        {
          outcome: 'failed',
          steps: [{ name: 'Confirm', actions: [{ type: 'click', explanation: 'Timeout' }] }],
        },
      ],
    });
  });

  it('gives each dialog its own answer', () => {
    const accept = call('d', 21, 22, {
      class: 'Dialog',
      method: 'accept',
      params: { promptText: 'Roadmap' },
    });
    const { events } = readLibrary([
      event(10, 'dialog', { message: 'Sure?' }),
      event(20, 'dialog', { message: 'Name?' }),
      accept,
      event(30, 'dialog', { type: 'beforeunload' }),
    ]);
    expect(events.map(({ kind }) => kind)).toEqual(['dismissed', 'accepted', 'accepted']);
  });

  it('counts the tabs after the first', () => {
    expect(readLibrary([event(1, 'page', {}), event(2, 'page', {})]).events).toMatchObject([
      { name: 'tab', time: START + 2 },
    ]);
  });

  it("tells the site's script errors from those of others", () => {
    const thrown = (url) =>
      event(9, 'pageError', {
        error: { error: { message: 'boom', stack: `Error: boom\n    at f (${url}:1:2)` } },
      });
    const scripts = ['https://cdn.shop.co.uk/app.js', 'https://chat.co.uk/widget.js'].map(thrown);
    const { events } = readLibrary([frame('a', 1, 'goto', { url: 'https://www.shop.co.uk/' }), ...scripts]);
    expect(events.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
      'script_error site',
      'script_error third_party',
    ]);
  });

  it('puts 4xx and 5xx responses on its step, without query or headers', () => {
    const entry = (status) => ({
      startedDateTime: new Date(START + 20).toISOString(),
      request: {
        method: 'POST',
        url: 'https://shop.test/save?key=private',
        headers: [{ name: 'x-key', value: 'private' }],
      },
      response: { status },
    });
    const test = readLibrary([group('a', 0, 50, 'Save')], [200, 404, 503].map(entry));
    expect(test.steps).toMatchObject([
      {
        outcome: 'passed',
        events: [
          { name: 'client_error', kind: 'site', message: 'POST /save returned 404' },
          { name: 'server_error', kind: 'site', message: 'POST /save returned 503' },
        ],
      },
    ]);
    expect(JSON.stringify(test)).not.toContain('private');
  });
});

describe("the application's side", () => {
  const [TRACE, SERVER, CALLER] = [
    '4bf92f3577b34da6a3ce929d0e0e4736',
    '00f067aa0ba902b7',
    'b7ad6b7169203331',
  ];
  const context = (spanId) => `00-${TRACE}-${spanId}-01`;
  const list = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
  const entry = ({ url = 'https://shop.test/pay', sent = {}, got = {}, ...response }) => ({
    startedDateTime: new Date(START + 20).toISOString(),
    request: { method: 'POST', url, headers: list(sent) },
    response: { status: 500, headers: list(got), ...response },
  });
  const stepWith = (...entries) =>
    readLibrary([group('a', 0, 50, 'Pay')], [{ status: 200 }, ...entries].map(entry)).steps[0];

  it.each([
    [{ sent: { Traceparent: context(CALLER) } }, CALLER],
    [
      {
        sent: { traceparent: context(CALLER) },
        got: { 'Server-Timing': `traceparent;desc="${context(SERVER)}"` },
      },
      SERVER,
    ],
    [
      {
        got: { 'server-timing': `db;desc="a, b";dur=3, traceparent; dur=0; desc=${context(SERVER)}, cache` },
      },
      SERVER,
    ],
    [{ got: { 'server-timing': `db;dur=3\ntraceparent;desc='${context(SERVER).toUpperCase()}'` } }, SERVER],
    [{ got: { traceresponse: context(SERVER) } }, SERVER],
    [{ sent: { traceparent: context(CALLER) }, got: { 'server-timing': 'traceparent;desc="none"' } }, CALLER],
    [{ sent: { traceparent: context('0'.repeat(16)) } }, undefined],
    [{ got: { 'server-timing': `other;desc="${context(SERVER)}"` } }, undefined],
  ])('finds the span in %j', (request, spanId) => {
    const links = stepWith(request).events[0].links?.map((link) => [link.traceId, link.spanId]);
    expect(links).toEqual(spanId && [[TRACE, spanId]]);
  });

  it.each([
    [{ got: { 'X-Request-ID': 'req-1' }, sent: { 'x-request-id': 'req-2' } }, 'req-1'],
    [{ sent: { 'x-correlation-id': 'req-2' }, got: { 'cf-ray': '8a1-AMS' } }, 'req-2'],
    [{ got: { 'x-request-id': 'x'.repeat(500) } }, undefined],
  ])('keeps the request id (%#)', (request, id) => {
    expect(stepWith(request).events[0].attributes['testrun.request.id']).toBe(id);
  });

  it('tells a request that broke off from one that was cancelled or still open', () => {
    const failures = [
      'net::ERR_CONNECTION_REFUSED',
      'net::ERR_ABORTED',
      'NS_BINDING_ABORTED',
      'Load request cancelled',
      undefined,
    ];
    expect(stepWith(...failures.map((_failureText) => ({ status: -1, _failureText }))).events).toMatchObject([
      { name: 'request_failed', message: 'POST /pay failed: net::ERR_CONNECTION_REFUSED' },
    ]);
  });

  it("links some of the site's requests that succeeded, and none of a third party's own", () => {
    const served = (url, index) => ({
      url,
      status: 200,
      got: { traceresponse: context(`${1000 + index}`.repeat(4)) },
    });
    const own = Array.from({ length: 40 }, (_, index) => served('https://api.shop.test/cart', index));
    const { events, links } = stepWith(served('https://cdn.other.test/a.js', 99), ...own);
    expect(events).toBeUndefined();
    expect(links.map(({ attributes }) => attributes['url.path'])).toEqual(Array(16).fill('/cart'));
  });
});

describe('typed text', () => {
  it('is kept apart for redaction to decide on', () => {
    expect(readTest(runnerTrace(), { raw: true }).steps[0].actions[0]).toMatchObject({
      name: "Fill getByLabel('Password')",
      typedText: 'hunter-two',
    });
    expect(
      JSON.stringify(read(runnerTrace({ lines: [{ type: 'error', message: 'saw hunter-two' }] }))),
    ).not.toContain('hunter');
  });

  it('is out of the names of requests, whose other parameters tell them apart', () => {
    const lines = ['/users?page=1', '/users?page=2&token=abc'].map((url) =>
      call(url, 1, 2, { method: 'pw:api', title: 'GET', subtitle: url, params: { url } }),
    );
    expect(readTest(runnerTrace({ lines })).actions.map(({ name }) => name)).toEqual([
      'GET /users?page=1',
      'GET /users?page=2&token=[redacted]',
    ]);
  });

  it('is out of titles however short it is, while named keys stay', () => {
    const api = (id, title, params) => call(id, 1, 2, { method: 'pw:api', title, params });
    const lines = [
      api('a', 'Fill "7"', { value: '7' }),
      api('b', 'Press "7"', { key: '7' }),
      api('c', 'Press "Enter"', { key: 'Enter' }),
    ];
    expect(readTest(runnerTrace({ lines })).actions.map(({ name }) => name)).toEqual([
      'Fill',
      'Press',
      'Press "Enter"',
    ]);
  });
});

describe('bad input', () => {
  it('passes over other archives in silence, broken or not', () => {
    const other = traceZip({ 'cpu.trace': 'not JSON', 'notes.txt': 'x'.repeat(99) });
    expect(readFiles({ 'a.zip': other, 'b.zip': other.subarray(0, 60) })).toEqual({ runs: [], problems: [] });
  });

  it.each([
    ['truncated', runnerTrace().subarray(0, 200)],
    ['malformed', traceZip({ 'test.trace': '{"type":' })],
    ['unsupported', traceZip({ 'trace.trace': stream([], { version: 3 }) })],
  ])('reports a trace that is %s', (reason, zip) => {
    expect(read(zip)).toMatchObject({ runs: [], problems: [{ reason }] });
  });

  it('keeps what precedes a broken line, and does not call it a pass', () => {
    const text = `${stream(call('a', 1, 2, { method: 'test.step' }))
      .map((line) => JSON.stringify(line))
      .join('\r\n')}\r\n{"type":"err`;
    expect(read(traceZip({ 'test.trace': text }))).toMatchObject({
      runs: [{ tests: [{ outcome: 'incomplete', steps: [{ outcome: 'passed' }] }] }],
      problems: [{ reason: 'malformed', message: 'line 4 of member 1 of the archive is not valid JSON' }],
    });
  });
});
