import { SaxesParser, type SaxesTagPlain } from 'saxes';
import { LIMITS, UnreadableError } from '../../model/index.js';
import { LOG_BUDGET, XmlCost } from './memory.js';
import type { SourceFile } from './source-file.js';
import { detached, legalPieces, LOG_OPENING, LogText } from './xml-text.js';

export interface XmlElement {
  /** Without a namespace prefix. */
  name: string;
  attributes: Partial<Record<string, string>>;
  children: XmlElement[];
  text: string;
  line: number;
  /** Only the root keeps its own. */
  comments?: string[];
}

export interface XmlOptions {
  /** Elements that hold captured output, which can be of any size. Only the opening of their text is kept. */
  logs?: readonly string[];
  /** Lines to keep from anywhere in a log. Needs the flags `g` and `m`. */
  keptLines?: RegExp;
  /** Is shown each element as it closes. One that it has made use of, it takes out of the tree by returning true. */
  take?: (element: XmlElement, parent: XmlElement) => boolean;
  /** For a reader that takes deep elements, and so never walks them. */
  nesting?: number;
}

/** What saxes has gathered and not yet reported. It has no public way to hand over a long text in parts. */
interface Gathered {
  text: string;
  entity: string;
}

/** Faults that leave no doubt of the meaning. An entity from a DTD is never expanded: it stays as written. */
const HARMLESS = /undefined entity|XML declaration must (be|appear) at the start|"]]>" is disallowed/;
const MOST_GATHERED = 64 * 1024;
const LONGEST_COMMENT = 200;

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

function firstTagOf(pieces: Iterable<string>): string | undefined {
  let name: string | undefined;
  const parser = new SaxesParser();
  const gathered = parser as unknown as Gathered;
  parser.on('error', () => undefined);
  parser.on('opentagstart', (tag) => void (name ??= localName(tag.name)));
  for (const piece of pieces) {
    for (let at = 0; at < piece.length && name === undefined; at += 256)
      parser.write(piece.slice(at, at + 256));
    if (name !== undefined) break;
    gathered.text = gathered.entity = '';
  }
  return name;
}

/** The name of the root element, even of a file that is cut, broken or too large. */
export function rootNameOf(file: SourceFile): string | undefined {
  if (file.syntax() !== 'xml') return undefined;
  return firstTagOf([file.head()]) ?? (file.size <= file.maxBytes ? firstTagOf(file.pieces()) : undefined);
}

class TreeBuilder {
  private readonly document: XmlElement = { name: '', attributes: {}, children: [], text: '', line: 1 };
  private readonly open = [this.document];
  private readonly parser = new SaxesParser();
  private readonly cost = new XmlCost();
  /** What the tree cost before each open element. */
  private readonly marks: number[] = [];
  private log: { element: XmlElement; text: LogText } | undefined;
  private logRoom = LOG_BUDGET;
  private isInTag = false;
  private isAtEnd = false;
  private ending = '';
  /** The parser reads on from a bare & to the next semicolon, which may be to the end of a whole file. */
  private openAmpersand: string | undefined;

  constructor(private readonly options: XmlOptions) {
    const { parser } = this;
    parser.on('error', ({ message }) => {
      if (!HARMLESS.test(message)) throw this.fault();
    });
    parser.on('opentagstart', () => void (this.isInTag = true));
    parser.on('opentag', (tag) => this.enter(tag));
    parser.on('closetag', () => this.leave());
    parser.on('text', (text) => this.addText(text));
    parser.on('cdata', (text) => this.addText(text));
    parser.on('comment', (text) => this.addComment(text));
  }

  write(piece: string): void {
    const semicolon = piece.lastIndexOf(';');
    const ampersand = piece.indexOf('&', semicolon);
    if (semicolon >= 0) this.openAmpersand = undefined;
    this.parser.write(ampersand < 0 ? piece : piece.slice(0, ampersand));
    if (ampersand >= 0) {
      this.openAmpersand ??= this.position();
      this.parser.write(piece.slice(ampersand));
    }
    this.ending = (this.ending + piece.trimEnd().slice(-LIMITS.nameLength)).slice(-LIMITS.nameLength);
    const gathered = this.parser as unknown as Gathered;
    if (gathered.entity.length > MOST_GATHERED) throw this.malformed(this.openAmpersand);
    if (gathered.text.length <= MOST_GATHERED) return;
    if (this.isInTag) this.cost.addText(piece);
    else {
      this.addText(gathered.text);
      gathered.text = '';
    }
  }

  finish(): XmlElement {
    this.isAtEnd = true;
    this.parser.close();
    return this.document.children[0] ?? this.document;
  }

  private enter({ name, attributes, isSelfClosing }: SaxesTagPlain): void {
    this.isInTag = false;
    const { nesting = LIMITS.nesting } = this.options;
    if (this.open.length >= nesting) {
      throw new UnreadableError('too_large', `elements nest deeper than the limit of ${nesting}`);
    }
    this.marks.push(this.cost.mark());
    const { line } = this.parser;
    const element: XmlElement = { name: detached(localName(name)), attributes, children: [], text: '', line };
    // Markup that a test printed, and its reporter did not escape, is part of the log.
    if (!this.log) {
      for (const key in attributes) attributes[key] = detached(attributes[key] ?? '');
      const isLog = this.options.logs?.includes(element.name) ?? false;
      this.cost.addElement(Object.values(attributes), !isSelfClosing && !isLog);
      this.open.at(-1)?.children.push(element);
      const room = Math.max(0, Math.min(LOG_OPENING, this.logRoom));
      if (isLog) this.log = { element, text: new LogText(room, this.options.keptLines) };
    }
    this.open.push(element);
  }

  private leave(): void {
    const element = this.open.pop();
    const [parent, mark = 0] = [this.open.at(-1), this.marks.pop()];
    const { log } = this;
    if (!element || !parent || (log && element !== log.element)) return;
    if (log) element.text = log.text.finish();
    this.log = undefined;
    if (this.options.take?.(element, parent)) {
      parent.children.pop();
      this.cost.release(mark, !log);
    } else if (log) this.logRoom -= element.text.length;
  }

  private addText(text: string): void {
    const element = this.open.at(-1);
    if (this.log) this.log.text.add(text);
    else if (element && element !== this.document) {
      this.cost.addText(text);
      element.text += detached(text);
    }
  }

  private addComment(text: string): void {
    const [, root, inner] = this.open;
    if (!root || inner || text.length > LONGEST_COMMENT) return;
    this.cost.addText(text);
    (root.comments ??= []).push(detached(text.trim()));
  }

  private position(): string {
    return `line ${this.parser.line}, column ${this.parser.column + 1}`;
  }

  private malformed(position = this.position()): UnreadableError {
    return new UnreadableError('malformed', `not valid XML at ${position}`);
  }

  private fault(): UnreadableError {
    if (!this.isAtEnd) return this.malformed();
    const isClosed = this.ending.endsWith(`</${this.document.children[0]?.name ?? ''}>`);
    return isClosed && this.openAmpersand !== undefined
      ? this.malformed(this.openAmpersand)
      : new UnreadableError('truncated', `the XML ends early, at ${this.position()}`);
  }
}

/** Reads a file piece by piece. Throws `UnreadableError`, with a position and without quoting the text. */
export function readXml(file: SourceFile, options: XmlOptions): XmlElement {
  const builder = new TreeBuilder(options);
  for (const piece of legalPieces(file.pieces())) builder.write(piece);
  return builder.finish();
}

export function childrenNamed(element: XmlElement, ...names: string[]): XmlElement[] {
  return element.children.filter(({ name }) => names.includes(name));
}

/** An attribute that is there and not blank. */
export function attributeOf(element: XmlElement | undefined, name: string): string | undefined {
  return element?.attributes[name]?.trim() || undefined;
}
