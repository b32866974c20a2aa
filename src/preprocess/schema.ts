import {
  array,
  boolean,
  doubles,
  finite,
  object,
  oneOf,
  optional,
  positive,
  text,
  texts,
  variant,
  where,
} from '../core/schemas.ts';
import { widthOf } from './summary.ts';
import { type ColumnEncoder, type Encoder, NGRAMS, type TableEncoder } from './types.ts';

const flag = optional(oneOf(true));
const numbers = array(finite);
const scale = {
  fill: finite,
  center: finite,
  spread: positive,
  tails: optional(where((tails) => Array.isArray(tails) && tails[0] < tails[1])),
  missingCodes: optional(numbers),
};

const name = text;
const column = where(
  (own: ColumnEncoder) => own.type !== 'text' || own.words.length === own.rarities.length,
  variant('type', {
    number: { name, ...scale, unit: optional(text), decimal: optional(oneOf(',')), boolean: flag },
    date: { name, ...scale, order: optional(oneOf('day-first', 'month-first')), periods: array(positive) },
    duration: { name, ...scale, minutesFirst: boolean },
    vector: { name, items: array(object(scale)), shortest: finite },
    category: { name, categories: texts, boolean: flag, unseen: flag },
    tags: { name, tags: texts },
    text: { name, words: texts, rarities: array(positive), ngrams: optional(oneOf(...NGRAMS)) },
    ignore: { name, reason: text },
  }),
);

const map = object({
  start: finite,
  end: finite,
  weight: finite,
  curve: optional(object({ knots: numbers, values: numbers })),
});

const selected = optional(
  where((list: number[]) => list.every((feature, at) => feature > (list[at - 1] ?? -1)), numbers),
);

/** Whether the maps follow each other over all the features. */
function mapsFit({ columns, maps }: TableEncoder): boolean {
  const width = columns.reduce((sum, column) => sum + widthOf(column), 0);
  const follows = maps?.every(
    ({ start, end }, at) => start === (maps[at - 1]?.end ?? 0) && end > start && end % 1 === 0,
  );
  return !maps || (follows === true && maps.at(-1)?.end === width);
}

function partsFit(encoder: Encoder): boolean {
  if (encoder.kind === 'texts') return encoder.columns.some(({ type }) => type === 'text');
  if (encoder.kind === 'table') return mapsFit(encoder);
  return Object.values(encoder.scaling ?? {}).every(({ length }) => length === encoder.columns);
}

/** Checks an encoder that was loaded from a file. */
export const encoderSchema = where(
  partsFit,
  variant('kind', {
    table: {
      format: optional(oneOf(2)),
      columns: array(column),
      maps: optional(array(map)),
      selected,
      header: texts,
      bits: oneOf(32, 64),
    },
    texts: { columns: array(object({ name, type: oneOf('text', 'ignore') })), header: texts },
    matrix: {
      columns: finite,
      firstIndex: oneOf(0, 1),
      scaling: optional(object({ center: doubles, spread: doubles })),
      sparse: boolean,
      selected,
      compacted: optional(oneOf(true)),
    },
  }),
);
