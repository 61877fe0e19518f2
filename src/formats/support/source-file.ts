import { closeSync, constants, openSync, readFileSync, readSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf, UnreadableError } from '../../model/index.js';
import { parseJson } from './json.js';
import { checkRoomForJson, checkRoomForLines } from './memory.js';
import { decodePieces, decodeText } from './text.js';

/** What a file looks like from its first bytes. */
export type Syntax = 'json' | 'xml' | 'zip' | 'empty' | 'other';

const HEAD_BYTES = 8192;
const CHUNK_BYTES = 64 * 1024;
/** Logs can be huge and hold no results, so they are never opened. */
const NEVER_OPENED = /\.log$/i;
/** A FIFO put in a file's place must not block, and a link put there must not be followed. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;

/** One file, read lazily and at most once, however many formats look at it. Methods throw `UnreadableError`. */
export class SourceFile {
  readonly name: string;
  readonly directory: string;
  private headText: string | undefined;
  private content: Buffer | undefined;
  private parsed: { value: unknown } | UnreadableError | undefined;

  constructor(
    readonly path: string,
    readonly size: number,
    readonly mtimeMs: number,
    /** Also the most that an archive may unpack to. */
    readonly maxBytes: number,
    /** A link is never opened. One that points inward has a target that is read by its own path. */
    readonly link?: 'inward' | 'outward',
  ) {
    this.name = basename(path);
    this.directory = dirname(path);
    if (link) this.content = Buffer.alloc(0);
  }

  /** The first few kilobytes as text: enough to recognise a file that is cut, broken or too large. */
  head(): string {
    if (this.headText !== undefined) return this.headText;
    const bytes = this.size <= HEAD_BYTES * 4 ? this.bytes().subarray(0, HEAD_BYTES) : this.bytesFrom(0);
    try {
      this.headText = decodeText(bytes);
    } catch {
      this.headText = bytes.toString('latin1');
    }
    return this.headText;
  }

  /** The last few kilobytes. They may begin inside a character, so only their ASCII can be relied on. */
  tail(): string {
    const bytes = this.bytesFrom(Math.max(0, this.size - HEAD_BYTES));
    // Without its zero bytes, UTF-16 reads the same.
    return bytes.toString('latin1').replaceAll('\0', '');
  }

  syntax(): Syntax {
    if (NEVER_OPENED.test(this.name)) return 'other';
    const head = this.head();
    if (head.startsWith('PK')) return head.startsWith('PK\u0003\u0004') ? 'zip' : 'other';
    const first = head.trimStart().charAt(0);
    if (first === '') return 'empty';
    if (first === '<') return 'xml';
    return first === '{' || first === '[' ? 'json' : 'other';
  }

  bytes(): Buffer {
    this.checkSize();
    return (this.content ??= this.withDescriptor((descriptor) => readFileSync(descriptor)));
  }

  text(): string {
    const text = decodeText(this.bytes());
    if (this.syntax() === 'json') checkRoomForJson(text);
    else checkRoomForLines(text);
    return text;
  }

  /** The text a piece at a time, for a reader that keeps little of it. */
  pieces(): Iterable<string> {
    this.checkSize();
    return this.size <= CHUNK_BYTES ? [decodeText(this.bytes())] : decodePieces(() => this.chunks());
  }

  /** The parsed value is shared between formats, which must not change it. */
  json(): unknown {
    if (this.parsed === undefined) {
      try {
        this.parsed = { value: parseJson(decodeText(this.bytes())) };
      } catch (error) {
        if (!(error instanceof UnreadableError)) throw error;
        this.parsed = error;
      }
      this.content = undefined;
    }
    if (this.parsed instanceof UnreadableError) throw this.parsed;
    return this.parsed.value;
  }

  /**
   * The parsed JSON, or `undefined` for any other file. A file that does not parse is an error only when
   * `looksOurs` says so from its head or name, which keeps unrelated files silent.
   */
  jsonIf(looksOurs: (file: SourceFile) => boolean): unknown {
    const syntax = this.syntax();
    if (syntax === 'xml' || syntax === 'zip') return undefined;
    if (syntax !== 'json' && (NEVER_OPENED.test(this.name) || !looksOurs(this))) return undefined;
    try {
      return this.json();
    } catch (error) {
      if (error instanceof UnreadableError && !looksOurs(this)) return undefined;
      throw error;
    }
  }

  /** Lets go of what was read. */
  forget(): void {
    this.parsed = undefined;
    if (!this.link) this.content = undefined;
  }

  private checkSize(): void {
    if (this.size <= this.maxBytes) return;
    throw new UnreadableError(
      'too_large',
      `it has ${this.size} bytes, over the limit of ${this.maxBytes} (limits.file_size)`,
    );
  }

  bytesFrom(position: number, length = HEAD_BYTES): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return this.withDescriptor((descriptor) =>
      buffer.subarray(0, readSync(descriptor, buffer, 0, length, position)),
    );
  }

  /** Each chunk takes the place of the one before. What the file has gained since it was found is left. */
  private *chunks(): Generator<Buffer> {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const descriptor = accessing(() => openSync(this.path, OPEN_FLAGS));
    try {
      for (let left = this.size; left > 0;) {
        const length = accessing(() => readSync(descriptor, buffer, 0, Math.min(left, CHUNK_BYTES), null));
        if (length === 0) return;
        left -= length;
        yield buffer.subarray(0, length);
      }
    } finally {
      closeSync(descriptor);
    }
  }

  private withDescriptor(read: (descriptor: number) => Buffer): Buffer {
    const descriptor = accessing(() => openSync(this.path, OPEN_FLAGS));
    try {
      return accessing(() => read(descriptor));
    } finally {
      closeSync(descriptor);
    }
  }
}

function accessing<T>(access: () => T): T {
  try {
    return access();
  } catch (error) {
    throw new UnreadableError('io_error', `it cannot be read (${codeOf(error) ?? 'unknown error'})`);
  }
}

export function versionOf({ size, mtimeMs }: { size: number; mtimeMs: number }): string {
  return `${size}:${mtimeMs}`;
}
