// Writes an ONNX graph as protocol buffers. The numbers of the fields are those of onnx.proto.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

/** TensorProto.DataType. */
const ELEMENT = { float: 1, int64: 7, string: 8, bool: 9, double: 11 } as const;
export type Element = keyof typeof ELEMENT;

export type Attribute =
  | { int: number }
  | { float: number }
  | { ints: number[] }
  | { floats: Float32Array }
  | { string: string }
  | { strings: string[] };

/** A field's number and its value: a whole number, a float, a text, bytes, or a nested message. */
type Field = [field: number, value: number | { float: number } | string | Uint8Array | Field[]];

const ML_OPERATORS = ['OneHotEncoder', 'SVMClassifier'];
const ML_DOMAIN = 'ai.onnx.ml';

function encode(fields: Field[]): Uint8Array<ArrayBuffer> {
  const writer = new BinaryWriter();
  for (const [field, value] of fields) {
    if (typeof value === 'number') writer.tag(field, WireType.Varint).int64(value);
    else if (typeof value === 'string') writer.tag(field, WireType.LengthDelimited).string(value);
    else if ('float' in value) writer.tag(field, WireType.Bit32).float(value.float);
    else writer.tag(field, WireType.LengthDelimited).bytes(Array.isArray(value) ? encode(value) : value);
  }
  return writer.finish();
}

const repeated = (field: number, values: readonly Field[1][]): Field[] => values.map((value) => [field, value]);
const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) => new Uint8Array(buffer, byteOffset, byteLength);

function attribute(name: string, value: Attribute): Field[] {
  const typed = (type: number, fields: Field[]): Field[] => [[1, name], ...fields, [20, type]];
  if ('float' in value) return typed(1, [[2, value]]);
  if ('int' in value) return typed(2, [[3, value.int]]);
  if ('string' in value) return typed(3, [[4, value.string]]);
  if ('strings' in value) return typed(8, repeated(9, value.strings));
  return 'floats' in value ? typed(6, [[7, bytesOf(value.floats)]]) : typed(7, repeated(8, value.ints));
}

function contents(element: Element, values: ArrayLike<unknown>): Field[] {
  if (element === 'string') return repeated(6, Array.from(values, String));
  if (element === 'int64') return [[9, bytesOf(BigInt64Array.from(values as number[], BigInt))]];
  const Values = { float: Float32Array, double: Float64Array, bool: Uint8Array }[element];
  return [[9, bytesOf(new Values(values as number[]))]];
}

/** A tensor with a row for each row of the input, and `columns` numbers in each if given. */
function batch(name: string, element: Element, columns?: number): Field[] {
  const shape = repeated(1, [[[2, 'rows']], ...(columns === undefined ? [] : [[[1, columns]] as Field[]])]);
  const tensorType: Field[] = [
    [1, ELEMENT[element]],
    [2, shape],
  ];
  return [
    [1, name],
    [2, [[1, tensorType]]],
  ];
}

/** Values are known by their names, which each method takes and gives. */
export class Graph {
  private readonly fields: Field[] = [[2, 'maxmargin']];

  input(name: string, element: Element, columns: number): string {
    this.fields.push([11, batch(name, element, columns)]);
    return name;
  }

  constant(element: Element, shape: number[], values: ArrayLike<unknown>): string {
    const name = `constant_${this.fields.length}`;
    this.fields.push([5, [...repeated(1, shape), [2, ELEMENT[element]], [8, name], ...contents(element, values)]]);
    return name;
  }

  /** A constant in float64 that holds for every row. */
  row(values: number[]): string {
    return this.constant('double', [values.length], values);
  }

  /** The given columns of a matrix. */
  columns(matrix: string, places: number[]): string {
    return this.apply('Gather', [matrix, this.constant('int64', [places.length], places)], { axis: { int: 1 } });
  }

  /** Applies an operator that has one output. */
  apply(operator: string, inputs: string[], attributes: Record<string, Attribute> = {}): string {
    return this.applyMany(operator, inputs, attributes, ['output'])[0];
  }

  cast(value: string, element: Element): string {
    return this.apply('Cast', [value], { to: { int: ELEMENT[element] } });
  }

  applyMany(operator: string, inputs: string[], attributes: Record<string, Attribute>, outputs: string[]): string[] {
    const names = outputs.map((output) => `${operator}_${this.fields.length}_${output}`);
    this.node(operator, inputs, names, attributes);
    return names;
  }

  output(name: string, value: string, element: Element, columns?: number): void {
    this.node('Identity', [value], [name], {});
    this.fields.push([12, batch(name, element, columns)]);
  }

  /** The file: IR version 7 with operator sets 13 and ML 1, which runtimes have read since 2020. */
  toBytes(metadata: Record<string, string>): Uint8Array<ArrayBuffer> {
    const pairs = (entries: [string, string | number][]) =>
      entries.map(([a, b]): Field[] => [
        [1, a],
        [2, b],
      ]);
    const operatorSets = pairs(Object.entries({ '': 13, [ML_DOMAIN]: 1 }));
    return encode([
      [1, 7],
      [2, 'maxmargin'],
      [7, this.fields],
      ...repeated(8, operatorSets),
      ...repeated(14, pairs(Object.entries(metadata))),
    ]);
  }

  private node(operator: string, inputs: string[], outputs: string[], attributes: Record<string, Attribute>): void {
    const settings = Object.entries(attributes).map(([name, value]) => attribute(name, value));
    const domain = ML_OPERATORS.includes(operator) ? ML_DOMAIN : '';
    const fields = [...repeated(1, inputs), ...repeated(2, outputs), ...repeated(5, settings)];
    this.fields.push([1, [...fields, [4, operator], [7, domain]]]);
  }
}
