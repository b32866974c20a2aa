import { invalidData, quote, quoteAll } from '../data/messages.ts';
import type { Column } from '../data/table.ts';
import type { TableBuilder } from '../data/table-builder.ts';
import { SparseRows } from './arff-matrix.ts';
import { type Attribute, parseAttribute, parseRow, type Row, tokensOf } from './arff-syntax.ts';
import type { Chunks } from './blocks.ts';
import { dateParser } from './date-pattern.ts';
import { builderFor, isBatchFull } from './grid.ts';
import type { FileTable, Reading } from './options.ts';
import { textBlocks } from './source.ts';

/** Sparse rows of more attributes than this become a matrix. */
const MOST_SPARSE_COLUMNS = 1000;
const BATCH_ENTRIES = 2 ** 19;

/** Weka's format: a line for each attribute, then `@data` and the rows. */
export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<FileTable> {
  const attributes: Attribute[] = [];
  let rows: Rows | undefined;
  let [line, inData] = [0, false];
  for await (const block of textBlocks(chunks)) {
    for (const text of block.slice(0, -1).split('\n')) {
      line++;
      const tokens = tokensOf(text);
      if (tokens.length === 0) continue;
      if (inData) {
        const row = parseRow(tokens, attributes.length, line);
        rows ??= new Rows(attributes, reading, row.indices !== undefined);
        rows.add(row, line);
      } else if (/^@data$/i.test(tokens[0])) inData = true;
      else if (/^@attribute$/i.test(tokens[0])) attributes.push(parseAttribute(tokens, line));
      else if (!/^@(relation|inputs?|outputs?)$/i.test(tokens[0])) {
        throw invalidData(`Line ${line} begins with ${quote(tokens[0])}, where @attribute or @data belongs.`);
      }
    }
    if (rows?.isFull) yield rows.take();
  }
  if (!inData || attributes.length === 0) throw invalidData('An ARFF file needs @attribute lines and then @data.');
  if (rows) yield rows.take();
}

/** Collects the rows as a table, and the features of wide sparse ones as a matrix beside it. */
class Rows {
  private readonly reading: Reading;
  private readonly builder: TableBuilder;
  private readonly sparse?: SparseRows;
  /** The attributes that are columns of the table, by their positions among all. */
  private readonly columns: Map<number, { attribute: Attribute; at: number }>;
  /** The cells of a sparse row that has no entry. */
  private readonly zeros: string[];
  private weights: (number | undefined)[] = [];

  constructor(attributes: Attribute[], reading: Reading, isSparse: boolean) {
    const { encoder } = reading;
    const isWide = attributes.length > MOST_SPARSE_COLUMNS;
    // Rows for a model take the form that it was trained on.
    if (isWide && (reading.batched ? !encoder || encoder.kind === 'matrix' : isSparse))
      this.sparse = new SparseRows(attributes, reading);
    const chosen = this.sparse?.others ?? [...attributes.keys()];
    const dates = attributes.filter(({ pattern }) => pattern).map(({ name }) => name);
    this.builder = builderFor(reading, (name) => dates.includes(name));
    this.columns = new Map(
      chosen.map((at) => [at, { attribute: attributes[at], at: this.builder.addColumn(attributes[at].name) }]),
    );
    this.zeros = chosen.map((at) => attributes[at].values[0] ?? '');
    this.reading = reading;
    const words = attributes.filter(({ kind }, at) => /string|date/.test(kind) && at !== this.sparse?.target);
    if (this.sparse && words.length > 0 && !reading.batched) {
      reading.notes.push(
        `Left out ${quoteAll(words.map(({ name }) => name))}: wide sparse rows take no strings or dates.`,
      );
    }
  }

  get isFull(): boolean {
    return (
      isBatchFull(this.builder, this.reading) || (this.reading.batched && (this.sparse?.entries ?? 0) >= BATCH_ENTRIES)
    );
  }

  add(row: Row, line: number): void {
    this.sparse?.add(row, line);
    this.weights.push(row.weight);
    this.builder.addRow(row.indices || this.sparse ? this.cellsOf(row) : row.cells, line);
  }

  take(): FileTable {
    const table = this.builder.take();
    const given = this.weights.splice(0);
    const target = this.sparse?.target;
    return {
      ...table,
      columns: Array.from(this.columns, ([position, { attribute, at }]) => ({
        ...declared(table.columns[at], attribute),
        // Beside a matrix, the target is the only column in use.
        ...(this.sparse && position !== target && { type: 'ignore' as const }),
      })),
      weights: given.some((weight) => weight !== undefined)
        ? Float64Array.from(given, (weight) => weight ?? 1)
        : undefined,
      matrix: this.sparse?.take(),
    };
  }

  private cellsOf({ cells, indices }: Row): string[] {
    const filled = [...this.zeros];
    for (const [at, cell] of cells.entries()) {
      const column = this.columns.get(indices ? indices[at] : at);
      if (column) filled[column.at] = cell;
    }
    return filled;
  }
}

/** A string's type is inferred from its values. So is a date's, which the days in its declared format settle. */
function declared(column: Column, { kind, pattern }: Attribute): Column {
  if (kind === 'numeric' || kind === 'nominal') return { ...column, type: kind === 'numeric' ? 'number' : 'category' };
  const parse = pattern === undefined ? undefined : dateParser(pattern);
  const days = parse && Float64Array.from(column.texts, parse);
  return days?.some(Number.isFinite) ? { ...column, days } : column;
}
