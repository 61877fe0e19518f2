/**
 * JSON values in a compact form, for steps and actions. They repeat their field names and most of their text, so
 * each string is stored once. It takes a quarter of the room of JSON, and less time than JSON or MessagePack.
 *
 * Stored for good. The layout is a CRC-32 of the rest, the length of the tokens, the tokens, and the strings as a
 * JSON array. Fixed-width numbers are little-endian, and a token is a varint: a `Token`, or a string's number.
 */
import { crc32 } from 'node:zlib';
import { damagedValueError } from './errors.js';

const Token = {
  /** Ends a list or an object. */
  end: 0,
  null: 1,
  false: 2,
  true: 3,
  /** A varint follows. */
  count: 4,
  /** Eight bytes follow. */
  double: 5,
  /** Its items follow. */
  list: 6,
  /** Each name and value follows. */
  object: 7,
  firstString: 8,
} as const;

const CHECKSUM_BYTES = 4;
const HEAD_BYTES = CHECKSUM_BYTES + 4;
/** Room for a field's name, its value and the end of what holds it. */
const FIELD_ROOM = 32;
const USUAL_BYTES = 64 * 1024;

class Compactor {
  private readonly strings = new Map<string, number>();
  private at = HEAD_BYTES;

  constructor(private buffer: Buffer) {}

  finish(): Uint8Array {
    const strings = JSON.stringify([...this.strings.keys()]);
    this.reserve(Buffer.byteLength(strings));
    const { buffer, at } = this;
    const end = at + buffer.write(strings, at);
    buffer.writeUInt32LE(at - HEAD_BYTES, CHECKSUM_BYTES);
    buffer.writeUInt32LE(crc32(buffer.subarray(CHECKSUM_BYTES, end)));
    return new Uint8Array(buffer.subarray(0, end));
  }

  value(value: unknown): void {
    this.reserve(FIELD_ROOM);
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') this.number(value);
    else if (typeof value === 'boolean') this.varint(value ? Token.true : Token.false);
    else if (typeof value !== 'object' || value === null) this.varint(Token.null);
    else {
      if (Array.isArray(value)) this.items(value);
      else this.fields(value as Record<string, unknown>);
      this.reserve(FIELD_ROOM);
      this.varint(Token.end);
    }
  }

  private items(list: readonly unknown[]): void {
    this.varint(Token.list);
    for (const item of list) this.value(item);
  }

  private fields(object: Record<string, unknown>): void {
    this.varint(Token.object);
    for (const name in object) {
      const value = object[name];
      if (value === undefined) continue;
      this.string(name);
      this.value(value);
    }
  }

  private string(text: string): void {
    let token = this.strings.get(text);
    if (token === undefined) this.strings.set(text, (token = Token.firstString + this.strings.size));
    this.varint(token);
  }

  private number(value: number): void {
    if (value === value >>> 0) {
      this.varint(Token.count);
      this.varint(value);
    } else if (Number.isFinite(value)) {
      this.varint(Token.double);
      this.at = this.buffer.writeDoubleLE(value, this.at);
    } else this.varint(Token.null);
  }

  private varint(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.buffer[this.at++] = (rest & 0x7f) | 0x80;
    this.buffer[this.at++] = rest;
  }

  private reserve(bytes: number): void {
    if (this.at + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * (this.at + bytes));
    this.buffer.copy(larger, 0, 0, this.at);
    this.buffer = larger;
  }
}

class Expander {
  private readonly strings: string[];
  private at = HEAD_BYTES;

  constructor(private readonly buffer: Buffer) {
    const start = HEAD_BYTES + buffer.readUInt32LE(CHECKSUM_BYTES);
    this.strings = JSON.parse(buffer.toString('utf8', start)) as string[];
  }

  value(token = this.varint()): unknown {
    if (token >= Token.firstString) return this.strings[token - Token.firstString];
    if (token === Token.object) return this.fields();
    if (token === Token.list) return this.items();
    if (token === Token.count) return this.varint();
    if (token === Token.double) return this.buffer.readDoubleLE((this.at += 8) - 8);
    return token === Token.null ? null : token === Token.true;
  }

  private items(): unknown[] {
    const list: unknown[] = [];
    for (let token; (token = this.varint()) !== Token.end;) list.push(this.value(token));
    return list;
  }

  private fields(): Record<string, unknown> {
    let object: Record<string, unknown> = {};
    for (let token; (token = this.varint()) !== Token.end;) {
      const name = this.strings[token - Token.firstString] ?? '';
      // Assigning this one would set the prototype.
      if (name === '__proto__') object = { ...object, [name]: this.value() };
      else object[name] = this.value();
    }
    return object;
  }

  private varint(): number {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7)
      value |= ((byte = this.buffer[this.at++] ?? 0) & 0x7f) << shift;
    return value >>> 0;
  }
}

const scratch = Buffer.allocUnsafeSlow(USUAL_BYTES);

/** Keeps what `JSON.stringify` would. */
export function compact(value: unknown): Uint8Array {
  const compactor = new Compactor(scratch);
  compactor.value(value);
  return compactor.finish();
}

/** Throws a storage error unless the bytes are as `compact` gave them. */
export function expand(bytes: Uint8Array): unknown {
  const buffer = Buffer.from(bytes);
  if (buffer.length < HEAD_BYTES || buffer.readUInt32LE() !== crc32(buffer.subarray(CHECKSUM_BYTES)))
    throw damagedValueError('a stored value does not match its checksum');
  return new Expander(buffer).value();
}
