import * as v from 'valibot';
import { doubles, finite, positive } from '../core/schemas.ts';
import type { Encoder } from './types.ts';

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
    v.object({ name, type: v.literal('text'), words: texts, rarities: v.array(positive) }),
    v.object({ name, type: v.literal('ignore'), reason: v.string() }),
  ]),
  v.check((column) => column.type !== 'text' || column.words.length === column.rarities.length),
);

/** Checks an encoder that was loaded from a file. */
export const encoderSchema: v.GenericSchema<Encoder> = v.pipe(
  v.variant('kind', [
    v.object({
      kind: v.literal('table'),
      format: v.optional(v.literal(2)),
      columns: v.array(column),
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
    }),
  ]),
  v.check((encoder) => {
    if (encoder.kind === 'texts') return encoder.columns.some(({ type }) => type === 'text');
    return (
      encoder.kind === 'table' || Object.values(encoder.scaling ?? {}).every(({ length }) => length === encoder.columns)
    );
  }),
);
