import { sumOf } from '../core/statistics.ts';
import type { SparseMatrix } from '../data/features.ts';
import { joinRows } from '../data/join-rows.ts';
import { checkLimit, LIMITS } from '../data/limits.ts';
import { invalidData, quote } from '../data/messages.ts';
import { blocksOf } from './blocks.ts';
import { TEXT_START, textProgram } from './text-program.ts';

/** Lines of `number … index:value …`. */
export interface LibsvmRows {
  /** The numbers that begin each line, row after row. */
  leading: Float64Array;
  /** Column i holds index i, as it was written. */
  x: SparseMatrix;
  usesZero: boolean;
  /** Each row's line. */
  lines: Int32Array;
  nextLine: number;
}

export interface RowOptions {
  /** How many numbers begin a line: the label, or a support vector's coefficients. 1 by default. */
  leading?: number;
  /** The number of the first line, for messages. 1 by default. */
  firstLine?: number;
}

/** Parses whole lines. Comments, empty lines and `qid:` are passed over, and each row is sorted by index. */
export function parseLibsvmRows(bytes: Uint8Array, { leading = 1, firstLine = 1 }: RowOptions = {}): LibsvmRows {
  const parts: LibsvmRows[] = [];
  for (const block of blocksOf(bytes, 2 ** 20))
    parts.push(parseBlock(block, leading, parts.at(-1)?.nextLine ?? firstLine));
  return joinParts(parts);
}

/** Comes first in a join, so that an empty file gives a matrix too. */
const NO_ROWS: SparseMatrix = {
  values: new Float64Array(0),
  indices: new Int32Array(0),
  offsets: new Int32Array(1),
  rows: 0,
  columns: 0,
};

export function joinParts(parts: readonly LibsvmRows[]): LibsvmRows {
  if (parts.length === 1) return parts[0];
  const x = joinRows([NO_ROWS, ...parts.map((part) => part.x)]) as SparseMatrix;
  const leading = new Float64Array(sumOf(parts, (part) => part.leading.length));
  const lines = new Int32Array(x.rows);
  let row = 0;
  for (const part of parts) {
    leading.set(part.leading, (leading.length / x.rows) * row || 0);
    lines.set(part.lines, row);
    row += part.x.rows;
  }
  return { leading, x, usesZero: parts.some((part) => part.usesZero), lines, nextLine: parts.at(-1)?.nextLine ?? 1 };
}

function parseBlock(block: Uint8Array, leadingCount: number, firstLine: number): LibsvmRows {
  const parser = textProgram();
  // A leading number takes two bytes or more, and an entry four, so this much room always suffices.
  const room = (block.length + 64) & ~15;
  const [leading, ends, lines, indices, values, end] = [1, 5, 7, 9, 10, 12].map((rooms) => TEXT_START + rooms * room);
  const buffer = parser.buffer(end);
  const text = new Uint8Array(buffer, TEXT_START, block.length + 1);
  text.set(block);
  text[block.length] = 10;
  const failed = parser.exports.readLines(
    TEXT_START,
    TEXT_START + block.length,
    leadingCount,
    leading,
    ends,
    lines,
    indices,
    values,
  );
  const [rows, entries, lineCount, least, greatest, unsorted] = new Int32Array(buffer, 0, 6);
  if (failed) throw diagnose(block, failed - TEXT_START, firstLine + lineCount, leadingCount);

  const offsets = new Int32Array(rows + 1);
  offsets.set(new Int32Array(buffer, ends, rows), 1);
  const parsed = {
    leading: new Float64Array(buffer, leading, rows * leadingCount).slice(),
    x: {
      values: new Float64Array(buffer, values, entries).slice(),
      indices: new Int32Array(buffer, indices, entries).slice(),
      offsets,
      rows,
      columns: greatest + 1,
    },
    usesZero: least === 0,
    lines: new Int32Array(buffer, lines, rows).map((line) => firstLine + line),
    nextLine: firstLine + lineCount,
  };
  if (greatest > LIMITS.features) {
    const at = parsed.x.indices.indexOf(greatest);
    checkIndex(greatest, parsed.lines[offsets.findIndex((offset) => offset > at) - 1]);
  }
  if (unsorted) sortRows(parsed);
  return parsed;
}

function checkIndex(index: number, line: number): void {
  checkLimit(
    'features',
    index,
    `Line ${line} has the index ${index}, so the data`,
    'Number the features in use consecutively.',
  );
}

function sortRows({ x: { values, indices, offsets }, lines }: LibsvmRows): void {
  for (const [row, line] of lines.entries()) {
    const start = offsets[row];
    const written = indices.slice(start, offsets[row + 1]);
    const numbers = values.slice(start, offsets[row + 1]);
    const order = written.map((_, at) => at).sort((a, b) => written[a] - written[b]);
    for (const [at, from] of order.entries()) {
      if (at > 0 && written[from] === written[order[at - 1]]) {
        throw invalidData(`Line ${line} has the index ${written[from]} twice. Keep one value for each feature.`);
      }
      indices[start + at] = written[from];
      values[start + at] = numbers[from];
    }
  }
}

/** Says what is wrong with the word at which the parser stopped. */
function diagnose(block: Uint8Array, at: number, line: number, leadingCount: number): Error {
  const decode = (start: number, end: number): string => new TextDecoder().decode(block.slice(start, end));
  const [word] = decode(at, at + 400).split(/[ \t\r\n#]/);
  const lineStart = block.subarray(0, at).findLastIndex((byte) => byte === 10 || byte === 13) + 1;
  const before = decode(lineStart, at).match(/[^ \t]+/g)?.length ?? 0;
  const [, index, value = word] = (before >= leadingCount && /^(\d+):(.*)$/.exec(word)) || [];
  if (index) checkIndex(Number(index), line);
  const place = `Line ${line}${index ? `, feature ${index}` : ''}: ${quote(word)}`;
  if (before >= leadingCount && !index)
    return invalidData(`${place} is not index:value, with a whole index of 0 or more.`);
  if (/^[+-]?\d*,\d+(e[+-]?\d+)?$/i.test(value)) {
    return invalidData(`${place} has a decimal comma. Write a point${index ? '' : ', or give each row one label'}.`);
  }
  if (/^[+-]?(nan|inf|infinity)$/i.test(value) || Math.abs(Number(value)) === Infinity) {
    return invalidData(`${place} is not finite. Correct the value, or leave out the row.`);
  }
  if (index) return invalidData(`${place} has no number after its colon.`);
  return invalidData(
    `${place} is not a number. Each line must begin with ${leadingCount === 1 ? 'a numeric label' : `${leadingCount} numbers`}.`,
  );
}
