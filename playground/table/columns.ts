// The list of a table's columns, in which a person sets their types.
import { count } from '../../src/core/wording.ts';
import { COLUMN_TYPES, type Column, type ColumnType, cellAt, type Table } from '../../src/data/table.ts';
import { likelyTarget } from '../../src/formats/read.ts';
import { typeOf } from '../../src/preprocess/infer.ts';
import { type Content, html } from '../../src/report/html.ts';
import { table as renderTable } from '../../src/report/tables.ts';
import { find } from '../dom.ts';
import { isEmpty } from './read.ts';

const MOST_COLUMNS = 200;
/** A longer list starts folded, or it would push the button out of sight. */
const MOST_UNFOLDED = 30;
const FIRST_CELLS = 3;
const LONGEST_CELL = 20;

const list = find('#columns');

export function showColumns(table: Table | undefined): void {
  list.replaceChildren();
  if (!table) return;
  const rows = table.columns
    .slice(0, MOST_COLUMNS)
    .map((column) => [column.name, typeChooser(table, column), firstCells(column)]);
  const { length } = table.columns;
  const summary = `${count(length, 'column')}${length > MOST_COLUMNS ? `, of which the first ${MOST_COLUMNS} are listed` : ''}`;
  const body = renderTable(['Column', 'Type', 'First rows'], rows, 'prose');
  list.innerHTML =
    html`<details ${length <= MOST_UNFOLDED && 'open'}><summary>${summary}</summary>${body}</details>`.source;
}

/** The types that the person has set. The others are inferred again, from the training rows alone. */
export function chosenTypes(): Record<string, ColumnType> {
  const chosen = [...list.querySelectorAll('select')].filter(({ value }) => value);
  return Object.fromEntries(chosen.map(({ dataset, value }) => [dataset.column, value]));
}

/** What the command line would predict, among the columns that have any cells. */
export function suggestTarget(table: Table): string {
  return likelyTarget({ ...table, columns: table.columns.filter((column) => !isEmpty(column)) }).name;
}

function typeChooser(table: Table, column: Column): Content {
  const inferred = isEmpty(column) ? 'empty' : typeOf(table, column).type;
  const choices = COLUMN_TYPES.map((type) => html`<option>${type}</option>`);
  return html`<select data-column="${column.name}" aria-label="Type of ${column.name}"><option value="">${inferred} (auto)</option>${choices}</select>`;
}

function firstCells(column: Column): string {
  const cells = Array.from({ length: FIRST_CELLS }, (_, row) => String(cellAt(column, row)) || '–');
  return cells.map((cell) => (cell.length > LONGEST_CELL ? `${cell.slice(0, LONGEST_CELL)}…` : cell)).join(' · ');
}
