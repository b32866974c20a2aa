import { Random } from '../core/random.ts';

/** Keeps every record of a stream up to a limit, and past it a uniform sample of that size (Vitter's algorithm R). */
export class Reservoir {
  private readonly width: number;
  private readonly limit: number;
  private readonly values: number[] = [];
  private readonly seed: number;
  private random?: Random;
  private seen = 0;

  constructor(width: number, limit: number, seed = 0) {
    this.width = width;
    this.limit = limit;
    this.seed = seed;
  }

  get isEmpty(): boolean {
    return this.seen === 0;
  }

  add(record: ArrayLike<number>): void {
    if (this.seen === this.limit) this.random = new Random(this.seed);
    const place = this.random?.below(this.seen + 1) ?? this.seen;
    this.seen++;
    if (place >= this.limit) return;
    for (let field = 0; field < this.width; field++) this.values[place * this.width + field] = record[field];
  }

  /** One field of every record kept. */
  field(field: number): Float64Array {
    return new Float64Array(this.values.length / this.width).map((_, at) => this.values[at * this.width + field]);
  }
}
