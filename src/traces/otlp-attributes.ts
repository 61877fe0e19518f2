import type { Attributes } from '../model/index.js';
import { ProtobufWriter } from './protobuf-writer.js';

/** A place in a writer's bytes. */
interface Range {
  from: number;
  to: number;
}

interface EncodedName extends Range {
  /** The whole pair, by its value. */
  pairs: Map<Attributes[string], Range>;
}

const USUAL_BYTES = 128 * 1024;

/** Writes OTLP's KeyValue messages. They are most of a span's bytes and most of them repeat, so each is encoded once. */
export class AttributeWriter {
  private readonly encoded = new ProtobufWriter(USUAL_BYTES);
  private readonly names = new Map<string, EncodedName>();

  constructor(private readonly writer: ProtobufWriter) {}

  /** In every message, the count of dropped attributes is the field after them. */
  write(field: number, attributes: Attributes, dropped = 0): void {
    for (const name in attributes) {
      const known = this.names.get(name) ?? this.encodeName(name);
      const value = attributes[name] ?? '';
      const { from, to } = known.pairs.get(value) ?? this.encodePair(known, value);
      this.writer.message(field, this.encoded, from, to);
    }
    this.writer.integer(field + 1, dropped);
  }

  private encodeName(name: string): EncodedName {
    const from = this.encoded.length;
    this.encoded.string(1, name);
    const encodedName: EncodedName = { from, to: this.encoded.length, pairs: new Map() };
    this.names.set(name, encodedName);
    return encodedName;
  }

  private encodePair(name: EncodedName, value: Attributes[string]): Range {
    const { encoded } = this;
    const from = encoded.length;
    encoded.copy(encoded, name.from, name.to);
    this.encodeValue(2, value);
    const pair = { from, to: encoded.length };
    name.pairs.set(value, pair);
    return pair;
  }

  private encodeValue(field: number, value: Attributes[string]): void {
    const { encoded } = this;
    const start = encoded.open(field);
    if (typeof value === 'string') encoded.string(1, value);
    else if (typeof value === 'boolean') encoded.integer(2, Number(value));
    else if (typeof value !== 'number') {
      const array = encoded.open(5);
      for (const item of value) this.encodeValue(1, item);
      encoded.close(array);
    } else if (Number.isSafeInteger(value)) encoded.integer(3, value);
    else encoded.double(4, value);
    encoded.close(start);
  }
}
