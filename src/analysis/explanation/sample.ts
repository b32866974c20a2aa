import { type DataInput, selectInputs, type UnlabelledInput } from '../../data/dataset.ts';
import { type Features, selectRows, sequence } from '../../data/features.ts';
import { joinRows } from '../../data/join-rows.ts';
import { type AnyModel, withTruth } from '../evaluate.ts';
import { type Truth, truthOf } from '../metrics/tally.ts';
import { Reservoir } from '../reservoir.ts';

/** Encoded rows, and what they should give. */
export interface Sampled {
  x: Features;
  truth: Truth;
}

/** A uniform sample of rows that come in batches. No one batch would do, since a file may be sorted by its target. */
export class RowSample {
  private readonly model: AnyModel;
  /** Of the rows' numbers in the whole stream. */
  private readonly reservoir: Reservoir;
  /** From each batch, the rows that were in the sample when it ended. */
  private readonly parts: (Sampled & { numbers: Float64Array })[] = [];
  private seen = 0;

  constructor(model: AnyModel, size: number, seed: number) {
    this.model = model;
    this.reservoir = new Reservoir(1, size, seed);
  }

  add(data: DataInput | UnlabelledInput): void {
    const { dataset, truth } = withTruth(this.model.task, data);
    const first = this.seen;
    while (this.seen < first + dataset.y.length) this.reservoir.add([this.seen++]);
    const numbers = this.reservoir.field(0).filter((number) => number >= first);
    if (numbers.length === 0) return;
    const rows = Int32Array.from(numbers, (number) => number - first);
    this.parts.push({ numbers, x: this.model.encode(selectInputs(dataset.x, rows)), truth: truthOf(truth, rows) });
  }

  rows(): Sampled {
    const kept = new Set(this.reservoir.field(0));
    const parts = this.parts.map(({ numbers, x, truth }) => {
      const rows = sequence(numbers.length).filter((row) => kept.has(numbers[row]));
      return { x: selectRows(x, rows), ...truthOf(truth, rows) };
    });
    const [y, weights] = [joined(parts.map(({ y }) => y)), joined(parts.map(({ weights }) => weights))];
    return { x: joinRows(parts.map(({ x }) => x)), truth: { y, weights } };
  }
}

function joined<Item>(lists: (ArrayLike<Item> | undefined)[]): Item[] | undefined {
  return lists.every((list) => list !== undefined) ? lists.flatMap((list) => Array.from(list)) : undefined;
}
