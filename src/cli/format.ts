// Numbers and tables for people to read. Intl would add 15 ms to the start of every command.
import { harmless, styled } from './terminal.ts';

/** A whole number with its thousands marked. */
export function whole(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `count(1, 'row')` is "1 row"; `count(3, 'class', 'classes')` is "3 classes". */
export function count(value: number, one: string, many = `${one}s`): string {
  return `${whole(value)} ${value === 1 ? one : many}`;
}

export function significant(value: number | null | undefined, digits = 4): string {
  if (value === undefined || value === null || Number.isNaN(value)) return 'undefined';
  const size = Math.abs(value);
  if (size >= 10 ** digits && size < 1e12) return whole(value);
  const rounded = Number(value.toPrecision(digits));
  return size !== 0 && (size < 1e-4 || size >= 1e12) ? rounded.toExponential() : String(rounded);
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(2)}%`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${significant(1000 * seconds, seconds < 0.01 ? 2 : 3)} ms`;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** The first few of a list that may be long. */
export function some(items: readonly unknown[], most = 8): string {
  const rest = items.length > most ? ` and ${whole(items.length - most)} more` : '';
  return items.slice(0, most).join(', ') + rest;
}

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
  const present = Object.entries(pairs).filter((pair): pair is [string, Cell] => pair[1] !== undefined);
  const width = Math.max(15, ...present.map(([name]) => name.length));
  return present.map(([name, value]) => `${styled('dim', name.padEnd(width))}  ${cellText(value)}`).join('\n');
}

export function heading(title: string, body: string): string {
  return `${styled('bold', harmless(title))}\n${body}`;
}

/** A horizontal bar, for a share from 0 to 1. */
export function bar(share: number, width = 20): string {
  return '█'.repeat(Math.max(0, Math.round(share * width)) || 0).padEnd(width);
}
