import { LIMITS } from '../limits.js';
import { Reach } from './known-values.js';
import { wordSet } from './words.js';

/** How the text of a field is redacted. Shapes and the user's patterns apply to all of them. */
export interface Treatment {
  /** Known values that reach this far are removed. */
  reach: Reach;
  limit: number;
  /** What the test itself typed or was told leaves it alone. */
  ignoresOwn?: boolean;
  /** Results are told apart by it, so a changed value gains a digest of the original. */
  staysDistinct?: boolean;
  dropsQuery?: boolean;
}

const { nameLength, textLength } = LIMITS;

export const MESSAGE: Treatment = { reach: Reach.messages, limit: textLength };
const STEP_NAME: Treatment = { reach: Reach.steps, limit: nameLength };
const TITLE: Treatment = { reach: Reach.titles, limit: nameLength };
const GROUP: Treatment = { ...TITLE, ignoresOwn: true, staysDistinct: true };
const CODE: Treatment = { reach: Reach.codes, limit: nameLength };
const LABEL: Treatment = { ...CODE, ignoresOwn: true };
const IDENTITY: Treatment = { ...LABEL, staysDistinct: true };
const TEST_ID: Treatment = { ...CODE, staysDistinct: true };
const PATH: Treatment = { reach: Reach.codes, limit: textLength };
const FACT: Treatment = { ...PATH, ignoresOwn: true };
const LINK: Treatment = { ...PATH, dropsQuery: true };
const VISITED_URL: Treatment = { ...MESSAGE, dropsQuery: true };

function each(treatment: Treatment, fields: string): [string, Treatment][] {
  return fields.split(' ').map((field) => [field, treatment]);
}

/** Closed sets and digests, which hold nothing from a file. */
const FIXED_FIELDS = wordSet(
  'key caseKey batch format completion outcome verdict priority result instance traceparent',
);

const BY_FIELD = new Map([
  ...each(IDENTITY, 'runId platform viewport model configuration scenario cacheSource'),
  ...each(
    LABEL,
    'branch commit pipelineId pipelineName provider version suite environment category datasets owner',
  ),
  ...each(CODE, 'type kind reason status stoppedEarly executionMode'),
  ...each(TEST_ID, 'id'),
  ...each(GROUP, 'group'),
  ...each(PATH, 'path'),
  ...each(LINK, 'url'),
  ...each({ ...LINK, ignoresOwn: true }, 'jobUrl repositoryUrl'),
]);

/** By the field that holds the named thing. */
const NAMES = new Map([
  ...each(STEP_NAME, 'steps actions checks'),
  ...each(GROUP, 'groups'),
  ...each(IDENTITY, 'scenario shard agent benchmark'),
  ...each(LABEL, 'events scores toolCalls'),
]);

const FACT_ATTRIBUTE =
  /^(?:vcs|cicd|code)\.|(?:^|[._])(?:branch|commit|revision|version|tags|owner|model|tag)$/;

/** `undefined` for a field that is left as it is. A field that is not listed here is a message. */
export function treatmentOf(
  field: string,
  parent: string,
  node: Record<string, unknown>,
): Treatment | undefined {
  if (field !== 'name') return FIXED_FIELDS.has(field) ? undefined : (BY_FIELD.get(field) ?? MESSAGE);
  // Typing "click" into a search box must not rename the click action, nor a prompt the model that it names.
  if (parent === 'actions' && (node.type === node.name || node.type === 'model_call')) return LABEL;
  return NAMES.get(parent) ?? TITLE;
}

export function treatmentOfAttribute(name: string): Treatment {
  if (/(?:^|\.)url(?:\.|$)/.test(name)) return VISITED_URL;
  if (FACT_ATTRIBUTE.test(name)) return FACT;
  return name.endsWith('.id') ? PATH : MESSAGE;
}
