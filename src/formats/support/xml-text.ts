import { LIMITS } from '../../model/index.js';

/* eslint-disable no-control-regex -- these are what is removed */
/** Colour codes, raw and in the spellings of writers that know XML forbids them. */
const ANSI_CODE = /(?:\u001b|&#0*27;|&#x0*1[bB];|#x1B|&amp;?#27;)\[[\d;:?]*[A-Za-z]/g;
const CONTROL_CHARACTER = /[\u0000-\u0008\u000b\u000c\u000e-\u001f\ufffe\uffff]/g;
/* eslint-enable no-control-regex */
const CHARACTER_REFERENCES = /(?:&#(?:\d{1,7}|x[\da-fA-F]{1,6});){1,64}/g;

/** Drops references to characters that XML forbids, and joins the surrogate halves that Java writes apart. */
function legalReferences(references: string): string {
  const codes = references
    .split(';')
    .slice(0, -1)
    .map((reference) => Number(`0${reference.slice(2)}`));
  const text = String.fromCodePoint(...codes.filter((code) => code <= 0x10ffff));
  return text
    .replace(CONTROL_CHARACTER, '')
    .replace(/\p{Surrogate}/gu, '')
    .replace(/[&<>"'\]\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Tests print control characters and reporters copy them, though no XML parser may accept them. */
function withoutControls(text: string): string {
  return text
    .replace(ANSI_CODE, '')
    .replace(CONTROL_CHARACTER, '')
    .replace(CHARACTER_REFERENCES, legalReferences);
}

/** The same for a text that comes in pieces, which are cut again where no code or reference can span the cut. */
export function* legalPieces(pieces: Iterable<string>): Generator<string> {
  let rest = '';
  for (const piece of pieces) {
    const text = rest + piece;
    const safe = Math.max(text.lastIndexOf('<'), text.lastIndexOf(' '), text.lastIndexOf('\n'));
    const cut = [safe, text.lastIndexOf('&')].find((at) => at > 0) ?? text.length;
    rest = text.slice(cut);
    yield withoutControls(text.slice(0, cut));
  }
  yield withoutControls(rest);
}

/** A copy. V8 keeps the whole of a string in memory for as long as any slice of it is. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}

/** Text is cut to its limit after redaction, which may shorten it first. */
export const LOG_OPENING = 2 * LIMITS.textLength;

/** Captured output of any length, of which only the opening and the lines that match a pattern are kept. */
export class LogText {
  private opening = '';
  private isCut = false;
  private unfinishedLine = '';
  private readonly lines: string[] = [];

  constructor(
    private readonly room: number,
    private readonly keptLines: RegExp | undefined,
  ) {}

  add(part: string): void {
    if (this.isCut) {
      this.scan(part);
      return;
    }
    const text = this.opening + part;
    this.opening = text;
    if (text.length <= this.room) return;
    // Half of a secret would not be recognised, so the cut falls between lines or words.
    const [lineEnd, wordEnd] = [text.lastIndexOf('\n', this.room), text.lastIndexOf(' ', this.room)];
    const end = lineEnd > this.room / 2 ? lineEnd : Math.max(lineEnd, wordEnd, 0);
    this.opening = detached(text.slice(0, end));
    this.isCut = true;
    this.scan(text.slice(lineEnd + 1));
  }

  finish(): string {
    this.scan('\n');
    return [detached(this.opening), ...this.lines].join('\n');
  }

  private scan(part: string): void {
    if (!this.keptLines) return;
    const text = this.unfinishedLine + part;
    const end = text.lastIndexOf('\n') + 1;
    for (const [line] of text.slice(0, end).matchAll(this.keptLines)) this.lines.push(detached(line));
    this.unfinishedLine = text.slice(end, end + LIMITS.textLength);
  }
}
