import type { Arena } from '../memory/arena.ts';
import type { Pointer } from '../memory/heap.ts';

/** A struct of assembly/, as src/generated/layouts.ts describes it: each field's index among its f64s or its u32s. */
export interface StructLayout<Double extends string, Word extends string> {
  bytes: number;
  doubles: Record<Double, number>;
  words: Record<Word, number>;
}

/** Allocates a struct and sets all its fields. An array stands for its address. */
export function writeStruct<Double extends string = never, Word extends string = never>(
  arena: Arena,
  { bytes, doubles, words }: StructLayout<Double, Word>,
  values: NoInfer<Record<Double, number> & Record<Word, number | boolean | ArrayBufferView>>,
): Pointer {
  const start = arena.bytes(bytes);
  const memory = new DataView(arena.heap.bufferTo(start + bytes), start, bytes);
  for (const name in doubles) memory.setFloat64(8 * doubles[name], values[name], true);
  for (const name in words) {
    const value: number | boolean | ArrayBufferView = values[name];
    memory.setUint32(4 * words[name], typeof value === 'object' ? value.byteOffset : Number(value), true);
  }
  return start;
}
