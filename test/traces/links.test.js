import { describe, expect, it } from 'vitest';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const linkTo = (number, fields) => ({ traceId: TRACE, spanId: `${number}`.padStart(16, 'a'), ...fields });
const documentOf = (test, run) => ({
  'run.json': { testrun: 1, ...run, tests: [{ name: 'pays', outcome: 'failed', ...test }] },
});
const spanNamed = (spans, name) => spans.find((span) => span.name === name);

describe('links in a testrun document', () => {
  it('reach OTLP from every level, as links and as attributes', async () => {
    const receiver = await startReceiver();
    const steps = [
      {
        name: 'Pay',
        outcome: 'failed',
        links: [linkTo(3)],
        actions: [{ name: 'click', links: [linkTo(4)] }],
      },
    ];
    const files = documentOf({ links: [linkTo(2)], steps }, { links: [linkTo(1, { relation: 'deploy' })] });
    await startService({
      files,
      env: { ...receiver.env, TESTRUN_TRACE_LINK: 'http://ui.test/{trace_id}?s={span_id}' },
    });
    await expect.poll(() => receiver.spans).toHaveLength(4);
    for (const [index, name] of ['run shop', 'pays', 'Pay', 'click'].entries())
      expect(spanNamed(receiver.spans, name).links).toMatchObject([linkTo(index + 1)]);
    expect(spanNamed(receiver.spans, 'run shop').attributes).toMatchObject({
      'testrun.link.deploy.trace_id': TRACE,
      'testrun.link.deploy.span_id': linkTo(1).spanId,
      'testrun.link.deploy.url': `http://ui.test/${TRACE}?s=${linkTo(1).spanId}`,
    });
  });

  it("put an event's first, name each span once, and are capped", async () => {
    const links = Array.from({ length: 300 }, (_, index) => linkTo(index));
    const events = [{ name: 'server_error', links: [linkTo(7)] }];
    const span = spanNamed((await startService({ files: documentOf({ links, events }) })).spans(), 'pays');
    expect(new Set(span.links.map(({ spanId }) => spanId)).size).toBe(128);
    expect(span.links).toHaveLength(128);
    const ids = Object.entries(span.attributes).filter(([name]) => name.endsWith('.span_id'));
    expect(ids.map(([, id]) => id)).toEqual([7, 0, 1, 2, 3].map((number) => linkTo(number).spanId));
    expect(span.events[0].attributes['testrun.link.application.span_id']).toBe(linkTo(7).spanId);
  });

  it('keep their ids through redaction, and lose secrets from their attributes', async () => {
    const links = [linkTo(1, { attributes: { note: 'as hunter22' } })];
    const files = documentOf({ links, secrets: ['hunter22', '3577b34d'] });
    expect(spanNamed((await startService({ files })).spans(), 'pays').links).toEqual([
      { ...linkTo(1), attributes: { note: 'as [redacted]', 'testrun.link.relation': 'application' } },
    ]);
  });

  it('stand beside the link from a test with its own trace to its run', async () => {
    const config = { traces: { trace_per_test: true } };
    const spans = (await startService({ files: documentOf({ links: [linkTo(1)] }), config })).spans();
    const relations = spans.flatMap(({ links = [] }) =>
      links.map(({ attributes }) => attributes['testrun.link.relation']),
    );
    expect(relations).toEqual(expect.arrayContaining(['run', 'application']));
  });
});
