import * as v from 'valibot';
import { doubles, finite, positive } from '../core/schemas.ts';
import { widthOf } from './summary.ts';
import { type Encoder, NGRAMS, type TableEncoder } from './types.ts';

const name = v.string();
const texts = v.array(v.string());
const flag = v.optional(v.literal(true));
const scale = {
  fill: finite,
  center: finite,
  spread: positive,
  tails: v.optional(v.custom<[number, number]>((tails) => Array.isArray(tails) && tails[0] < tails[1])),
  missingCodes: v.optional(v.array(finite)),
};

const column = v.pipe(
  v.variant('type', [
    v.object({
      name,
      type: v.literal('number'),
      ...scale,
      unit: v.optional(v.string()),
      decimal: v.optional(v.literal(',')),
      boolean: flag,
    }),
    v.object({
      name,
      type: v.literal('date'),
      ...scale,
      order: v.optional(v.picklist(['day-first', 'month-first'])),
      periods: v.array(positive),
    }),
    v.object({ name, type: v.literal('duration'), ...scale, minutesFirst: v.boolean() }),
    v.object({ name, type: v.literal('vector'), items: v.array(v.object(scale)), shortest: finite }),
    v.object({ name, type: v.literal('category'), categories: texts, boolean: flag, unseen: flag }),
    v.object({ name, type: v.literal('tags'), tags: texts }),
    v.object({
      name,
      type: v.literal('text'),
      words: texts,
      rarities: v.array(positive),
      ngrams: v.optional(v.picklist(NGRAMS)),
    }),
    v.object({ name, type: v.literal('ignore'), reason: v.string() }),
  ]),
  v.check((column) => column.type !== 'text' || column.words.length === column.rarities.length),
);

const numbers = v.array(finite);
const selected = v.optional(
  v.pipe(
    numbers,
    v.check((list) => list.every((feature, at) => feature > (list[at - 1] ?? -1))),
  ),
);
const map = v.object({
  start: finite,
  end: finite,
  weight: finite,
  curve: v.optional(v.object({ knots: numbers, values: numbers })),
});

/** Whether the maps follow each other over all the features. */
function mapsFit({ columns, maps }: TableEncoder): boolean {
  const width = columns.reduce((sum, column) => sum + widthOf(column), 0);
  const follows = maps?.every(
    ({ start, end }, at) => start === (maps[at - 1]?.end ?? 0) && end > start && end % 1 === 0,
  );
  return !maps || (follows === true && maps.at(-1)?.end === width);
}

/** Checks an encoder that was loaded from a file. */
export const encoderSchema: v.GenericSchema<Encoder> = v.pipe(
  v.variant('kind', [
    v.object({
      kind: v.literal('table'),
      format: v.optional(v.literal(2)),
      columns: v.array(column),
      maps: v.optional(v.array(map)),
      selected,
      header: texts,
      bits: v.picklist([32, 64]),
    }),
    v.object({
      kind: v.literal('texts'),
      columns: v.array(v.object({ name, type: v.picklist(['text', 'ignore']) })),
      header: texts,
    }),
    v.object({
      kind: v.literal('matrix'),
      columns: finite,
      firstIndex: v.picklist([0, 1]),
      scaling: v.optional(v.object({ center: doubles, spread: doubles })),
      sparse: v.boolean(),
      selected,
    }),
  ]),
  v.check((encoder) => {
    if (encoder.kind === 'texts') return encoder.columns.some(({ type }) => type === 'text');
    if (encoder.kind === 'table') return mapsFit(encoder);
    return Object.values(encoder.scaling ?? {}).every(({ length }) => length === encoder.columns);
  }),
);
