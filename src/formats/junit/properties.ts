import { type Annotation, annotationsOfTags } from '../support/annotations.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

/** What a case's or a suite's properties say of it. A property may list tags, and a title may hold some. */
export function annotationsOf(element: XmlElement): Annotation[] {
  const properties = childrenNamed(element, 'properties')
    .flatMap((list) => childrenNamed(list, 'property'))
    .map((each) => [attributeOf(each, 'name'), attributeOf(each, 'value') ?? each.text] as const);
  const listed = properties.flatMap(([name = '', value]) =>
    /^tags?$/i.test(name) ? value.split(/[\s,]+/) : [],
  );
  const inTitle = element.attributes.name?.match(/(?<!\S)@\S+/g) ?? [];
  return [...annotationsOfTags([...inTitle, ...listed]), ...properties];
}
