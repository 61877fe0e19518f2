import { describe, expect, it } from 'vitest';
import { writeTree } from '../support/files.js';
import { freePorts } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { DAY, MINUTE, SECOND, startService } from '../support/service.js';
import { pilotReport, pilotTest, T0 } from '../support/testpilot.js';
import { trial } from '../support/trials.js';

const SPANS_PER_TEST = 9;
const runOf = (name, ...testNames) => ({
  [`${name}.json`]: pilotReport(
    name,
    testNames.map((test) => pilotTest(test)),
  ),
});
const files = runOf('r', 'a', 'b');
const TOTAL = 2 * SPANS_PER_TEST + 1;

const statusOf = (service, index = 0) => service.deliveries[index].status();
const idsOf = (spans) => spans.map((span) => span.spanId).sort();

async function deliverTo(answer, { traces, ...options } = {}) {
  const receiver = await startReceiver({ answer });
  const config = { traces: { destinations: [receiver.destination], ...traces } };
  return { receiver, service: await startService({ files, config, ...options }) };
}

/** Lets every backoff pass until nothing is pending. */
function drained(service) {
  return expect
    .poll(() => {
      service.clock.advance(MINUTE);
      return statusOf(service).pending;
    })
    .toBe(0);
}

describe('delivery', () => {
  it('sends each span once, and none again after a restart', async () => {
    const { receiver, service } = await deliverTo();
    await drained(service);
    const restarted = await service.restart();
    await restarted.land(runOf('next', 'c'));
    await drained(restarted);
    expect(idsOf(receiver.spans)).toEqual(idsOf(restarted.spans()));
    expect((await restarted.metrics()).sum('spans_sent_total')).toBe(TOTAL + SPANS_PER_TEST + 1);
    expect(receiver.spans[0].resource).toEqual({ 'service.name': 'shop' });
  });

  trial('sends a large backlog whole and once, through a fault on the way', async () => {
    const names = Array.from({ length: 1400 }, (_, index) => `t${index}`);
    let requests = 0;
    const { receiver, service } = await deliverTo(() => (++requests === 4 ? { status: 503 } : undefined), {
      files: runOf('r', ...names),
    });
    // The clock stands still until the fault, so that the spans are one burst and go through the thread.
    await expect.poll(() => statusOf(service).failures).toBe(1);
    await drained(service);
    expect(idsOf(receiver.spans)).toEqual(idsOf(service.spans()));
  });

  it('records an answer that comes while it is stopping', async () => {
    let acknowledge;
    const { receiver, service } = await deliverTo(() => new Promise((resolve) => (acknowledge = resolve)));
    await expect.poll(() => receiver.requests).toHaveLength(1);
    const restarting = service.restart();
    acknowledge();
    expect(statusOf(await restarting).pending).toBe(0);
  });

  it('is not held up by another destination that is down or hangs', async () => {
    const [healthy, hanging, [port]] = [
      await startReceiver(),
      await startReceiver({ answer: () => 'hang' }),
      await freePorts(1),
    ];
    const destinations = [
      { name: 'down', protocol: 'http/json', endpoint: `http://127.0.0.1:${port}` },
      { name: 'hanging', ...hanging.destination, timeout: '1h' },
      { name: 'healthy', ...healthy.destination },
    ];
    const service = await startService({ files, config: { traces: { destinations } } });
    await expect
      .poll(async () => (await service.metrics()).by('destination', 'spans_pending'))
      .toEqual({ down: TOTAL, hanging: TOTAL, healthy: 0 });

    const revived = await startReceiver({ port });
    await drained(service);
    expect(idsOf(revived.spans)).toEqual(idsOf(healthy.spans));
    hanging.stop();
  });

  it('gives a destination that is added later what is still stored', async () => {
    const receiver = await startReceiver();
    const service = await (await startService({ files })).restart({ env: receiver.env });
    await drained(service);
    expect(receiver.spans).toHaveLength(TOTAL);
  });

  it.each([400, 413, 422, 401, 403, 404, 429, 500, 502, 503, 504, 'reset'])(
    'keeps the spans through a long spell of %s, and logs it once',
    async (fault) => {
      const { receiver, service } = await deliverTo(() => (fault === 'reset' ? fault : { status: fault }));
      await service.land(runOf('next', 'c'));
      await expect
        .poll(() => {
          service.clock.advance(MINUTE);
          return statusOf(service).failures;
        })
        .toBeGreaterThan(20);
      expect((await service.metrics()).sum('destination_up')).toBe(0);
      expect(service.warnings()).toHaveLength(1);

      receiver.answer = undefined;
      await drained(service);
      expect(idsOf(receiver.spans)).toEqual(idsOf(service.spans()));
    },
  );

  it('gives up on a request that is never answered, and tries again', async () => {
    const receiver = await startReceiver({ answer: () => 'hang' });
    const service = await startService({
      files,
      env: { ...receiver.env, OTEL_EXPORTER_OTLP_TIMEOUT: '200' },
    });
    await expect.poll(() => statusOf(service).lastError?.message).toBe('no answer within 200 ms');
    receiver.answer = undefined;
    await drained(service);
    expect(new Set(idsOf(receiver.spans)).size).toBe(TOTAL);
  });

  it('does not take a web page for an acknowledgement', async () => {
    const { service } = await deliverTo(() => ({ headers: { 'content-type': 'text/html' }, body: '<html>' }));
    await expect.poll(service.warnings).toEqual([expect.stringContaining('web page')]);
    expect(statusOf(service).pending).toBe(TOTAL);
  });

  it.each([
    ['seconds', () => '120'],
    ['a date', (now) => new Date(now + 120 * SECOND).toUTCString()],
  ])('waits as long as Retry-After says in %s, even when more results come', async (_name, header) => {
    const { receiver, service } = await deliverTo(undefined, { files: { '.keep': '' } });
    service.clock.advance(1000 - (service.clock.now() % 1000));
    const retryAfter = header(service.clock.now());
    receiver.answer = () => ({ status: 429, headers: { 'retry-after': retryAfter } });
    writeTree(service.dir, files);
    await expect.poll(service.clock.waits).toEqual([120 * SECOND]);
    await service.land(runOf('next', 'c'));
    await expect.poll(service.clock.waits).toEqual([119 * SECOND]);
    expect(receiver.requests).toHaveLength(1);
  });

  it('counts what a partial success rejects, and does not send it again', async () => {
    const { receiver, service } = await deliverTo(() => ({
      body: { partialSuccess: { rejectedSpans: '3', errorMessage: 'too old' } },
    }));
    await drained(service);
    expect(statusOf(service)).toMatchObject({ sent: TOTAL - 3, dropped: { rejected: 3 } });
    expect(receiver.requests).toHaveLength(1);
    expect(service.warnings()).toEqual([expect.stringContaining('too old')]);
  });

  it('splits a batch that is too large, inside one test if it must', async () => {
    const { receiver, service } = await deliverTo(({ spans }) =>
      spans.length > 4 ? { status: 413 } : undefined,
    );
    await drained(service);
    expect(idsOf(receiver.spans)).toEqual(idsOf(service.spans()));
  });

  it.each([400, 500])(
    'sets aside only the test that always gets %i, and delivers the rest',
    async (status) => {
      const isPoisoned = ({ spans }) => spans.some((span) => span.name === 'Test poison');
      const { receiver, service } = await deliverTo(
        (request) => (isPoisoned(request) ? { status } : undefined),
        {
          files: runOf('r', 'a', 'b', 'poison', 'c'),
        },
      );
      await expect.poll(() => receiver.requests.length).toBeGreaterThan(0);
      await service.land(runOf('next', 'd'));
      await drained(service);
      expect((await service.metrics()).by('reason', 'spans_dropped_total')).toEqual({
        set_aside: SPANS_PER_TEST,
        rejected: 0,
        backlog_full: 0,
      });
      expect(receiver.spans).toHaveLength(4 * SPANS_PER_TEST + 2);
    },
  );

  it('drops the oldest spans at the backlog limit, and counts them', async () => {
    const names = Array.from({ length: 20 }, (_, index) => `t${index}`);
    const { receiver, service } = await deliverTo(() => ({ status: 503 }), {
      files: runOf('r', ...names),
      traces: { backlog_limit: '10KB' },
    });
    receiver.answer = undefined;
    await drained(service);
    const { sent, dropped } = statusOf(service);
    expect(dropped.backlog_full).toBeGreaterThan(0);
    expect(sent + dropped.backlog_full).toBe(20 * SPANS_PER_TEST + 1);
    expect(idsOf(receiver.spans)).toEqual(idsOf(service.spans().slice(-sent)));
  });
});

describe('retention', () => {
  // A test's last pass keeps its steps, so each passes again.
  const next = {
    'next.json': pilotReport(
      'next',
      ['a', 'b'].map((id) => pilotTest(id, { at: T0 + DAY })),
    ),
  };
  const storedSteps = ({ ledger }) =>
    ledger.readRun(ledger.runs.all()[0]).tests.map((test) => test.steps?.length);

  it('drops steps and actions, and keeps keys, totals and windows', async () => {
    const service = await startService({
      files: { ...files, ...next },
      config: { metrics: { idle_after: '365d' } },
    });
    await service.advance(29 * DAY);
    expect(storedSteps(service)).toEqual([4, 4]);
    const before = (await service.metrics()).results();
    await service.advance(2 * DAY);
    expect(storedSteps(service)).toEqual([undefined, undefined]);

    const restarted = await service.restart();
    await restarted.land({ 'copy.json': pilotReport('r', [pilotTest('a', { at: T0 })]) });
    expect((await restarted.metrics()).results()).toEqual(before);
  });

  it('keeps what a destination has yet to receive', async () => {
    const { receiver, service } = await deliverTo(() => ({ status: 503 }));
    await service.advance(40 * DAY);
    receiver.answer = undefined;
    await drained(service);
    expect(receiver.spans).toHaveLength(TOTAL);
    await service.land(next);
    await service.advance(DAY);
    expect(storedSteps(service)).toEqual([undefined, undefined]);
  });
});
