import { html, type Markup } from '../html.ts';
import { breakable, scrolling } from '../tables.ts';

export interface MatrixAxis {
  label?: string;
  names: string[];
}

export interface Cell {
  row: number;
  column: number;
  /** From 0 to 1. */
  heat: number;
  text: string;
  /** Shown under the pointer. */
  detail: string;
  outlined?: boolean;
}

/** Names of more characters than this, all told, do not fit side by side on a phone. */
const MOST_CHARACTERS = 24;
/** A name this short is no wider than its cells. */
const SHORT_NAME = 4;

/** A table of tinted cells. */
export function matrixTable(rows: MatrixAxis, columns: MatrixAxis, cells: Cell[]): Markup {
  const grid = rows.names.map(() => columns.names.map(() => html`<td></td>`));
  for (const { row, column, heat, text, detail, outlined } of cells) {
    const look = html`style="--share: ${Math.round(9 + 91 * heat)}%"${outlined && html` class="outlined"`}`;
    grid[row][column] = html`<td ${look} title="${detail}">${text}</td>`;
  }
  return scrolling(html`<table class="matrix" style="--rows: ${rows.names.length}">
<thead>
${columns.label && html`<tr><td></td><th scope="colgroup" colspan="${columns.names.length}">${columns.label} →</th></tr>`}
<tr><th scope="col">${rows.label}</th>${columns.names.map((name) => html`<th scope="col">${name}</th>`)}</tr>
</thead>
<tbody>${rows.names.map((name, row) => html`<tr><th scope="row">${breakable(name)}</th>${grid[row]}</tr>`)}</tbody>
</table>`);
}

/** A matrix with the same names down and across. Long names are written once, and numbers stand for them across. */
export function squareTable(names: string[], cells: Cell[], down?: string, across?: string): Markup {
  const fit = names.join('').length <= MOST_CHARACTERS || names.every(({ length }) => length <= SHORT_NAME);
  const numbers = names.map((_, at) => `#${at + 1}`);
  const rows = fit ? names : names.map((name, at) => `${numbers[at]}\u00a0${name}`);
  return matrixTable({ label: down, names: rows }, { label: across, names: fit ? names : numbers }, cells);
}
