// The lines of Weka's format: attributes, and dense or sparse rows.
import { count } from '../core/wording.ts';
import { invalidData, quote } from '../data/messages.ts';

export interface Attribute {
  name: string;
  kind: 'numeric' | 'nominal' | 'string' | 'date';
  /** A nominal attribute's. A sparse row that leaves the attribute out means the first. */
  values: string[];
  /** A date's pattern, such as dd/MM/yyyy, unless it is ISO's. */
  pattern?: string;
}

export interface Row {
  cells: string[];
  /** In a sparse row, the attribute of each cell. */
  indices?: number[];
  weight?: number;
}

/** A quoted value, a mark, a comment, a bare value, or a quote that is never closed. */
const TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|[,{}]|%.*|[^\s,{}'"][^\s,{}]*|['"].*/g;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Without the commas: as in Weka, blanks separate too. */
export function tokensOf(text: string): string[] {
  const tokens: string[] = text.match(TOKEN) ?? [];
  if (tokens.at(-1)?.startsWith('%')) tokens.pop();
  return tokens.filter((token) => token !== ',');
}

function unquote(token: string, line: number): string {
  if (token[0] !== "'" && token[0] !== '"') return token === '?' ? '' : token;
  if (token.length < 2 || token.at(-1) !== token[0]) throw invalidData(`Line ${line} has a quote that is not closed.`);
  return token.slice(1, -1).replace(/\\(.)/g, (_, character) => ESCAPES[character] ?? character);
}

export function parseAttribute([, written = '', kind = '', ...rest]: string[], line: number): Attribute {
  const name = unquote(written, line);
  const words = rest.filter((token) => token !== '}').map((token) => unquote(token, line));
  if (kind === '{') return { name, kind: 'nominal', values: words };
  if (/^(numeric|real|integer)/i.test(kind)) return { name, kind: 'numeric', values: ['0'] };
  if (/^string$/i.test(kind)) return { name, kind: 'string', values: [] };
  if (/^date$/i.test(kind)) return { name, kind: 'date', values: [], pattern: words.join(' ') || undefined };
  throw invalidData(`Line ${line}: the type ${quote(kind)} cannot be read. Use numeric, string, date or {values}.`);
}

/** `a, b, c` or `{index value, index value}`, either of which `{weight}` may follow. */
export function parseRow(all: string[], attributes: number, line: number): Row {
  const isWeighted = all.length > 3 && all.at(-3) === '{' && all.at(-1) === '}';
  const tokens = isWeighted ? all.slice(0, -3) : all;
  const row = tokens[0] === '{' ? sparseRow(tokens, attributes, line) : denseRow(tokens, attributes, line);
  if (!isWeighted) return row;
  const weight = Number(all.at(-2));
  if (weight >= 0 && weight < Infinity) return { ...row, weight };
  throw invalidData(`Line ${line} has the weight ${quote(all.at(-2))}. A weight must be a finite number, 0 or more.`);
}

function denseRow(tokens: string[], attributes: number, line: number): Row {
  if (tokens.length === attributes && !tokens.includes('{'))
    return { cells: tokens.map((token) => unquote(token, line)) };
  throw invalidData(
    `Line ${line} has ${count(tokens.length, 'value')} for ${count(attributes, 'attribute')}. Write ? for a missing one, and quote one with spaces.`,
  );
}

function sparseRow(tokens: string[], attributes: number, line: number): Row {
  if (tokens.indexOf('}') !== tokens.length - 1 || tokens.length % 2 === 1) {
    throw invalidData(`Line ${line} is no sparse row. Write {index value, index value}.`);
  }
  const row = { cells: [] as string[], indices: [] as number[] };
  for (let at = 1; at < tokens.length - 1; at += 2) {
    if (!/^\d+$/.test(tokens[at]) || Number(tokens[at]) >= attributes) {
      throw invalidData(
        `Line ${line} has the index ${quote(tokens[at])}, but the attributes run from 0 to ${attributes - 1}.`,
      );
    }
    row.indices.push(Number(tokens[at]));
    row.cells.push(unquote(tokens[at + 1], line));
  }
  return row;
}
