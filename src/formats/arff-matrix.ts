// Wide sparse ARFF rows, such as word counts. As a table they would fill the memory with zeros, so they become a matrix.
import { withRoom } from '../data/column-builder.ts';
import type { SparseMatrix } from '../data/features.ts';
import { trusted } from '../data/inputs.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, quote } from '../data/messages.ts';
import { nameFinder } from '../data/table.ts';
import type { Attribute, Row } from './arff-syntax.ts';
import type { Reading } from './options.ts';

/** The position of a column that the user gave by its name, by its number from 1, or as first or last. */
function finderOf(attributes: Attribute[]): (wanted: string | number) => number {
  const find = nameFinder(attributes.map(({ name }) => name));
  const ends: Record<string, number> = { first: 1, last: attributes.length };
  return (wanted) => (find(String(wanted)) >= 0 ? find(String(wanted)) : (ends[wanted] ?? Number(wanted)) - 1);
}

/** Weka's filters put the class first, before the words. So the default is the last attribute that has named values. */
function likelyTarget(attributes: Attribute[]): number {
  const isNamed = ({ kind, values }: Attribute): boolean => kind === 'nominal' && values.join() !== '0,1';
  return attributes.some(isNamed) ? attributes.findLastIndex(isNamed) : attributes.length - 1;
}

/** Attribute k is feature k. A nominal one is 1 there for its second value, and its later values come at the end. */
export class SparseRows {
  /** The attributes that are no features: the target, the weights, strings, dates, and those to keep or to ignore. */
  readonly others: number[];
  readonly target: number;
  private readonly attributes: Attribute[];
  /** For each attribute that is a feature, the feature of its third value. −1 for the others. */
  private readonly laterValues: number[] = [];
  private readonly columns: number;
  private values = new Float64Array(8);
  private indices = new Int32Array(8);
  private offsets = [0];

  constructor(attributes: Attribute[], { target, weights, keep = [], columns = {} }: Reading) {
    const find = finderOf(attributes);
    this.target = target === undefined ? likelyTarget(attributes) : target === false ? -1 : find(target);
    const ignored = Object.keys(columns).filter((name) => columns[name] === 'ignore');
    const taken = new Set([this.target, ...[...ignored, ...(weights ? [weights] : [])].map(find)]);
    let width = attributes.length;
    for (const [at, { kind, values }] of attributes.entries()) {
      this.laterValues[at] = taken.has(at) || kind === 'string' || kind === 'date' ? -1 : width;
      width += Math.max(0, values.length - 2);
    }
    const kept = new Set(keep.map(find));
    this.others = [...attributes.keys()].filter((at) => this.laterValues[at] < 0 || kept.has(at));
    [this.attributes, this.columns] = [attributes, width];
  }

  get entries(): number {
    return this.offsets[this.offsets.length - 1];
  }

  add({ cells, indices }: Row, line: number): void {
    const entries = new Map<number, number>();
    for (const [at, cell] of cells.entries()) {
      const attribute = indices ? indices[at] : at;
      if (this.laterValues[attribute] >= 0) entries.set(...this.entryOf(attribute, cell, line));
    }
    let end = this.entries;
    checkLimit('values', end + entries.size, 'The file', 'Use a sample of its rows.');
    this.values = withRoom(this.values, end + entries.size);
    this.indices = withRoom(this.indices, end + entries.size);
    for (const feature of Int32Array.from(entries.keys()).sort()) {
      this.indices[end] = feature;
      this.values[end] = entries.get(feature) as number;
      if (this.values[end] !== 0) end++;
    }
    this.offsets.push(end);
  }

  /** The rows added since the last call. */
  take(): SparseMatrix {
    const { entries, columns } = this;
    const offsets = Int32Array.from(this.offsets.splice(0, Infinity, 0));
    const [values, indices] = [this.values.slice(0, entries), this.indices.slice(0, entries)];
    return trusted({ values, indices, offsets, rows: offsets.length - 1, columns });
  }

  private entryOf(attribute: number, cell: string, line: number): [feature: number, value: number] {
    const { name, kind, values } = this.attributes[attribute];
    const value = kind === 'nominal' ? values.indexOf(cell) : cell === '' ? NaN : Number(cell);
    if (kind === 'nominal' ? value < 0 : !Number.isFinite(value)) {
      const fault = `${quote(cell || '?')} is not ${kind === 'nominal' ? 'one of its values' : 'a number'}`;
      throw invalidData(
        `Line ${line}, attribute ${quote(name)}: ${fault}. Wide sparse rows take no missing values: correct it.`,
      );
    }
    return kind === 'nominal' && value > 1 ? [this.laterValues[attribute] + value - 2, 1] : [attribute, value];
  }
}
