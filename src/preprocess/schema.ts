import * as v from 'valibot';
import { doubles, finite, positive } from '../core/schemas.ts';
import type { Encoder } from './encoder.ts';

const name = v.string();
const texts = v.array(v.string());
const scale = { fill: finite, center: finite, spread: positive };

const column = v.pipe(
  v.variant('type', [
    v.object({
      name,
      type: v.literal('number'),
      ...scale,
      unit: v.optional(v.string()),
      decimal: v.optional(v.literal(',')),
    }),
    v.object({
      name,
      type: v.literal('date'),
      ...scale,
      order: v.optional(v.picklist(['day-first', 'month-first'])),
      periods: v.array(positive),
    }),
    v.object({ name, type: v.literal('category'), categories: texts }),
    v.object({ name, type: v.literal('text'), words: texts, rarities: v.array(positive) }),
    v.object({ name, type: v.literal('ignore'), reason: v.string() }),
  ]),
  v.check((column) => column.type !== 'text' || column.words.length === column.rarities.length),
);

/** Checks an encoder that was loaded from a file. */
export const encoderSchema: v.GenericSchema<Encoder> = v.pipe(
  v.variant('kind', [
    v.object({ kind: v.literal('table'), columns: v.array(column), header: texts, bits: v.picklist([32, 64]) }),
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
