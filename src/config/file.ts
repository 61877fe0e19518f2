import type { Document } from 'yaml';
import type * as z from 'zod';
import { decodeText } from '../formats/support/text.js';
import { lazyPackage, likeness, messageOf } from '../model/index.js';
import { readSettingsFile } from './destinations.js';
import { UsageError } from './errors.js';
import { type Config, configJsonSchema, configSchema } from './schema.js';

const yaml = lazyPackage<typeof import('yaml')>('yaml');

type KeyPath = readonly PropertyKey[];

interface SchemaNode {
  properties?: Record<string, SchemaNode>;
  items?: SchemaNode;
  additionalProperties?: SchemaNode;
}

function knownKeysAt(path: KeyPath): string[] {
  let node: SchemaNode | undefined = configJsonSchema();
  for (const key of path)
    node =
      typeof key === 'number' ? node?.items : (node?.properties?.[String(key)] ?? node?.additionalProperties);
  return Object.keys(node?.properties ?? {});
}

function adviceFor(key: string, path: KeyPath): string {
  const known = knownKeysAt(path);
  const [closest] = known
    .filter((name) => likeness(key, name) >= 0.45)
    .sort((a, b) => likeness(key, b) - likeness(key, a));
  return closest === undefined ? `Known keys: ${known.join(', ')}.` : `Did you mean "${closest}"?`;
}

/** Where the key at a path stands, or the nearest thing above it that exists. */
function positionOf(document: Document, path: KeyPath): number {
  if (path.length === 0) return 0;
  const { isMap, isNode, isScalar } = yaml();
  const parent = document.getIn(path.slice(0, -1), true);
  const node: unknown = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? positionOf(document, path.slice(0, -1));
}

function keyPathText(path: KeyPath): string {
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .replace(/^\./, '');
}

function describeIssue(issue: z.core.$ZodIssue, document: Document): { path: KeyPath; message: string }[] {
  const where = keyPathText(issue.path);
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: `unknown key "${key}"${where && ` in ${where}`}. ${adviceFor(key, issue.path)}`,
    }));
  }
  if (issue.code === 'invalid_type' && where && !document.hasIn(issue.path))
    return [{ path: issue.path, message: `${where} is missing` }];
  const hint =
    issue.path.at(-1) === 'path_pattern' && issue.code === 'invalid_type'
      ? '; put the pattern in quotes'
      : '';
  return [
    {
      path: issue.path,
      message: `${where || 'the file'}: ${issue.message.replace(/^Invalid (input|option): /, '')}${hint}`,
    },
  ];
}

function isEmptyNode(node: unknown): boolean {
  return yaml().isScalar(node) && node.value === null;
}

function validate(document: Document, fileName: string): z.ZodSafeParseResult<Config> {
  try {
    return configSchema.safeParse(document.toJS() ?? {});
  } catch (error) {
    throw new UsageError(`${fileName}: not valid YAML (${messageOf(error)}).`);
  }
}

/** Throws `UsageError` with every fault and its line. Values are never quoted, as they may be secrets. */
export function parseConfig(text: string, fileName: string): Config {
  const { isScalar, LineCounter, parseDocument, visit } = yaml();
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const at = (offset: number): string => `${fileName}, line ${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) {
    const hint = /^\s*path_pattern:\s*\{/m.test(text)
      ? ' A path_pattern that starts with { needs quotes.'
      : '';
    throw new UsageError(
      `${at(error.pos[0])}: not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')}).${hint}`,
    );
  }

  visit(document, {
    // A label such as 1.10 or 007 is meant as it is written.
    Scalar(_, node, ancestors) {
      const isLabel = ancestors.some(
        (each) =>
          'key' in each &&
          isScalar(each.key) &&
          /^(labels|headers|suite|resource_attributes)$/.test(String(each.key.value)),
      );
      if (isLabel && typeof node.value === 'number') node.value = node.source;
    },
  });
  let result = validate(document, fileName);
  // A setting with no value, such as a section whose every line is commented out, is as good as absent.
  const blank = (result.error?.issues ?? []).filter(
    ({ path }) => typeof path.at(-1) === 'string' && isEmptyNode(document.getIn(path, true)),
  );
  if (blank.length > 0) {
    for (const { path } of blank) document.deleteIn(path);
    result = validate(document, fileName);
  }
  if (result.success) return result.data;
  const faults = result.error.issues.flatMap((issue) => describeIssue(issue, document));
  throw new UsageError(
    faults.map(({ path, message }) => `${at(positionOf(document, path))}: ${message}`).join('\n'),
  );
}

export function loadConfig(path: string | undefined): Config {
  if (path === undefined) return configSchema.parse({});
  // The parser does not end a line, or a comment, at a lone carriage return.
  return parseConfig(decodeText(readSettingsFile(path, 'the config file')).replace(/\r\n?/g, '\n'), path);
}
