import { type GateAnswer, judgeRuns, overlayRules } from '../history/gate/index.js';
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
  const { submissions, warnings, request } = await gate.readers.readForGate(body, query, now);
  if ('fault' in request) throw new Refusal(400, request.fault);
  const settings = {
    rules: overlayRules(gate.rules, request.gate),
    quarantine: [...quarantine, ...request.quarantine],
    window: windows.test,
    now,
    links: { ledger, traceLink },
  };
  // The same run may be landing in a watched folder. Half recorded, it would pass for its own baseline.
  const answer = await context.pipeline.whilePaused(() => {
    const candidates = submissions.map(({ run, suite, labels }) => ({
      run,
      labels,
      suite: ledger.suites.find(suite)?.name ?? suite,
    }));
    return judgeRuns(candidates, { ledger }, settings);
  });
  return { ...answer, notes: [...answer.notes, ...warnings] };
}
