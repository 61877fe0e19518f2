const VARINT = 0;
const FIXED_64 = 1;
const DELIMITED = 2;
const FIXED_32 = 5;

/** Room for a tag, a length and any number. */
const FIELD_ROOM = 32;

/** The protobuf wire format, in one pass. Field numbers go up to 2,047. */
export class ProtobufWriter {
  private buffer: Buffer;
  private at = 0;

  constructor(expectedBytes: number) {
    this.buffer = Buffer.allocUnsafeSlow(Math.max(FIELD_ROOM, expectedBytes));
  }

  get length(): number {
    return this.at;
  }

  finish(): Uint8Array {
    return this.buffer.subarray(0, this.at);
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
    this.at = this.buffer.writeDoubleLE(value, this.at);
  }

  fixed32(field: number, value: number): void {
    this.tag(field, FIXED_32, 0);
    this.at = this.buffer.writeUInt32LE(value, this.at);
  }

  /** Epoch milliseconds as nanoseconds, which a double cannot hold, so each half is multiplied on its own. */
  nanoseconds(field: number, epochMs: number): void {
    const micros = Math.max(0, Math.round(epochMs * 1000));
    const low = (micros >>> 0) * 1000;
    const high = Math.floor(micros / 2 ** 32) * 1000 + Math.floor(low / 2 ** 32);
    this.tag(field, FIXED_64, 0);
    this.at = this.buffer.writeUInt32LE(high >>> 0, this.buffer.writeUInt32LE(low >>> 0, this.at));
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
    if (this.at + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * (this.at + bytes));
    this.buffer.copy(larger, 0, 0, this.at);
    this.buffer = larger;
  }
}

/** The value of a hex digit, without a branch, which random digits would mispredict. */
function nibble(code: number): number {
  return (code & 0xf) + 9 * (code >> 6);
}
