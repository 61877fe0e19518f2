// A report is a viewer of 3 MB, then screenshots and dumps in script elements. Only one dump is in memory at a time.
import { UnreadableError } from '../../model/index.js';
import { parseJson } from '../support/json.js';
import type { SourceFile } from '../support/source-file.js';
import { detached } from '../support/xml-text.js';

const AGENT_DUMP = 'midscene_web_dump';
export const RUNNER_DUMP = 'midscene_test_run_dump';

const [OPENING, CLOSING] = ['<script', '</script'];
const LONGEST_TAG = 64 * 1024;
const ATTRIBUTE = /\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const IMAGE_MARK = ';base64,';
const IMAGE = /;base64,[A-Za-z\d+/=]+/g;
/** The opening of the comment that an agent adds when it is destroyed. */
const END_MARK = 'For Agent Analysis:';

export type ScriptAttributes = Partial<Record<string, string>>;

/** The text of a dump that comes in pieces, less the screenshots that older versions put in it. */
export class DumpText {
  private readonly parts: string[] = [];
  private tail = '';

  add(piece: string): void {
    const text = (this.tail + piece).replace(IMAGE, IMAGE_MARK);
    this.parts.push(detached(text.slice(0, -IMAGE_MARK.length)));
    this.tail = text.slice(-IMAGE_MARK.length);
  }

  parse(): unknown {
    const text = this.parts.join('') + this.tail;
    return parseJson(text.replaceAll('__midscene_lt__', '<').replaceAll('__midscene_gt__', '>'));
  }
}

function decoded(value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    return value;
  }
}

/** Midscene gives some scripts two types, of which the first counts. */
function attributesIn(tag: string): ScriptAttributes {
  const pairs = Array.from(tag.matchAll(ATTRIBUTE), ([, name, double, single]) => [
    name,
    detached(decoded(double ?? single ?? '')),
  ]);
  return Object.fromEntries(pairs.reverse()) as ScriptAttributes;
}

export interface Ending {
  isDestroyed: boolean;
  isClosed: boolean;
}

/** Hands over each dump of a report, and says what follows the last. Throws where it ends inside a script. */
export function scanReport(
  file: SourceFile,
  take: (attributes: ScriptAttributes, dump: DumpText) => void,
): Ending {
  let script: { attributes: ScriptAttributes; dump: DumpText | undefined } | undefined;
  let rest = '';
  const ending = { isDestroyed: false, isClosed: false };
  for (const piece of file.pieces()) {
    rest += piece;
    for (;;) {
      const at = rest.indexOf(script ? CLOSING : OPENING);
      if (!script) {
        const outside = at < 0 ? rest : rest.slice(0, at);
        ending.isDestroyed ||= outside.includes(END_MARK);
        ending.isClosed ||= outside.includes('</html>');
      }
      if (at < 0) {
        // What is sought may lie across the end of the piece.
        script?.dump?.add(rest.slice(0, -END_MARK.length));
        rest = rest.slice(-END_MARK.length);
        break;
      }
      if (script) {
        script.dump?.add(rest.slice(0, at));
        if (script.dump) take(script.attributes, script.dump);
        [script, rest] = [undefined, rest.slice(at + CLOSING.length)];
        continue;
      }
      const end = rest.indexOf('>', at);
      if (end < 0) {
        rest = rest.slice(at, at + LONGEST_TAG);
        break;
      }
      const attributes = attributesIn(rest.slice(at, end));
      const isDump = attributes.type === AGENT_DUMP || attributes.type === RUNNER_DUMP;
      if (isDump) ending.isDestroyed = ending.isClosed = false;
      [script, rest] = [{ attributes, dump: isDump ? new DumpText() : undefined }, rest.slice(end + 1)];
    }
  }
  if (script || rest.includes(OPENING))
    throw new UnreadableError('truncated', 'the report ends early, inside a script');
  return ending;
}
