import { nameFinder } from '../data/table.ts';
import { BLANKS, mayBeUnquoted, NONE, splitText } from './csv-split.ts';
import { isValue, mostCommon, namesColumns } from './header.ts';
import { expectedNames, type Reading } from './options.ts';

/** By preference: where two split the rows evenly, the later one is more likely part of the cells. */
const SEPARATORS = ['\t', ';', '|', ',', BLANKS];
const SAMPLE_LINES = 400;

interface Trial {
  separator: string;
  rows: string[][];
  /** The share of the rows that have the usual number of cells, or 0 if that number is 1. */
  evenness: number;
}

function trySeparator(sample: string, separator: string): Trial {
  const split = splitText(sample, separator);
  const { rows } = split.fault && mayBeUnquoted(separator) ? splitText(sample, separator, false) : split;
  const { value, count } = mostCommon(rows.map(({ length }) => length));
  return { separator, rows, evenness: value > 1 ? count / rows.length : 0 };
}

/** The separator that gives the most rows one width. */
export function findSeparator(head: string, reading: Reading): string {
  const lines = head.split('\n', SAMPLE_LINES).filter((line) => line.trim() !== '' && !/^#\s/.test(line));
  if (nameFinder(expectedNames(reading))(lines[0]?.replace(/^"(.*)"$/, '$1') ?? '') >= 0) return NONE;
  const trials = SEPARATORS.map((separator) => trySeparator(lines.join('\n'), separator));
  const [tabs, blanks] = [trials[0], trials[trials.length - 1]];
  // In "1,5 2,5" the commas split evenly too, but not into numbers.
  const lastRow = blanks.rows[blanks.rows.length - 1];
  if (tabs.evenness === 0 && blanks.evenness === 1 && lastRow.every(isValue)) return BLANKS;

  // Blanks are in most texts, so they separate only where nothing else comes close.
  const merit = ({ separator, evenness }: Trial): number =>
    separator === BLANKS && evenness < 1 ? evenness - 0.4 : evenness;
  const best = trials.reduce((leader, trial) => (merit(trial) > merit(leader) ? trial : leader));
  if (merit(best) <= 0) return NONE;
  if (best === tabs || !wantsOneText(reading) || namesColumns(best.rows[0], reading)) return best.separator;
  return best !== blanks && best.evenness === 1 && lines.length >= 10 ? best.separator : NONE;
}

/** A model that reads one text is given a text a line, commas and all. */
function wantsOneText({ encoder, labelled }: Reading): boolean {
  return !labelled && encoder?.kind !== 'matrix' && encoder?.columns.length === 1 && encoder.columns[0].type === 'text';
}
