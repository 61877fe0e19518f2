import { describe, expect, it } from 'vitest';
import { idOf } from '../../src/model/index.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { DAY, MINUTE, startService } from '../support/service.js';
import { pilotReport, pilotTest } from '../support/testpilot.js';
import { trial } from '../support/trials.js';

const SPANS_PER_TEST = 9;
const namesOf = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);
const runOf = (name, testNames) => ({
  [`${name}.json`]: pilotReport(
    name,
    testNames.map((test) => pilotTest(test)),
  ),
});
const statusOf = (service) => service.deliveries[0].status();
const idsOf = (spans) => spans.map((span) => span.spanId).sort();
const configOf = (receiver, headers) => ({
  traces: { destinations: [{ ...receiver.destination, headers }] },
});

const refuseAll = () => ({ status: 400 });
const needTenant = ({ headers }) => (headers['x-tenant'] === 'shop' ? undefined : { status: 400 });
const refusePoison = ({ spans }) =>
  spans.some(({ name }) => name.startsWith('Test poison')) ? { status: 400 } : undefined;

async function deliverTo(answer, files) {
  const receiver = await startReceiver({ answer });
  return { receiver, service: await startService({ files, config: configOf(receiver) }) };
}

/** Polls the destination's status, letting each backoff pass. */
function overTime(service, pick) {
  return expect.poll(
    () => {
      service.clock.advance(MINUTE);
      return pick(statusOf(service));
    },
    { interval: 2 },
  );
}
const drained = (service) => overTime(service, ({ pending }) => pending).toBe(0);

/** Leaves the destination's state as the first release did when it had set these spans aside. */
async function asFirstReleaseLeftIt(files, receiver, stateOf) {
  const service = await startService({ files });
  const { outbox } = service.ledger;
  const { sent, setAside } = stateOf(outbox.head);
  outbox.saveDestination('old', {
    position: outbox.head,
    owed: [],
    setAside,
    settings: idOf('http/json', `${receiver.url}/v1/traces`, 'none'),
    sent,
    dropped: { rejected: 0, set_aside: outbox.head - sent, backlog_full: 0 },
  });
  return service.restart({
    config: { traces: { destinations: [{ ...receiver.destination, name: 'old' }] } },
  });
}

describe('a backend that refuses everything', () => {
  it('is shown as failing, is left alone between tries, and gets every span once its header is mended', async () => {
    const { receiver, service } = await deliverTo(needTenant, runOf('r', namesOf('t', 100)));
    await expect.poll(() => statusOf(service).state).toBe('refusing');
    expect(receiver.requests).toHaveLength(12);
    await expect.poll(service.clock.waits).toHaveLength(1);
    const page = await service.metrics();
    expect(['destination_up', 'spans_pending', 'spans_dropped_total'].map((name) => page.sum(name))).toEqual([
      0, 901, 0,
    ]);
    expect(service.warnings()).toEqual([expect.stringMatching(/HTTP 400.*no spans get through.*kept/)]);

    const mended = await service.restart({ config: configOf(receiver, { 'x-tenant': 'shop' }) });
    await drained(mended);
    expect(idsOf(receiver.spans)).toEqual(idsOf(mended.spans()));
    expect(statusOf(mended).state).toBe('up');
  });

  trial('loses nothing when it had worked before, however long the fault lasts', async () => {
    const { receiver, service } = await deliverTo(undefined, runOf('r', ['a']));
    await drained(service);
    receiver.answer = refuseAll;
    await service.land(runOf('next', namesOf('t', 100)));
    await overTime(service, ({ failures }) => failures).toBeGreaterThan(250);
    expect(service.ledger.outbox.destination(statusOf(service).name).owed.length).toBeLessThan(70);
    const queued = idsOf(service.spans());
    await service.advance(40 * DAY);
    receiver.answer = undefined;
    await drained(service);
    expect(idsOf(receiver.spans)).toEqual(queued);
  });

  trial('is doubted again when it relapses after one request', async () => {
    let requests = 0;
    const { service } = await deliverTo(
      () => (++requests === 8 ? undefined : { status: 400 }),
      runOf('r', namesOf('t', 200)),
    );
    await expect.poll(() => statusOf(service).state).toBe('refusing');
    expect(statusOf(service).pending).toBeGreaterThan(160 * SPANS_PER_TEST);
  });

  it('ends an export at once, with the cause', async () => {
    const receiver = await startReceiver({ answer: refuseAll });
    const folder = writeTree(tempDir(), runOf('r', ['a']));
    expect(await runCommand(['export', folder, '--timeout', '1h'], { env: receiver.env })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Sent 0 of 10 spans.*HTTP 400/),
    });
  });
});

describe('a backend that refuses some tests', () => {
  it('gets the rest with no wait, though most are refused', async () => {
    const files = runOf('r', [...namesOf('poison', 10), 'a', ...namesOf('poisoned', 10)]);
    const { service } = await deliverTo(refusePoison, files);
    await expect
      .poll(() => statusOf(service))
      .toMatchObject({ state: 'up', pending: 0, sent: 10, dropped: { set_aside: 20 * SPANS_PER_TEST } });
  });

  trial('settles a long stretch of them as later results get through', async () => {
    const { service } = await deliverTo(refusePoison, runOf('r', namesOf('poison', 80)));
    await expect.poll(() => statusOf(service).state).toBe('refusing');
    await service.land(runOf('next', ['a']));
    await drained(service);
    expect(statusOf(service)).toMatchObject({ state: 'up', sent: 11, dropped: { set_aside: 720 } });
  });

  it('is offered them again when a header changes, and they count as dropped once', async () => {
    const { receiver, service } = await deliverTo(refusePoison, runOf('r', ['a', 'poison']));
    await drained(service);
    const rotated = await service.restart({ config: configOf(receiver, { authorization: 'Bearer second' }) });
    await drained(rotated);
    expect(receiver.requests.at(-1).headers.authorization).toBe('Bearer second');
    expect(statusOf(rotated).dropped.set_aside).toBe(SPANS_PER_TEST);

    receiver.answer = undefined;
    const mended = await rotated.restart({ config: configOf(receiver, { authorization: 'Bearer third' }) });
    await drained(mended);
    expect(idsOf(receiver.spans)).toEqual(idsOf(mended.spans()));
    expect(JSON.stringify(mended.ledger.outbox.destination(statusOf(mended).name))).not.toContain('third');
  });
});

describe('what the first release set aside', () => {
  it('is kept while the backend still refuses, and then sent in batches of the usual size', async () => {
    const receiver = await startReceiver({ answer: refuseAll });
    const service = await asFirstReleaseLeftIt(runOf('r', namesOf('t', 300)), receiver, (head) => ({
      sent: 0,
      setAside: [{ from: 0, to: head }],
    }));
    await expect.poll(() => statusOf(service)).toMatchObject({ state: 'refusing', pending: 2702 });
    await service.advance(40 * DAY);
    receiver.answer = undefined;
    await drained(service);
    expect(new Set(idsOf(receiver.spans)).size).toBe(2702);
    expect(Math.max(...receiver.requests.map(({ spans }) => spans.length))).toBeLessThanOrEqual(2000);
  });

  it('raises no alarm where it was one bad test', async () => {
    const receiver = await startReceiver({ answer: refusePoison });
    const service = await asFirstReleaseLeftIt(runOf('r', ['poison', 'a']), receiver, (head) => ({
      sent: head - SPANS_PER_TEST,
      setAside: [{ from: 0, to: SPANS_PER_TEST }],
    }));
    await drained(service);
    expect(statusOf(service)).toMatchObject({ failures: 0, dropped: { set_aside: SPANS_PER_TEST } });
  });
});

describe('a destination with nothing to send', () => {
  it('stays up through an upgrade', async () => {
    const receiver = await startReceiver();
    const service = await asFirstReleaseLeftIt(runOf('r', ['a']), receiver, (sent) => ({
      sent,
      setAside: [],
    }));
    expect([statusOf(service).state, receiver.requests]).toEqual(['up', []]);
  });

  it('is neither up nor failing until it is reached, and stays up through a restart', async () => {
    const { receiver, service } = await deliverTo(undefined, { '.keep': '' });
    expect((await service.metrics()).by('destination', 'destination_up')).toEqual({
      [statusOf(service).name]: 0,
    });
    const page = await (await fetch(`${service.url}/status`)).text();
    expect(page).toContain('not yet tried');
    expect(page).not.toContain('Needs attention');

    await service.land(runOf('r', ['a']));
    await drained(service);
    const restarted = await service.restart();
    expect(statusOf(restarted).state).toBe('up');
    const changed = await restarted.restart({ config: configOf(receiver, { 'x-tenant': 'other' }) });
    expect(statusOf(changed).state).toBe('untried');
  });
});
