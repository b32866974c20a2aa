// Rows that are copies of each other. A model that has seen one copy knows the others, so they must not test it.
import { countsOf, sumOf } from '../core/statistics.ts';
import { count } from '../core/wording.ts';
import { isSparse, isTexts, type Matrix, sequence } from './features.ts';
import { type Inputs, inputCount } from './inputs.ts';
import { type Column, isTable } from './table.ts';

/** Rows are copies when this many times more of them recur than chance would make recur. */
const ABOVE_CHANCE = 20;
/** A row that makes up more than this share of the data is a usual case, and not a copy. */
const USUAL_SHARE = 0.1;
/** Rows that come more often than this on average are the settings of an experiment. */
const MOST_COPIES = 20;

export interface Duplicates {
  /** For each row, the first one that is identical to it. */
  firstOf: Int32Array;
  note: string;
}

/** For each row, a hash of its even columns and one of its odd columns. */
type Halves = [Int32Array, Int32Array];

/**
 * The identical rows, unless there are none or chance explains them, as it does where the columns have few values.
 * The chance that two rows agree is estimated as the product of the chances that two distinct rows agree in each half
 * of the columns. Unlike a product over single columns, that allows for columns that depend on each other.
 */
export function findDuplicates(x: Inputs): Duplicates | undefined {
  const rows = inputCount(x);
  const halves = hashHalves(x);
  const groups = identicalRows(halves).filter(({ length }) => length <= Math.max(2, USUAL_SHARE * rows));
  if (groups.length === 0) return undefined;
  const firstOf = sequence(rows);
  for (const group of groups) for (const row of group) firstOf[row] = group[0];
  const distinct = firstOf.filter((first, row) => first === row);
  const chances = halves.map((hashes) => agreeingShare(distinct.map((row) => hashes[row])));
  // With one short column, distinct rows never agree, and so cannot show how likely that is.
  if ((chances.includes(1) && !hasLongCells(x)) || rows > MOST_COPIES * distinct.length) return undefined;
  if (groups.length < ABOVE_CHANCE * pairsOf(distinct.length) * chances[0] * chances[1]) return undefined;
  const copies = count(rows - distinct.length, 'row repeats', 'rows repeat');
  return { firstOf, note: `${copies} another row. Identical rows are held out together, so that none tests its copy.` };
}

function pairsOf(items: number): number {
  return (items * (items - 1)) / 2;
}

/** The share of the pairs that have equal hashes. One pair is added, so that it is never 0. */
function agreeingShare(hashes: Int32Array): number {
  return (1 + sumOf([...countsOf(hashes).values()], pairsOf)) / (1 + pairsOf(hashes.length));
}

function hasLongCells(x: Inputs): boolean {
  return isTable(x) ? x.columns.some(({ type }) => type === 'text' || type === 'vector') : isTexts(x);
}

/** The groups of two rows or more that agree in 53 bits of their hashes. */
function identicalRows([even, odd]: Halves): number[][] {
  const keys = new Float64Array(even.length).map((_, row) => mix(even[row], odd[row]) * 2 ** 21 + (odd[row] >>> 11));
  const repeated = keys.toSorted().filter((key, at, sorted) => key === sorted[at - 1]);
  const groups = new Map(Array.from(repeated, (key): [number, number[]] => [key, []]));
  for (let row = 0; groups.size > 0 && row < keys.length; row++) groups.get(keys[row])?.push(row);
  return [...groups.values()];
}

function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) ^ (mixed >>> 13);
}

const number = new Float64Array(1);
const words = new Int32Array(number.buffer);

function mixNumber(hash: number, value: number): number {
  // Adding 0 turns −0 into 0, and NaN may have any bits.
  number[0] = Number.isNaN(value) ? Infinity : value + 0;
  return mix(mix(hash, words[0]), words[1]);
}

function hashOfText(text: string): number {
  let hash = text.length;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function hashHalves(x: Inputs): Halves {
  const halves: Halves = [new Int32Array(inputCount(x)), new Int32Array(inputCount(x))];
  if (isTable(x)) {
    const used = x.columns.filter(({ type }) => type !== 'ignore');
    for (const [at, column] of used.entries()) mixColumn(halves[at % 2], column);
  } else if (isTexts(x)) halves[0] = Int32Array.from(x, hashOfText);
  else mixMatrix(halves, x);
  return halves;
}

function mixColumn(hashes: Int32Array, { texts, codes, numbers, vectors }: Column): void {
  const ofTexts = Int32Array.from(texts, (text, code) => vectors?.[code]?.reduce(mixNumber, 1) ?? hashOfText(text));
  for (let row = 0; row < hashes.length; row++) {
    const code = codes ? codes[row] : 0;
    hashes[row] = code === 0 && numbers ? mixNumber(hashes[row], numbers[row]) : mix(hashes[row] + 1, ofTexts[code]);
  }
}

function mixMatrix(halves: Halves, x: Matrix): void {
  const sparse = isSparse(x) ? x : undefined;
  for (let row = 0; row < x.rows; row++) {
    const start = sparse ? sparse.offsets[row] : row * x.columns;
    const end = sparse ? sparse.offsets[row + 1] : start + x.columns;
    for (let at = start; at < end; at++) {
      const column = sparse ? sparse.indices[at] : at - start;
      const hashes = halves[column & 1];
      if (x.values[at] !== 0) hashes[row] = mixNumber(hashes[row] + column + 1, x.values[at]);
    }
  }
}
