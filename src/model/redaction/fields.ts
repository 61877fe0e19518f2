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
  /** Such values seldom come twice, so remembering them costs more than it saves. */
  isUnique?: boolean;
}

const { nameLength, textLength } = LIMITS;

const MESSAGE = treatment({ reach: Reach.messages, limit: textLength });
const STEP_NAME = treatment({ reach: Reach.steps, limit: nameLength });
const TITLE = treatment({ reach: Reach.titles, limit: nameLength });
const GROUP = treatment({ ...TITLE, ignoresOwn: true, staysDistinct: true });
const CODE = treatment({ reach: Reach.codes, limit: nameLength });
const LABEL = treatment({ reach: Reach.labels, limit: nameLength, ignoresOwn: true });
const IDENTITY = treatment({ ...LABEL, staysDistinct: true });
const TEST_ID = treatment({ ...CODE, staysDistinct: true });
const PATH = treatment({ reach: Reach.codes, limit: textLength, isUnique: true });
const FACT = treatment({ ...LABEL, limit: textLength });
const LINK = treatment({ ...PATH, dropsQuery: true });
const VISITED_URL = treatment({ ...MESSAGE, dropsQuery: true });

/** Gives every treatment the same fields, which V8 reads much faster than a mix of layouts. */
function treatment(given: Treatment): Treatment {
  const {
    reach,
    limit,
    ignoresOwn = false,
    staysDistinct = false,
    dropsQuery = false,
    isUnique = false,
  } = given;
  return { reach, limit, ignoresOwn, staysDistinct, dropsQuery, isUnique };
}

function each(shared: Treatment, fields: string): [string, Treatment][] {
  return fields.split(' ').map((field) => [field, shared]);
}

/** Closed sets and digests, which hold nothing from a file. */
const FIXED_FIELDS = wordSet(
  'key caseKey batch format completion outcome verdict priority result instance traceparent traceId spanId relation',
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
  ...each(treatment({ ...LINK, reach: Reach.labels, ignoresOwn: true }), 'jobUrl repositoryUrl'),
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
  if (field === 'id' && parent === 'run') return IDENTITY;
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
