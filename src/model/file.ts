import { MaxMarginError } from '../core/errors.ts';
import { invalidOption } from '../core/options.ts';
import type { NumberArray } from '../data/features.ts';
import type { KernelFunction } from '../kernels/kernel.ts';
import type { ModelData } from './model-data.ts';
import {
  ARRAY_NAMES,
  ARRAY_TYPES,
  type ArrayName,
  damaged,
  isContainer,
  nameOfArray,
  parseJson,
  readContainer,
  writeContainer,
} from './safetensors.ts';
import { checkModelData } from './schema.ts';

const VERSION = '2';
/** Format 2 only adds fields, so a file of format 1 is read as it is. */
const READABLE = ['1', VERSION];

/** What stands in the JSON for a value that JSON lacks. `type` is the array's type in memory. */
interface Placeholder {
  $array?: string;
  type?: ArrayName;
  $number?: string;
}

/** `ModelData` as JSON, with its typed arrays moved out behind the header. */
export function writeModel(data: ModelData): Uint8Array<ArrayBuffer> {
  const arrays = new Map<string, NumberArray>();
  const { fits, history, deviceNote, ...saved } = data.training;
  const training = { ...saved, seconds: 0, notes: saved.notes.filter((note) => note !== deviceNote) };
  const model = JSON.stringify({ ...data, training }, function (this: Record<string, unknown>, key, value) {
    if (typeof value === 'number' && !Number.isFinite(value)) return { $number: String(value) } satisfies Placeholder;
    // Read from the holder, because a Buffer has turned itself into an object by now.
    if (!ArrayBuffer.isView(this[key])) return withSortedKeys(value);
    const array = this[key] as NumberArray;
    const name = `${key}.${arrays.size}`;
    arrays.set(name, narrowest(array));
    return { $array: name, type: nameOfArray(array) } satisfies Placeholder;
  });
  return writeContainer({ metadata: { format: 'maxmargin', version: VERSION, model }, arrays });
}

export function readModel(bytes: Uint8Array, compute?: KernelFunction): ModelData {
  if (!(bytes instanceof Uint8Array) || !isContainer(bytes)) {
    throw new MaxMarginError('invalid-model', 'This is not a model file. Give one that training saved.');
  }
  const { metadata, arrays } = readContainer(bytes);
  if (metadata.format !== 'maxmargin' || !READABLE.includes(metadata.version)) {
    const found = `${metadata.format} ${metadata.version}`.slice(0, 40);
    throw new MaxMarginError(
      'invalid-model',
      `The model's format is ${found}, not ${READABLE.join(' or ')}. Update maxmargin.`,
    );
  }
  const data = checkModelData(parseJson(metadata.model, (_, value) => revive(value, arrays)));
  const { kernel } = data.functions;
  if (kernel.type !== 'custom') return data;
  if (!compute) {
    const cure = 'A model file holds no code, so give the function again: loadModel(bytes, { kernel }).';
    throw invalidOption(`The model uses the custom kernel "${kernel.name}". ${cure}`);
  }
  kernel.compute = compute;
  return data;
}

/** So that the bytes do not depend on how the model came to be. */
function withSortedKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function revive(value: unknown, arrays: Map<string, NumberArray>): unknown {
  const { $array, type, $number } = (value ?? {}) as Placeholder;
  if (typeof $number === 'string') return Number($number);
  if (typeof $array !== 'string') return value;
  const stored = arrays.get($array);
  if (!stored || !type || !ARRAY_NAMES.includes(type)) throw damaged('an array is missing');
  // Each is used once, so that a small file cannot ask for much memory.
  arrays.delete($array);
  return nameOfArray(stored) === type ? stored : new ARRAY_TYPES[type](stored);
}

/** The same numbers in the fewest bytes: pixels and counts take one byte each, whatever they were given as. */
function narrowest(array: NumberArray): NumberArray {
  let [low, high, whole, single] = [0, 0, true, true];
  for (let at = 0; at < array.length; at++) {
    const value = array[at];
    if (value < low) low = value;
    if (value > high) high = value;
    whole &&= Number.isInteger(value);
    single &&= Math.fround(value) === value;
    if (!whole && !single) return array;
  }
  const holds = (name: ArrayName): boolean => new ARRAY_TYPES[name]([low, high]).join() === `${low},${high}`;
  return new ARRAY_TYPES[(whole && ARRAY_NAMES.find(holds)) || (single ? 'F32' : 'F64')](array);
}
