import { invalidData } from '../data/messages.ts';
import type { Table } from '../data/table.ts';
import type { TableBuilder } from '../data/table-builder.ts';
import { type Chunks, peek } from './blocks.ts';
import { splitNumbers } from './csv-numbers.ts';
import { findSeparator } from './csv-separator.ts';
import { mayBeUnquoted, splitText } from './csv-split.ts';
import { builderFor, type GridBlock, tablesOfGrid } from './grid.ts';
import type { Reading } from './options.ts';
import { textBlocks } from './source.ts';

/** Excel's way to name the separator. */
const DECLARATION = /^"?sep=(.)"?(?=\n)/i;
/** A quote that stays open for longer than this was never meant as one. */
const MAX_QUOTED = 2 ** 22;

/** Text with a line for each row, and any separator between the cells. */
export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<Table> {
  const [head, blocks] = await peek(textBlocks(chunks), (text) => /\S/.test(text));
  const text = head.join('');
  const separator = reading.separator ?? DECLARATION.exec(text)?.[1] ?? findSeparator(text, reading);
  const builder = builderFor(reading);
  yield* tablesOfGrid(new Splitter(separator, builder).split(blocks), { ...reading, separator }, builder);
}

/** Splits block after block, counting lines and carrying over a quoted cell that runs past the end of one. */
class Splitter {
  private readonly separator: string;
  private readonly builder: TableBuilder;
  private line = 1;
  private carried = '';
  private quoted = true;

  constructor(separator: string, builder: TableBuilder) {
    this.builder = builder;
    this.separator = separator;
  }

  async *split(blocks: AsyncIterable<string>): AsyncGenerator<GridBlock> {
    for await (const block of blocks) {
      const text = this.carried + (this.line === 1 ? block.replace(DECLARATION, '') : block);
      const mayCarry = this.carried.length < MAX_QUOTED;
      if (this.carried && mayCarry && !block.includes('"')) this.carried = text;
      else yield this.splitBlock(text, mayCarry);
    }
    if (this.carried) yield this.splitBlock(this.carried, false);
  }

  private splitBlock(text: string, mayCarry: boolean): GridBlock {
    const formats = this.builder.numberFormats;
    // A decimal mark that separates cells too is no part of a number.
    const decimal = formats.find((format) => format && format !== this.separator);
    if (decimal && /[,;|\t]/.test(this.separator) && !text.includes('"')) {
      const rows = splitNumbers(text, this.separator, decimal, formats);
      this.carried = '';
      return { rows, lines: rows.map(() => this.line++) };
    }
    const { rows, fault } = splitText(text, this.separator, this.quoted);
    const isWrong = fault && !(fault.open && mayCarry);
    if (isWrong && mayBeUnquoted(this.separator)) {
      this.quoted = false;
      return this.splitBlock(text, mayCarry);
    }
    // The text ends in a line break, so what follows the last one is no row.
    rows.length = fault ? fault.row : rows.length - 1;
    const first = this.line;
    const lines = this.numberRows(rows, countBreaks(text) > rows.length);
    if (isWrong) {
      throw invalidData(
        `Line ${this.line} has a quote that does not close at the end of its cell. Inside quotes, write a quote twice.`,
      );
    }
    const rest = fault ? text.split('\n').slice(this.line - first) : [];
    this.carried = rest.join('\n');
    return { rows, lines };
  }

  /** The line on which each row starts. A quoted cell may hold line breaks. */
  private numberRows(rows: readonly string[][], mayBreak: boolean): number[] {
    return rows.map((row) => {
      const start = this.line++;
      if (mayBreak) for (const cell of row) this.line += countBreaks(cell);
      return start;
    });
  }
}

function countBreaks(text: string): number {
  let breaks = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) breaks++;
  return breaks;
}
