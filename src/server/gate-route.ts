import { type GateAnswer, gateRequestSchema, judgeRuns, overlayRules } from '../history/gate/index.js';
import { readPushedDocument } from '../ingest/index.js';
import type { ServerContext } from './context.js';
import { Refusal } from './push-body.js';

/** The verdict on a `testrun` document, against the default branch. Nothing is stored. */
export async function judgePushed(
  body: Buffer,
  query: URLSearchParams,
  context: ServerContext,
): Promise<GateAnswer> {
  const { ledger, gate, traceLink } = context;
  const { quarantine, windows } = context.reports.options;
  const now = context.now();
  const { submissions, warnings, root } = readPushedDocument(body, query, gate.preparation, now);
  const { data: given, error } = gateRequestSchema.safeParse(root);
  if (!given)
    throw new Refusal(
      400,
      error.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`)[0] ?? '',
    );
  await ledger.db.whenFree(() => undefined);
  const candidates = submissions.map(({ run, suite, labels }) => ({
    run,
    labels,
    suite: ledger.suites.find(suite)?.name ?? suite,
  }));
  const answer = await judgeRuns(
    candidates,
    { ledger },
    {
      rules: overlayRules(gate.rules, given.gate),
      quarantine: [...quarantine, ...given.quarantine],
      window: windows.test,
      now,
      links: { ledger, traceLink },
    },
  );
  return { ...answer, notes: [...answer.notes, ...warnings] };
}
