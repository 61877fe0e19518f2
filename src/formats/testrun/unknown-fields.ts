import * as z from 'zod';
import { likeness } from '../../model/index.js';
import { type Shape, type UnknownField, unwrapped } from './mend.js';
import { describePath } from './parse.js';

/** Other formats' words for a field, where they share no letters with ours. */
const SYNONYMS: Partial<Record<string, string>> = {
  status: 'outcome',
  result: 'outcome',
  title: 'name',
  message: 'explanation',
  error: 'explanation',
  suite: 'group',
  sha: 'commit',
  timestamp: 'startTime',
  retries: 'attempts',
  epoch: 'trial',
  prompttokens: 'inputTokens',
  completiontokens: 'outputTokens',
};
/** Any other name may be a value, and values are never quoted. */
const PLAIN_NAME = /^[A-Za-z_][\w-]{0,31}$/;
const LEAST_LIKENESS = 0.45;
const MOST_NOTES = 100;

/** The fields of an object, then those one level below: `ci.branch`, `usage[].costUsd`. */
function fieldsOf(shape: Shape): { name: string; path: string }[] {
  const inner = Object.entries(shape).flatMap(([parent, field]) => {
    const schema = unwrapped(field);
    const isList = schema instanceof z.ZodArray;
    const object = isList ? unwrapped(schema.element as z.ZodType) : schema;
    const names = object instanceof z.ZodObject ? Object.keys(object.shape) : [];
    return names.map((name) => ({ name, path: `${parent}${isList ? '[]' : ''}.${name}` }));
  });
  return [...Object.keys(shape).map((name) => ({ name, path: name })), ...inner];
}

function nearestTo(given: string, shape: Shape): string | undefined {
  const plain = given.replace(/[_-]/g, '').toLowerCase();
  const scoreOf = ({ name, path }: { name: string; path: string }): number =>
    (name === SYNONYMS[plain] ? 1 : likeness(plain, name.toLowerCase())) + (name === path ? 0.2 : 0);
  const [best] = fieldsOf(shape)
    .filter(({ name }) => name === SYNONYMS[plain] || likeness(plain, name.toLowerCase()) >= LEAST_LIKENESS)
    .sort((a, b) => scoreOf(b) - scoreOf(a));
  return best?.path;
}

/** Names each field that was passed over, once, however many tests have it. */
export class UnknownFields {
  private readonly notes = new Map<string, string>();

  add(place: string, fields: readonly UnknownField[]): void {
    for (const { path, name, shape } of fields) {
      const isPlain = PLAIN_NAME.test(name);
      const where = [place, describePath([...path, isPlain ? name : '(a field)'])].filter(Boolean).join('.');
      const kind = where.replace(/\[\d+\]/g, '');
      if (this.notes.has(kind) || this.notes.size >= MOST_NOTES) continue;
      const nearest = isPlain ? nearestTo(name, shape) : undefined;
      const advice = nearest === undefined ? '' : ` Did you mean "${nearest}"?`;
      this.notes.set(kind, `${where} is not a known field, and was passed over.${advice}`);
    }
  }

  messages(): string[] {
    return [...this.notes.values()];
  }
}
