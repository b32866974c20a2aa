// Tables for people to read in a terminal.
import { harmless, styled } from './terminal.ts';

type Cell = string | number | boolean;

const cellText = (cell: Cell) => harmless(String(cell)).replaceAll('\n', '\\n');

/** Aligned columns under a header. The first `textColumns` stand on the left, and the rest on the right. */
export function table(header: readonly Cell[], rows: readonly (readonly Cell[])[], textColumns = 1): string {
  const cells = [header, ...rows].map((row) => row.map(cellText));
  const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column].length), 0));
  const pad = (cell: string, column: number) => cell[column < textColumns ? 'padEnd' : 'padStart'](widths[column]);
  const [first, ...rest] = cells.map((row) => row.map(pad).join('  ').trimEnd());
  return [styled('bold', first), ...rest].join('\n');
}

/** Names and values, one pair a line. A pair with no value is left out. */
export function facts(pairs: Record<string, Cell | undefined>): string {
  const present = Object.entries(pairs).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value].map(cellText)],
  );
  const width = Math.max(15, ...present.map(([name]) => name.length));
  return present.map(([name, value]) => `${styled('dim', name.padEnd(width))}  ${value}`).join('\n');
}

export function heading(title: string, body: string): string {
  return `${styled('bold', cellText(title))}\n${body}`;
}

/** A horizontal bar, for a share from 0 to 1. */
export function bar(share: number, width = 20): string {
  return '█'.repeat(Math.max(0, Math.round(share * width)) || 0).padEnd(width);
}
