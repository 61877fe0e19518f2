import { type Treatment, treatmentOf, treatmentOfAttribute } from './redaction/fields.js';
import { KnownValues, Reach } from './redaction/known-values.js';
import { isSecretField } from './redaction/value-judgement.js';
import { addDeclared, addFound, addPrivate, addTyped } from './redaction/repeats.js';
import { Scrubber } from './redaction/scrubber.js';
import { mentionsSecret, type SecretKind, secretKindOf } from './redaction/secret-names.js';
import { REDACTED } from './redaction/text.js';
import type { FormatName, Run } from './run.js';
import { type CaseIdentity, caseKeyOf, type Test } from './test.js';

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

const CASE_FIELDS = ['id', 'platform', 'viewport', 'model', 'configuration'] as const;

/** Their runs list tokens and keys as `secrets`. Those of other formats list the field values that an error quoted. */
const DECLARING_FORMATS = new Set<FormatName>(['testrun', 'testpilot', 'promptfoo', 'inspect']);
const SMALLEST_PIN = 1000;

interface AttributeRule {
  treatment: Treatment;
  kind: SecretKind | undefined;
}

type Node = Record<string, unknown>;

function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null;
}

/** Whether an action's title, question or element says that it is for a password or the like. */
function typesSecret({ name, message, attributes }: Node): boolean {
  const element = isNode(attributes)
    ? Object.entries(attributes).filter(([key]) => key.includes('.element.'))
    : [];
  return [name, message, ...element.map(([, value]) => value)].some(
    (text) => typeof text === 'string' && mentionsSecret(text),
  );
}

class Redactor {
  private readonly runValues = new KnownValues();
  private readonly scrubber: Scrubber;
  private readonly attributes = new Map<string, AttributeRule>();

  /** `isByAuthor` where `secrets` were listed on purpose. Other formats' readers gather them from fields and errors. */
  constructor(
    private readonly options: RedactionOptions,
    private readonly isByAuthor: boolean,
  ) {
    this.scrubber = new Scrubber(options.patterns, this.runValues);
  }

  /** Removes the sensitive fields below a test or a run's header. Returns the values to scrub within it. */
  collect(node: Node, own = new KnownValues()): KnownValues {
    for (const field in node) {
      const value = node[field];
      if (value === undefined) continue;
      if (this.take(node, field, value, own)) node[field] = undefined;
      else if (Array.isArray(value)) {
        for (const child of value) if (isNode(child)) this.collect(child, own);
      } else if (isNode(value) && field !== 'attributes') this.collect(value, own);
    }
    return own;
  }

  declare(secrets: readonly string[]): void {
    for (const secret of secrets) addDeclared(secret, this.isByAuthor, this.runValues);
  }

  scrubTest(test: Test, own: KnownValues): void {
    const { id, platform, viewport, model, configuration, caseKey } = test;
    const original: CaseIdentity = { id, platform, viewport, model, configuration, caseKey };
    this.scrubNode(test, own, 'tests');
    if (CASE_FIELDS.some((field) => test[field] !== original[field])) test.caseKey = caseKeyOf(original);
  }

  scrubNode(node: Node, own: KnownValues, parent: string): void {
    for (const field in node) {
      const value = node[field];
      if (typeof value === 'string') {
        // Also where nothing changed: equal texts then share one string, which makes all later work quicker.
        node[field] = this.scrubField(node, field, value, own, parent);
      } else if (Array.isArray(value)) {
        for (let index = 0; index < value.length; index++) {
          const item: unknown = value[index];
          if (typeof item === 'string') value[index] = this.scrubField(node, field, item, own, parent);
          else if (isNode(item)) this.scrubNode(item, own, field);
        }
      } else if (isNode(value)) this.scrubNode(value, own, field);
      else if (parent === 'attributes' && typeof value === 'number' && value >= SMALLEST_PIN) {
        if (this.attribute(field).kind === 'password') node[field] = REDACTED;
      }
    }
  }

  private scrubField(node: Node, field: string, value: string, own: KnownValues, parent: string): string {
    if (parent === 'attributes') {
      const { treatment, kind } = this.attribute(field);
      return kind && isSecretField(field, value) ? REDACTED : this.scrubber.scrub(value, treatment, own);
    }
    const treatment = treatmentOf(field, parent, node);
    return treatment ? this.scrubber.scrub(value, treatment, own) : value;
  }

  private attribute(name: string): AttributeRule {
    let rule = this.attributes.get(name);
    if (!rule)
      this.attributes.set(name, (rule = { treatment: treatmentOfAttribute(name), kind: secretKindOf(name) }));
    return rule;
  }

  /** Notes what a field holds. Returns whether it is to be removed. */
  private take(node: Node, field: string, value: unknown, own: KnownValues): boolean {
    switch (field) {
      case 'secrets':
        if (this.isByAuthor) this.declare(value as string[]);
        else for (const text of value as string[]) addTyped(text, false, own, this.runValues);
        return true;
      case 'typedText':
        // A password that reaches codes is already followed as far as any value is.
        if (!this.options.keepTypedText && !own.reaches(value as string, Reach.codes))
          addTyped(value as string, typesSecret(node), own, this.runValues);
        return !this.options.keepTypedText;
      case 'privateText':
        for (const text of value as string[]) addPrivate(text, own);
        return true;
      case 'input':
      case 'output':
      case 'prompt':
      case 'reply':
        if (!this.options.keepToolContent) addPrivate(value as string, own);
        return !this.options.keepToolContent;
      case 'stdout':
        return !this.options.keepOutput;
      case 'name':
      case 'explanation': {
        const { text, ranges } = this.scrubber.examine(value as string);
        addFound(text, ranges, own);
        return false;
      }
      default:
        return false;
    }
  }
}

/**
 * Removes secrets from a run in place, then cuts long text. It walks every field, so one that is added to
 * the model is scrubbed without being listed. Redacting the result again changes nothing.
 */
export function redactRun(run: Run, options: RedactionOptions): void {
  const redactor = new Redactor(options, run.format === 'testrun');
  const { tests, pendingTests = [], secrets, ...header } = run;
  const headerValues = new KnownValues();
  if (secrets) {
    if (DECLARING_FORMATS.has(run.format)) redactor.declare(secrets);
    else redactor.collect({ secrets }, headerValues);
    run.secrets = undefined;
  }
  redactor.collect(header, headerValues);
  const collected = [...tests, ...pendingTests].map((test) => ({ test, own: redactor.collect(test) }));
  redactor.scrubNode(header, headerValues, 'run');
  for (const { test, own } of collected) redactor.scrubTest(test, own);
  Object.assign(run, header);
}
