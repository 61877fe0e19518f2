const VARINT = 0;
const FIXED_64 = 1;
const DELIMITED = 2;
const FIXED_32 = 5;

/** Room for a tag, a length and any number. */
const FIELD_ROOM = 32;

/** The protobuf wire format, in one pass. Field numbers go up to 2,047. */
export class ProtobufWriter {
  private buffer: Buffer;
  private view: DataView;
  private at = 0;

  constructor(expectedBytes: number) {
    this.buffer = Buffer.allocUnsafeSlow(Math.max(FIELD_ROOM, expectedBytes));
    this.view = new DataView(this.buffer.buffer);
  }

  get length(): number {
    return this.at;
  }

  finish(): Uint8Array {
    return this.buffer.subarray(0, this.at);
  }

  /** A copy of what is written. The writer then starts again. */
  take(): Uint8Array {
    const bytes = Buffer.allocUnsafeSlow(this.at);
    bytes.set(this.finish());
    this.at = 0;
    return bytes;
  }

  /** Starts a nested message, leaving `width` bytes for its length. Returns what `close` needs. */
  open(field: number, width = 1): number {
    this.tag(field, DELIMITED, 0);
    return (this.at += width);
  }

  close(start: number, width = 1): void {
    const length = this.at - start;
    if (width === 1 && length < 0x80) {
      this.buffer[start - 1] = length;
      return;
    }
    const shift = Math.ceil((32 - Math.clz32(length | 1)) / 7) - width;
    if (shift !== 0) {
      this.reserve(shift);
      this.buffer.copyWithin(start + shift, start, this.at);
    }
    this.at = start - width;
    this.varint(length);
    this.at += length;
  }

  string(field: number, text: string): void {
    const start = this.open(field);
    this.reserve(text.length * 3);
    const { buffer } = this;
    let index = 0;
    // For short ASCII a loop beats the call into native code.
    if (text.length < 32) {
      for (let code = 0; index < text.length && (code = text.charCodeAt(index)) < 0x80; index++)
        buffer[start + index] = code;
    }
    this.at = start + (index === text.length ? index : buffer.write(text, start));
    this.close(start);
  }

  hex(field: number, digits: string): void {
    this.tag(field, DELIMITED, digits.length);
    const { buffer } = this;
    buffer[this.at++] = digits.length / 2;
    for (let index = 0; index < digits.length; index += 2) {
      buffer[this.at++] = (nibble(digits.charCodeAt(index)) << 4) | nibble(digits.charCodeAt(index + 1));
    }
  }

  /** A nested message of the bytes that a writer holds between two places. */
  message(field: number, source: ProtobufWriter, from: number, to: number): void {
    this.tag(field, DELIMITED, 0);
    this.varint(to - from);
    this.copy(source, from, to);
  }

  /** For a few dozen bytes a loop beats the call into native code. */
  copy(source: ProtobufWriter, from: number, to: number): void {
    this.reserve(to - from);
    const origin = source.view;
    const target = this.view;
    let { at } = this;
    let index = from;
    for (; index + 4 <= to; index += 4, at += 4) target.setInt32(at, origin.getInt32(index, true), true);
    for (; index < to; index++) target.setUint8(at++, origin.getUint8(index));
    this.at = at;
  }

  /** Fields that another writer has encoded. */
  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.at);
    this.at += bytes.length;
  }

  integer(field: number, value: number): void {
    this.tag(field, VARINT, 0);
    if (value >= 0) {
      this.varint(value);
      return;
    }
    let bits = BigInt.asUintN(64, BigInt(value));
    for (; bits >= 0x80n; bits >>= 7n) this.buffer[this.at++] = Number(bits & 0x7fn) | 0x80;
    this.buffer[this.at++] = Number(bits);
  }

  double(field: number, value: number): void {
    this.tag(field, FIXED_64, 0);
    this.view.setFloat64(this.at, value, true);
    this.at += 8;
  }

  fixed32(field: number, value: number): void {
    this.tag(field, FIXED_32, 0);
    this.word(value);
  }

  /** Epoch milliseconds as nanoseconds, which a double cannot hold, so each half is multiplied on its own. */
  nanoseconds(field: number, epochMs: number): void {
    const micros = Math.max(0, Math.round(epochMs * 1000));
    const low = (micros >>> 0) * 1000;
    const high = Math.floor(micros / 2 ** 32) * 1000 + Math.floor(low / 2 ** 32);
    this.tag(field, FIXED_64, 0);
    this.word(low);
    this.word(high);
  }

  /** The low 32 bits. */
  private word(value: number): void {
    this.view.setUint32(this.at, value, true);
    this.at += 4;
  }

  private tag(field: number, type: number, room: number): void {
    this.reserve(FIELD_ROOM + room);
    this.varint((field << 3) | type);
  }

  private varint(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.buffer[this.at++] = (rest & 0x7f) | 0x80;
    this.buffer[this.at++] = rest;
  }

  private reserve(bytes: number): void {
    if (this.at + bytes > this.buffer.length) this.grow(bytes);
  }

  private grow(bytes: number): void {
    const larger = Buffer.allocUnsafeSlow(2 * (this.at + bytes));
    this.buffer.copy(larger, 0, 0, this.at);
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }
}

/** The value of a hex digit, without a branch, which random digits would mispredict. */
function nibble(code: number): number {
  return (code & 0xf) + 9 * (code >> 6);
}
