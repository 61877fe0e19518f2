import { caseKeyOf, testPagePathOf, type Test } from '../model/index.js';
import type { SpanContext } from './base-span.js';
import { addLinks } from './links.js';
import { setAttribute, type Span } from './span.js';

/** Says on a failed test's span what broke it, since when, and where to look next. */
export function describeFailure(span: Span, test: Test, { envelope, options }: SpanContext): void {
  const { attributes } = span;
  const { cause, failure, labels } = envelope;
  setAttribute(attributes, 'testrun.failure.cause', cause?.id);
  setAttribute(attributes, 'testrun.failure.cause_message', cause?.message);
  if (!failure) return;
  const { lastPass, firstDifference } = failure;
  attributes['testrun.test.state'] = failure.state;
  setAttribute(attributes, 'testrun.failure.first_commit', failure.firstCommit);
  setAttribute(attributes, 'testrun.failure.last_pass_commit', lastPass?.commit);
  setAttribute(attributes, 'testrun.failure.commits_url', failure.commitsUrl);
  setAttribute(attributes, 'testrun.failure.first_difference', firstDifference?.step);
  setAttribute(attributes, 'testrun.failure.first_difference_kind', firstDifference?.kind);
  if (options.publicUrl !== undefined)
    attributes['testrun.test.history_url'] =
      `${options.publicUrl}/${testPagePathOf(labels.suite, caseKeyOf(test))}`;
  if (lastPass)
    addLinks(span, [{ traceId: lastPass.traceId, spanId: lastPass.spanId, relation: 'last_pass' }], options);
}
