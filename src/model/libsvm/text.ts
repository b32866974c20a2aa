// A LIBSVM model file, as it is written: a header of words and numbers, then a line for each support vector.
import { MaxMarginError } from '../../core/errors.ts';
import type { SparseMatrix } from '../../data/features.ts';
import { LIMITS } from '../../data/limits.ts';
import { quote } from '../../data/messages.ts';

const FIELDS = [
  ...['svm_type', 'kernel_type', 'degree', 'gamma', 'coef0', 'nr_class', 'total_sv'],
  ...['rho', 'label', 'probA', 'probB', 'prob_density_marks', 'nr_sv'],
];

const wordsOf = (line: string): string[] => line.trim().split(/\s+/);

export function isLibsvmModel(bytes: Uint8Array): boolean {
  return bytes instanceof Uint8Array && /^\s*svm_type/.test(new TextDecoder().decode(bytes.slice(0, 32)));
}

export function badModel(cause: string): MaxMarginError {
  return new MaxMarginError('invalid-model', `This LIBSVM model is damaged: ${cause}. Save or copy it again.`);
}

export class ModelText {
  private readonly fields = new Map<string, string[]>();
  private readonly lines: string[];
  /** The number of lines up to and including "SV". */
  private readonly headerLines: number;

  constructor(bytes: Uint8Array) {
    if (bytes.length > 5e8) throw new MaxMarginError('too-large', 'A LIBSVM model can be read up to 500 MB.');
    this.lines = new TextDecoder().decode(bytes).split('\n');
    // What follows the last line end is nothing, unless the file was cut within a line.
    if (this.lines.pop()?.trim()) throw badModel('its last line has no line end');
    this.headerLines = this.lines.findIndex((line) => line.trim() === 'SV') + 1;
    if (this.headerLines === 0) throw badModel('the line "SV" is missing');
    for (const [name, ...values] of this.lines.slice(0, this.headerLines - 1).map(wordsOf)) {
      if (name && !FIELDS.includes(name)) throw badModel(`${quote(name)} is no part of a header`);
      this.fields.set(name, values);
    }
  }

  has(name: string): boolean {
    return this.fields.has(name);
  }

  /** The position of the field's word among the choices. */
  choice(name: string, choices: readonly string[]): number {
    const at = choices.indexOf(this.fields.get(name)?.join(' ') ?? '');
    if (at < 0) throw badModel(`${name} must be one of ${choices.join(', ')}`);
    return at;
  }

  numbers(name: string, count: number): number[] {
    const numbers = this.fields.get(name)?.map(Number);
    if (numbers?.length === count && numbers.every(Number.isFinite)) return numbers;
    throw badModel(`${name} must have ${count === 1 ? 'a finite number' : `${count} finite numbers`}`);
  }

  counts(name: string, count: number): number[] {
    const numbers = this.numbers(name, count);
    if (numbers.every((value) => Number.isInteger(value) && value >= 0)) return numbers;
    throw badModel(`${name} must be whole, and 0 or more`);
  }

  /** The support vectors, with each index as its column, and `width` coefficients for each, vector after vector. */
  vectors(width: number): { vectors: SparseMatrix; coefficients: number[] } {
    const [rows] = this.counts('total_sv', 1);
    const lines = this.lines.slice(this.headerLines);
    while (lines.at(-1)?.trim() === '') lines.pop();
    if (lines.length !== rows) throw badModel(`it has ${lines.length} support vectors, and total_sv is ${rows}`);
    const [coefficients, indices, values]: number[][] = [[], [], []];
    const offsets = new Int32Array(rows + 1);
    let columns = 0;
    for (const [row, line] of lines.entries()) {
      const wrong = (wanted: string) => badModel(`line ${this.headerLines + row + 1} needs ${wanted}`);
      const words = wordsOf(line);
      for (let k = 0; k < width; k++) {
        if (!words[k] || !Number.isFinite(Number(words[k]))) throw wrong(`${width} coefficients first`);
        coefficients.push(Number(words[k]));
      }
      let last = -1;
      for (const word of words.slice(width)) {
        const colon = word.indexOf(':');
        const [index, value] = [Number(word.slice(0, colon) || 'none'), Number(word.slice(colon + 1) || 'none')];
        if (colon < 0 || !Number.isInteger(index) || !Number.isFinite(value)) throw wrong('index:value pairs');
        if (index <= last || index > LIMITS.features) throw wrong(`rising indices, up to ${LIMITS.features}`);
        indices.push(index);
        values.push(value);
        last = index;
      }
      offsets[row + 1] = values.length;
      columns = Math.max(columns, last + 1);
    }
    const vectors = { values: new Float64Array(values), indices: new Int32Array(indices), offsets, rows, columns };
    return { vectors, coefficients };
  }
}
