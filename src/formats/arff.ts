import { count } from '../core/wording.ts';
import { invalidData, quote } from '../data/messages.ts';
import type { ColumnType, Table } from '../data/table.ts';
import type { Chunks } from './blocks.ts';
import { builderFor, isBatchFull } from './grid.ts';
import type { Reading } from './options.ts';
import { textBlocks } from './source.ts';

interface Attribute {
  name: string;
  /** A string's or a date's type is inferred from its values. */
  type?: ColumnType;
  /** What a sparse row means by leaving it out. */
  zero: string;
}

/** A quoted value, a mark, a comment, a bare value, or a quote that is never closed. */
const TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|[,{}]|%.*|[^\s,{}'"][^\s,{}]*|['"].*/g;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function tokensOf(text: string): string[] {
  const tokens: string[] = text.match(TOKEN) ?? [];
  if (tokens.at(-1)?.startsWith('%')) tokens.pop();
  return tokens;
}

function unquote(token: string, line: number): string {
  if (token[0] !== "'" && token[0] !== '"') return token === '?' ? '' : token;
  if (token.length < 2 || token.at(-1) !== token[0]) throw invalidData(`Line ${line} has a quote that is not closed.`);
  return token.slice(1, -1).replace(/\\(.)/g, (_, character) => ESCAPES[character] ?? character);
}

function parseAttribute([, written, kind = '', first = '']: string[], line: number): Attribute {
  const name = unquote(written ?? '', line);
  if (kind === '{') return { name, type: 'category', zero: unquote(first, line) };
  if (/^(numeric|real|integer)/i.test(kind)) return { name, type: 'number', zero: '0' };
  if (/^(string|date)$/i.test(kind)) return { name, zero: '' };
  throw invalidData(`Line ${line}: the type ${quote(kind)} cannot be read. Use numeric, string, date or {values}.`);
}

/** `a, b, c`. As in Weka, blanks separate too. */
function denseCells(tokens: string[], { length }: Attribute[], line: number): string[] {
  if (tokens.includes('{'))
    throw invalidData(`Line ${line} has a weight in braces. Put the weights in a column of their own.`);
  const cells = tokens.filter((token) => token !== ',').map((token) => unquote(token, line));
  if (cells.length === length) return cells;
  throw invalidData(
    `Line ${line} has ${count(cells.length, 'value')} for ${count(length, 'attribute')}. Write ? for a missing one, and quote one with spaces.`,
  );
}

/** `{index value, index value}` */
function sparseCells(tokens: string[], attributes: Attribute[], line: number): string[] {
  const cells = attributes.map(({ zero }) => zero);
  const words = tokens.slice(1, -1).filter((token) => token !== ',');
  if (tokens.indexOf('}') !== tokens.length - 1 || words.length % 2 === 1) {
    throw invalidData(`Line ${line} is no sparse row. Write {index value, index value}.`);
  }
  for (let at = 0; at < words.length; at += 2) {
    if (!/^\d+$/.test(words[at]) || Number(words[at]) >= cells.length) {
      throw invalidData(
        `Line ${line} has the index ${quote(words[at])}, but the attributes run from 0 to ${cells.length - 1}.`,
      );
    }
    cells[Number(words[at])] = unquote(words[at + 1], line);
  }
  return cells;
}

/** Weka's format: a line for each attribute, then `@data` and the rows. */
export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<Table> {
  const builder = builderFor(reading);
  const attributes: Attribute[] = [];
  const take = (): Table => {
    const table = builder.take();
    return { ...table, columns: table.columns.map((column, at) => ({ ...column, type: attributes[at].type })) };
  };
  let [line, inData] = [0, false];
  for await (const block of textBlocks(chunks)) {
    for (const text of block.slice(0, -1).split('\n')) {
      line++;
      const tokens = tokensOf(text);
      if (tokens.length === 0) continue;
      if (inData) builder.addRow((tokens[0] === '{' ? sparseCells : denseCells)(tokens, attributes, line), line);
      else if (/^@data$/i.test(tokens[0])) inData = true;
      else if (/^@attribute$/i.test(tokens[0])) {
        const attribute = parseAttribute(tokens, line);
        attributes[builder.addColumn(attribute.name)] = attribute;
      } else if (!/^@(relation|inputs?|outputs?)$/i.test(tokens[0])) {
        throw invalidData(`Line ${line} begins with ${quote(tokens[0])}, where @attribute or @data belongs.`);
      }
    }
    if (isBatchFull(builder, reading)) yield take();
  }
  if (!inData || attributes.length === 0) throw invalidData('An ARFF file needs @attribute lines and then @data.');
  yield take();
}
