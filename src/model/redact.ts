import stripAnsi from 'strip-ansi';
import { LIMITS } from './limits.js';
import type { Run } from './run.js';
import {
  CREDENTIAL_HINT,
  CREDENTIAL_PATTERNS,
  credentialsIn,
  looksLikeCredential,
  scrub,
  SecretSet,
  stripUrls,
} from './scrub.js';

export interface RedactionOptions {
  /** Each needs the `g` flag. */
  patterns: readonly RegExp[];
  keepTypedText: boolean;
  keepToolContent: boolean;
  keepOutput: boolean;
}

export const DEFAULT_REDACTION: RedactionOptions = {
  patterns: [],
  keepTypedText: false,
  keepToolContent: false,
  keepOutput: false,
};

/** Closed sets and digests, which hold nothing from a file. */
const FIXED_FIELDS = new Set([
  'key',
  'caseKey',
  'batch',
  'format',
  'completion',
  'outcome',
  'verdict',
  'priority',
  'result',
  'instance',
  'traceparent',
]);

/**
 * Codes, ids and links. Typing "click" into a search box must not rename the click action, so only values
 * that look like credentials are scrubbed from these. Any field not listed here is prose.
 */
const CODE_FIELDS = new Set([
  'id',
  'runId',
  'type',
  'kind',
  'reason',
  'status',
  'stoppedEarly',
  'executionMode',
  'platform',
  'viewport',
  'cacheSource',
  'model',
  'provider',
  'configuration',
  'scenario',
]);
const LINK_FIELDS = new Set(['url', 'path', 'jobUrl', 'repositoryUrl']);
/** Lists whose entries are named by a code, and not by a title. */
const CODE_NAMED = new Set(['events', 'scores', 'scenario']);

// eslint-disable-next-line no-control-regex -- these are what it removes
const CONTROL_CHARACTERS = /[\u0000-\u0008\u000b-\u001f\u007f]/g;
// eslint-disable-next-line no-control-regex -- as above
const NEEDS_CLEANING = /[\u0000-\u0008\u000b-\u001f\u007f\u009b\ud800-\udfff]/;

type Node = Record<string, unknown>;

function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null;
}

function clean(text: string): string {
  if (!NEEDS_CLEANING.test(text)) return text;
  // The round trip through UTF-8 replaces half surrogates, which OTLP receivers reject.
  return Buffer.from(stripAnsi(text).replace(CONTROL_CHARACTERS, '')).toString();
}

function truncate(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

class Redactor {
  /** Typed text and declared secrets: scrubbed from the whole run. */
  private readonly secrets = new SecretSet();
  private readonly credentials = new SecretSet();
  /** Most of a run's text is repeated many times. */
  private readonly seenProse = new Map<string, string>();
  private readonly seenCodes = new Map<string, string>();
  private readonly seenSecrets = new Set<string>();

  constructor(private readonly options: RedactionOptions) {}

  /** Removes the sensitive fields below a node. Returns their free text, for scrubbing within that node. */
  collect(node: Node, content: string[] = []): string[] {
    for (const field in node) {
      const value = node[field];
      if (value === undefined) continue;
      if (this.take(field, value, content)) node[field] = undefined;
      else if (Array.isArray(value)) {
        for (const child of value) if (isNode(child)) this.collect(child, content);
      } else if (isNode(value) && field !== 'attributes') this.collect(value, content);
    }
    return content;
  }

  scrubTree(node: Node, content: readonly string[]): void {
    if (content.length === 0) {
      this.scrubNode(node, undefined, '');
      return;
    }
    const own = new SecretSet();
    for (const text of content) {
      const cleaned = clean(text);
      if (cleaned.length <= LIMITS.textLength) own.add(cleaned);
      for (const word of credentialsIn(cleaned)) own.add(word);
    }
    this.scrubNode(node, own, '');
  }

  private take(field: string, value: unknown, content: string[]): boolean {
    switch (field) {
      case 'secrets':
        for (const secret of value as string[]) this.addSecret(secret);
        return true;
      case 'typedText':
        if (!this.options.keepTypedText) this.addSecret(value as string);
        return !this.options.keepTypedText;
      case 'privateText':
        for (const text of value as string[]) content.push(text);
        return true;
      case 'input':
      case 'output':
      case 'prompt':
      case 'reply':
        if (!this.options.keepToolContent) content.push(value as string);
        return !this.options.keepToolContent;
      case 'stdout':
        return !this.options.keepOutput;
      default:
        return false;
    }
  }

  private addSecret(secret: string): void {
    if (this.seenSecrets.has(secret)) return;
    this.seenSecrets.add(secret);
    const value = clean(secret).trim();
    this.secrets.add(value);
    if (looksLikeCredential(value)) this.credentials.add(value);
  }

  private scrubNode(node: Node, own: SecretSet | undefined, parent: string): void {
    for (const field in node) {
      const value = node[field];
      if (typeof value === 'string') {
        const scrubbed = this.scrubField(field, value, own, parent);
        if (scrubbed !== value) node[field] = scrubbed;
      } else if (Array.isArray(value)) {
        for (let index = 0; index < value.length; index++) {
          const item: unknown = value[index];
          if (typeof item === 'string') value[index] = this.prose(item, own);
          else if (isNode(item)) this.scrubNode(item, own, field);
        }
      } else if (isNode(value)) this.scrubNode(value, own, field);
    }
  }

  private scrubField(field: string, value: string, own: SecretSet | undefined, parent: string): string {
    if (parent === 'attributes') return this.prose(value, own);
    if (FIXED_FIELDS.has(field)) return value;
    if (LINK_FIELDS.has(field)) {
      const link = field === 'url' ? value.replace(/[?#].*/s, '') : value;
      return truncate(this.scrubText(link, [this.credentials]), LIMITS.textLength);
    }
    if (CODE_FIELDS.has(field) || (field === 'name' && CODE_NAMED.has(parent))) return this.code(value);
    const text = this.prose(value, own);
    return field === 'name' || field === 'group' ? truncate(text, LIMITS.nameLength) : text;
  }

  private code(value: string): string {
    return (
      this.seenCodes.get(value) ?? this.remember(this.seenCodes, value, this.credentials, LIMITS.nameLength)
    );
  }

  private prose(value: string, own: SecretSet | undefined): string {
    if (own) return truncate(this.scrubText(value, [this.secrets, own]), LIMITS.textLength);
    return this.seenProse.get(value) ?? this.remember(this.seenProse, value, this.secrets, LIMITS.textLength);
  }

  private remember(seen: Map<string, string>, value: string, secrets: SecretSet, limit: number): string {
    const result = truncate(this.scrubText(value, [secrets]), limit);
    seen.set(value, result);
    return result;
  }

  private scrubText(value: string, sets: SecretSet[]): string {
    const text = clean(value);
    const { patterns } = this.options;
    const shapes = CREDENTIAL_HINT.test(text) ? [...patterns, ...CREDENTIAL_PATTERNS] : patterns;
    // Secrets go first: stripping a URL could cut one in half and leave the rest unrecognised.
    return stripUrls(scrub(text, sets, shapes));
  }
}

/**
 * Removes secrets from a run in place, then cuts long text. It walks every field, so one that is added to
 * the model is scrubbed without being listed here.
 */
export function redactRun(run: Run, options: RedactionOptions): void {
  const redactor = new Redactor(options);
  const { tests, pendingTests, ...header } = run;
  const nodes: Node[] = [header, ...tests, ...(pendingTests ?? [])];
  const contents = nodes.map((node) => redactor.collect(node));
  const groupIndex = new Map(header.groups?.map((group, index) => [group.name, index]));
  const groupOfTest = nodes.map((node) => groupIndex.get(node.group as string));
  for (const [index, node] of nodes.entries()) {
    redactor.scrubTree(node, contents[index] ?? []);
    // A test finds its group by name, so both must come out the same.
    const group = header.groups?.[groupOfTest[index] ?? -1];
    if (group) node.group = group.name;
  }
  Object.assign(run, header);
}
