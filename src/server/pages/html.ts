import { isHttpUrl } from '../../model/index.js';

/** Markup that is safe to send. Anything else put into a template is escaped. */
export class Html {
  constructor(readonly text: string) {}
}

/** `false` and `undefined` write nothing, so that `condition && html` can stand in a template. */
export type Content = Html | string | number | false | undefined | readonly Content[];

const ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

function write(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Html) return content.text;
  if (typeof content === 'object') return content.map(write).join('');
  return String(content).replace(/[&<>"']/g, (character) => ESCAPES[character] ?? '');
}

const unindented = new WeakMap<TemplateStringsArray, string[]>();

/** Values may stand in text and in quoted attributes. A URL from a report must pass `outsideLink` as well. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  const parts = unindented.get(strings) ?? strings.map((part) => part.replace(/\n\s*/g, '\n'));
  unindented.set(strings, parts);
  return new Html(parts.reduce((text, part, index) => text + write(values[index - 1]) + part));
}

/** The items that are there, with a separator between them. */
export function joined(items: readonly Content[], separator = ' · '): Content[] {
  return items
    .filter((item) => item !== false && item !== undefined && item !== '')
    .map((item, index) => [index > 0 && separator, item]);
}

/** A link if the URL is http(s); otherwise nothing. */
export function outsideLink(url: string | undefined, label: Content): Html | undefined {
  const isWeb = url !== undefined && isHttpUrl(url);
  return isWeb ? html`<a href="${url}" rel="noreferrer">${label}</a>` : undefined;
}
