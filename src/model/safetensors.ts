import { MaxMarginError } from '../core/errors.ts';
import { isRecord } from '../core/options.ts';
import { array, object, oneOf, parse, record, type Schema, where, whole } from '../core/schemas.ts';
import type { NumberArray } from '../data/features.ts';

/** From the narrowest to the widest. */
export const ARRAY_TYPES = {
  U8: Uint8Array,
  I8: Int8Array,
  U16: Uint16Array,
  I16: Int16Array,
  I32: Int32Array,
  U32: Uint32Array,
  F32: Float32Array,
  F64: Float64Array,
};
export type ArrayName = keyof typeof ARRAY_TYPES;
export const ARRAY_NAMES = Object.keys(ARRAY_TYPES) as ArrayName[];

/** Texts and flat arrays, by name. */
export interface Container {
  metadata: Record<string, string>;
  arrays: Map<string, NumberArray>;
}

// The header opens with the checksum, which covers every byte after it.
const OPENING = '{"__metadata__":{"checksum":"';
const CHECKSUM_START = 8 + OPENING.length;
const CHECKSUM_END = CHECKSUM_START + 8;

export function nameOfArray(array: NumberArray): ArrayName {
  return ARRAY_NAMES.find((name) => array instanceof ARRAY_TYPES[name]) ?? 'U8';
}

export function isContainer(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(8, CHECKSUM_START)) === OPENING;
}

/** The safetensors layout: the header's length in 8 bytes, the header in JSON, then the arrays, little-endian. */
export function writeContainer({ metadata, arrays }: Container): Uint8Array<ArrayBuffer> {
  // The widest go first, so that each starts at a multiple of its element's size.
  const sorted = [...arrays].sort(([, a], [, b]) => b.BYTES_PER_ELEMENT - a.BYTES_PER_ELEMENT);
  const header: Record<string, unknown> = { __metadata__: { checksum: '00000000', ...metadata } };
  let size = 0;
  for (const [name, array] of sorted) {
    header[name] = { dtype: nameOfArray(array), shape: [array.length], data_offsets: [size, size + array.byteLength] };
    size += array.byteLength;
  }
  const text = new TextEncoder().encode(JSON.stringify(header));
  let at = 8 + Math.ceil(text.length / 8) * 8;
  const bytes = new Uint8Array(at + size);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(at - 8), true);
  bytes.fill(0x20, 8, at).set(text, 8);
  for (const [, array] of sorted) {
    bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), at);
    at += array.byteLength;
  }
  seal(bytes);
  return bytes;
}

/** Writes the checksum. */
export function seal(bytes: Uint8Array): void {
  bytes.set(new TextEncoder().encode(crc32(bytes.subarray(CHECKSUM_END))), CHECKSUM_START);
}

interface ArrayEntry {
  dtype: keyof typeof ARRAY_TYPES;
  shape: number[];
  data_offsets: number[];
}

const size = whole(0, Infinity);
const entrySchema = object({ dtype: oneOf(...ARRAY_NAMES), shape: array(size, 1, 1), data_offsets: array(size, 2, 2) });
const metadataSchema = where(
  (fields) => isRecord(fields) && Object.values(fields).every((own) => typeof own === 'string'),
);

export function readContainer(bytes: Uint8Array): Container {
  if (String.fromCharCode(...bytes.subarray(CHECKSUM_START, CHECKSUM_END)) !== crc32(bytes.subarray(CHECKSUM_END))) {
    throw damaged('its checksum does not match, so it was cut short or altered');
  }
  const start = 8 + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (start > bytes.length) throw damaged('its header is longer than the file');
  const header = parseJson(new TextDecoder().decode(new Uint8Array(bytes.subarray(8, start))));
  const { __metadata__: fields, ...entries } = parsePart<Record<string, unknown>>(record, header);
  const metadata = parsePart<Container['metadata']>(metadataSchema, fields);
  const arrays = new Map<string, NumberArray>();
  let at = start;
  for (const [name, entry] of Object.entries(entries)) {
    const { dtype, shape, data_offsets } = parsePart<ArrayEntry>(entrySchema, entry);
    const end = at + shape[0] * ARRAY_TYPES[dtype].BYTES_PER_ELEMENT;
    if (start + data_offsets[0] !== at || start + data_offsets[1] !== end || end > bytes.length) {
      throw damaged('an array is out of place');
    }
    arrays.set(name, new ARRAY_TYPES[dtype](new Uint8Array(bytes.subarray(at, end)).buffer));
    at = end;
  }
  return { metadata, arrays };
}

export function damaged(cause: string): MaxMarginError {
  return new MaxMarginError('invalid-model', `The model file is damaged: ${cause}. Copy it again, or train anew.`);
}

export function parseJson(text: string, revive?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, revive);
  } catch (error) {
    throw error instanceof MaxMarginError ? error : damaged('its header is not JSON');
  }
}

export function parsePart<Part>(schema: Schema, value: unknown): Part {
  return parse(schema, value, (path) => damaged(`${path || 'its header'} is not valid`));
}

/** The CRC-32 of zip and PNG, as 8 hexadecimal digits. */
function crc32(bytes: Uint8Array): string {
  const table = new Int32Array(256).map((_, byte) => {
    for (let bit = 0; bit < 8; bit++) byte = (byte >>> 1) ^ (byte & 1 ? 0xedb88320 : 0);
    return byte;
  });
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ table[(crc ^ bytes[at]) & 255];
  return (~crc >>> 0).toString(16).padStart(8, '0');
}
