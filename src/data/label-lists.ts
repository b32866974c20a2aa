// Targets that are lists. A dataset holds each row's list as one text, so that splits and folds treat it as any label.
import { isMissingNumber, truthOfCell } from './cells.ts';
import { isBracketed, itemsOf } from './items.ts';
import { invalidData, quote } from './messages.ts';
import { type Column, cellAt, cellPlace, nameFinder, namesOf, type Table } from './table.ts';
import { findColumn } from './target.ts';

type Item = string | number | boolean;

function isItem(item: unknown): item is Item {
  return typeof item === 'string' || typeof item === 'boolean' || Number.isFinite(item);
}

/** A row's labels, given as an array or a text, as a text. A row without any has the empty list. */
export function listText(labels: unknown, row: number): string {
  if (!Array.isArray(labels))
    return typeof labels === 'string' && labels !== ''
      ? labels
      : listText(labels === '' || labels === null || labels === undefined ? [] : [labels], row);
  const wrong = labels.findIndex((label) => !isItem(label));
  if (wrong < 0) return JSON.stringify(labels);
  throw invalidData(
    `Row ${row + 1} has the label ${quote(labels[wrong])}. A label is a text, a finite number or a boolean.`,
  );
}

/** The labels in such a text, each once. */
export function labelsIn(text: string): Item[] {
  let items: unknown[] | undefined;
  try {
    items = isBracketed(text) && text[0] === '[' ? JSON.parse(text) : undefined;
  } catch {
    // A list as Python writes it.
  }
  return [...new Set((items ?? itemsOf(text)).filter((item): item is Item => isItem(item) && item !== ''))];
}

/** The column of lists, or the columns of 0 and 1, which a text such as "a,b,c" may name. */
export function labelColumns(table: Table, target: string | number | readonly string[]): Column[] {
  const isOne = typeof target === 'number' || (typeof target === 'string' && nameFinder(namesOf(table))(target) >= 0);
  const names = typeof target === 'object' ? target : isOne ? [target] : String(target).split(',');
  return names.map((name) => findColumn(table, name, 'target'));
}

/** Each row's list. Of several columns, it has the names of those that say 1 or true. */
export function listsOf(table: Table, columns: Column[]): string[] {
  return Array.from({ length: table.rows }, (_, row) => {
    if (columns.length === 1) return listText(String(cellAt(columns[0], row)), row);
    const marked = columns.filter((column) => {
      const cell = String(cellAt(column, row));
      const truth = isMissingNumber(cell) ? false : truthOfCell(cell);
      if (truth === undefined)
        throw invalidData(
          `${cellPlace(table, column, row)} is neither 0 nor 1, as a label's column must be. Correct it.`,
        );
      return truth;
    });
    return JSON.stringify(namesOf({ columns: marked }));
  });
}
