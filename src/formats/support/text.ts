import { isAscii, isUtf8 } from 'node:buffer';
import { TextDecoder } from 'node:util';
import { UnreadableError } from '../../model/index.js';
import { checkRoomForText } from './memory.js';

const XML_ENCODING = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)["']/;

const UTF_8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}/;
/** Windows code pages by the numbers that Java and Python name them with. */
const CODE_PAGES: Partial<Record<string, string>> = {
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
};

/** What `TextDecoder` calls an encoding such as `latin-1`, `ISO8859_1` or `Cp932`. */
function decoderNameOf(declared: string): string {
  const page = /^(?:cp|ms|windows-)(\d+)$/.exec(declared)?.[1] ?? '';
  return CODE_PAGES[page] ?? declared.replace(/^latin[-_]/, 'latin').replace(/^(iso.?8859|euc)_/, '$1-');
}

/** Windows saves "ANSI" text without saying so. A few stray bytes among UTF-8 are only damage. */
function guessEncoding(chunks: Iterable<Buffer>): string {
  let isPlain = true;
  let before = '';
  for (const chunk of chunks) {
    if (isAscii(chunk)) continue;
    if (isUtf8(chunk) || UTF_8_SEQUENCE.test(before + chunk.toString('latin1'))) return 'utf-8';
    isPlain = false;
    before = chunk.toString('latin1', Math.max(0, chunk.length - 2));
  }
  return isPlain ? 'utf-8' : 'windows-1252';
}

/** `bytes` are the first of `chunks`, which are looked at only where nothing states the encoding. */
function encodingOf(bytes: Buffer, chunks: Iterable<Buffer>): string {
  const [first, second, third] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf) return 'utf-8';
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  const declared = XML_ENCODING.exec(bytes.toString('latin1', 0, 200))?.[1]?.toLowerCase();
  // A declaration that is legible as ASCII is not UTF-16, whatever it says; .NET writes these.
  return declared === undefined || /^(utf[-_]?(8|16)|unicode)/.test(declared)
    ? guessEncoding(chunks)
    : decoderNameOf(declared);
}

/** Windows-1252 where it differs from Latin-1, which some Node versions decode in its place. */
const WINDOWS_1252 = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ';

function decoderOf(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding);
  } catch {
    throw new UnreadableError('unsupported', 'it declares a character encoding that is not known');
  }
}

function decodeWith(decoder: TextDecoder, bytes: Buffer, stream: boolean): string {
  if (decoder.encoding !== 'windows-1252') return decoder.decode(bytes, { stream });
  return bytes
    .toString('latin1')
    .replace(/[\u0080-\u009f]/g, (character) => WINDOWS_1252.charAt(character.charCodeAt(0) - 0x80));
}

/** Decodes by byte-order mark, by an XML declaration, or by the look of the bytes. Drops the mark. */
export function decodeText(bytes: Buffer): string {
  checkRoomForText(bytes);
  const encoding = encodingOf(bytes, [bytes]);
  // ASCII is copied, which is several times as fast as decoding it.
  if (encoding === 'utf-8' && isAscii(bytes)) return bytes.toString('latin1');
  if (encoding === 'utf-8') return bytes.toString('utf8').replace(/^\ufeff/, '');
  return decodeWith(decoderOf(encoding), bytes, false);
}

/** `decodeText` for a file that is never in memory whole. `chunks` starts again at each call. */
export function* decodePieces(chunks: () => Iterable<Buffer>): Generator<string> {
  let decoder: TextDecoder | undefined;
  for (const chunk of chunks()) {
    decoder ??= decoderOf(encodingOf(chunk, chunks()));
    yield decodeWith(decoder, chunk, true);
  }
}

export function describePosition(text: string, offset: number): string {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return `line ${line}, column ${offset - lineStart + 1}`;
}
