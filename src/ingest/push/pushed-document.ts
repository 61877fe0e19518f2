import { hash } from 'node:crypto';
import { enforceLimits } from '../../formats/read-file.js';
import { asArray, asObject, type JsonObject, parseJson } from '../../formats/support/json.js';
import { decodeText } from '../../formats/support/text.js';
import { someOf } from '../../formats/support/values.js';
import { readTestrunDocument } from '../../formats/testrun/index.js';
import { labelNameFault, OTHER } from '../../metrics/index.js';
import { LIMITS, nodesOf, type Run, UnreadableError } from '../../model/index.js';
import { prepareRun, type Submission } from '../submission.js';
import type { Preparation } from '../watch-entry.js';

const MOST_LABELS = 20;
export const LABEL_VALUE_RULE = `text of up to ${LIMITS.nameLength} characters, with no control characters`;

export function isLabelValue(value: unknown): value is string {
  return typeof value === 'string' && value.length <= LIMITS.nameLength && !/[\p{Cc}\p{Cs}]/u.test(value);
}

/** `name=value`, as `--label` and `?label=` take it. */
export function splitLabel(text: string): [string, string] | undefined {
  const at = text.indexOf('=');
  return at < 1 ? undefined : [text.slice(0, at), text.slice(at + 1)];
}

function invalid(message: string): never {
  throw new UnreadableError('invalid', message);
}

function suiteOf(value: unknown): string {
  if (value === undefined || value === null || value === '')
    invalid('suite is missing; give it in the document or as ?suite=NAME');
  if (!isLabelValue(value)) invalid(`suite: expected ${LABEL_VALUE_RULE}`);
  return value === OTHER ? invalid('suite: that name is reserved') : value;
}

function pushedLabelsOf(
  holders: readonly (JsonObject | undefined)[],
  query: URLSearchParams,
): Record<string, string> {
  const labels = new Map<string, unknown>([
    ...holders.flatMap((holder) =>
      Object.entries(asObject(holder?.labels ?? {}) ?? invalid('labels: expected an object')),
    ),
    ...query.getAll('label').map((text) => splitLabel(text) ?? invalid('?label: expected name=value')),
  ]);
  if (labels.size > MOST_LABELS) invalid(`labels: there are more than ${MOST_LABELS}`);
  const checked = [...labels].map(([name, value], index): [string, string] => {
    if (name.length > LIMITS.nameLength || labelNameFault(name) !== undefined)
      invalid(`label ${index + 1}: its name is reserved, or is not a Prometheus label name`);
    return isLabelValue(value) ? [name, value] : invalid(`label ${index + 1}: expected ${LABEL_VALUE_RULE}`);
  });
  // To Prometheus an empty label is no label, so keeping one would publish the same series twice.
  return Object.fromEntries(checked.filter(([, value]) => value !== ''));
}

/** A path means something only on the machine that wrote it. */
export function keepOnlyLinkedArtifacts(run: Run): void {
  for (const node of nodesOf(run)) {
    node.artifacts &&= someOf(
      node.artifacts.map(({ path, ...artifact }) => (artifact.url === undefined ? undefined : artifact)),
    );
  }
}

/** Reads a body from outside. Throws `UnreadableError` unless all its runs and tests can be stored. */
export function readPushedDocument(
  body: Buffer,
  query: URLSearchParams,
  preparation: Preparation,
  now: number,
): { submissions: Submission[]; warnings: string[]; root?: JsonObject } {
  const text = decodeText(body);
  if (text.trim() === '') throw new UnreadableError('empty', 'the body is empty');
  const root = asObject(parseJson(text));
  // A run with no ids and no times is known by its bytes, so that sending it again adds nothing.
  const origin = { path: hash('sha256', body), directory: '/', mtimeMs: 0 };
  const { runs, problems = [], firstLoss } = readTestrunDocument(root, origin);
  if (firstLoss) throw new UnreadableError(firstLoss.reason, firstLoss.message.replace(' was left out', ''));
  const submissions = runs.map((run, index) => {
    const [refusal] = enforceLimits(run);
    if (refusal) throw refusal;
    const own = asObject(asArray(root?.runs)[index]);
    const suite = suiteOf(query.get('suite') ?? own?.suite ?? root?.suite);
    const labels = pushedLabelsOf([root, own], query);
    keepOnlyLinkedArtifacts(run);
    prepareRun(run, suite, preparation, now);
    return { run, suite, labels, changedAt: now };
  });
  return { submissions, root, warnings: problems.map(({ message }) => message) };
}
