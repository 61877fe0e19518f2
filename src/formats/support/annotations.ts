import type { Test } from '../../model/index.js';
import { asText } from './json.js';
import { someOf } from './values.js';

/** A name and a value that a test's author gave it: an annotation, a label or a property. */
export type Annotation = readonly [name: unknown, value: unknown];

export const ISSUES_ATTRIBUTE = 'testrun.test.issues';
export const TAGS_ATTRIBUTE = 'testrun.test.tags';

export function bareTags(tags: readonly unknown[]): string[] | undefined {
  return someOf(tags.map((tag) => asText(tag)?.replace(/^@/, '')));
}

/** Tags such as `@owner:payments` and `issue=SHOP-12`. */
export function annotationsOfTags(tags: readonly unknown[]): Annotation[] {
  return tags.flatMap((tag): Annotation[] => {
    const [, name, value] = /^@?(\w+)[:=](.+)$/.exec(asText(tag) ?? '') ?? [];
    return name === undefined ? [] : [[name, value]];
  });
}

function valuesNamed(annotations: readonly Annotation[], wanted: RegExp): string[][] {
  return annotations
    .filter(([name]) => typeof name === 'string' && wanted.test(name))
    .map(([, value]) => [value].flat().flatMap((each) => asText(each)?.trim() || []))
    .filter((values) => values.length > 0);
}

/** Runners list a group's annotations before the test's own, so the last is the closest. */
export function ownerIn(annotations: readonly Annotation[]): Test['owner'] {
  return valuesNamed(annotations, /^owners?$/i).at(-1)?.[0];
}

export function issuesIn(annotations: readonly Annotation[]): string[] | undefined {
  return someOf([...new Set(valuesNamed(annotations, /^issues?$/i).flat())]);
}
