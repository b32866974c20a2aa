import { MaxMarginError } from '../core/errors.ts';
import { checkAgainst, choiceOption, functionOption, option, wholeOption } from '../core/options.ts';
import { asPart, type Control, finishSteps, runSteps, type Steps } from '../core/steps.ts';
import { denseRow, type Features, rowCount } from '../data/features.ts';
import { type FeatureInput, isList, type MatrixInput } from '../data/inputs.ts';
import { invalidData } from '../data/messages.ts';
import { DEVICES } from '../kernels/devices.ts';
import type { Kernel } from '../kernels/kernel.ts';
import { encodeGiven } from '../preprocess/encode.ts';
import { withAllColumns } from '../preprocess/select-features.ts';
import type { MatrixEncoder } from '../preprocess/types.ts';
import { Decider, type Running } from './decider.ts';
import { writeModel } from './file.ts';
import type { ModelData, Training } from './model-data.ts';
import { checkShape } from './shape.ts';
import { slicesOf } from './slices.ts';

/** One row to predict: numbers, a text, a record with the training table's columns, or a matrix of one row. */
export type RowInput = ArrayLike<number> | string | object;

export interface PredictOptions extends Pick<Control, 'signal' | 'onProgress'>, Running {}

export const PREDICT_OPTIONS = {
  threads: wholeOption(1),
  device: choiceOption(DEVICES),
  signal: option('an AbortSignal', (value: unknown) => typeof (value as AbortSignal | null)?.aborted === 'boolean'),
  onProgress: functionOption(),
} satisfies Record<keyof PredictOptions, unknown>;

/** Turns rows × functions of decision values into an answer for each row. */
export type Reader<Answer> = (values: Float64Array) => Answer[];

type Decisions<Data> = Data extends { task: 'classify' }
  ? number[] | number[][]
  : Data extends { task: 'multi-label' }
    ? number[][]
    : number[];

/** This many values are read between two pauses. Coupling them into probabilities takes some milliseconds. */
const VALUES_A_STEP = 2 ** 16;

const HERE: Running = { threads: 1 };

/** What all models share. `Prediction` is what `predict` gives for a row. */
export abstract class BaseModel<Data extends ModelData, Prediction> {
  /** The model as plain data, which must not be changed. */
  readonly data: Data;
  readonly #decider: Decider;

  constructor(data: Data) {
    this.data = data;
    Object.freeze(data);
    this.#decider = new Decider(data);
  }

  get task(): Data['task'] {
    return this.data.task;
  }

  get training(): Readonly<Training> {
    return this.data.training;
  }

  /** The kernel, with `gamma` settled. */
  get kernel(): Readonly<Kernel> {
    return this.data.functions.kernel;
  }

  /** What each decision function adds: one number, or one for each function when there are several. */
  get bias(): number | number[] {
    return oneOrAll(Array.from(this.data.functions.bias));
  }

  /** With the linear kernel, a weight for each feature; a row of them for each function when there are several. */
  get weights(): number[] | number[][] | undefined {
    const { weights } = this.data.functions;
    const { compacted, selected, columns } = (this.data.encoder ?? {}) as MatrixEncoder;
    if (weights && compacted && selected) return oneOrAll(toRows(withAllColumns(weights, selected, columns), columns));
    return weights && oneOrAll(toRows(weights, this.data.features));
  }

  /** The support vectors as the kernel saw them, after any encoding. A linear solver keeps none. */
  get supportVectors(): Features | undefined {
    return this.data.functions.support?.vectors;
  }

  /** The support vectors' row numbers in the training data, from 0. */
  get supportRows(): number[] {
    return Array.from(this.data.functions.support?.rows ?? []);
  }

  /** Each support vector's yα; a row of them for each function when there are several. */
  get coefficients(): number[] | number[][] {
    const matrix = this.data.functions.support?.coefficients;
    return matrix ? oneOrAll(Array.from({ length: matrix.rows }, (_, f) => Array.from(denseRow(matrix, f)))) : [];
  }

  /**
   * A prediction for each row, on this thread.
   * @example model.predict([[0.2, 1.5], [3, -1]]);
   */
  predict(x: FeatureInput): Prediction[] {
    return this.answer(x, (values) => this.fromDecisions(values), true);
  }

  /**
   * The prediction for one row.
   * @example model.predictOne({ island: 'Dream', bill: 39.5 });
   */
  predictOne(row: RowInput): Prediction {
    const values = this.#decider.evaluateRow(row);
    if (values) return this.fromDecisions(values)[0];
    const x = this.encode(isMatrix(row) ? row : ([row] as FeatureInput));
    if (rowCount(x) !== 1) throw invalidData(`predictOne takes one row, but was given ${rowCount(x)}. Use predict.`);
    return this.fromDecisions(this.decideEncodedSync(x))[0];
  }

  /**
   * The same as `predict`, on all cores and without blocking the event loop.
   * @example await model.predictAsync(rows, { signal });
   */
  predictAsync(x: FeatureInput, options: PredictOptions = {}): Promise<Prediction[]> {
    return this.answerAsync(x, (values) => this.fromDecisions(values), options, true);
  }

  /**
   * Decision values: a number for each row, or a list for each row when there are more than two classes.
   * @example model.decide([[0.2, 1.5]]); // [0.93]
   */
  decide(x: FeatureInput): Decisions<Data> {
    return this.answer(x, this.#toDecisions) as Decisions<Data>;
  }

  /**
   * The same as `decide`, on all cores and without blocking the event loop.
   * @example await model.decideAsync(rows, { signal });
   */
  decideAsync(x: FeatureInput, options?: PredictOptions): Promise<Decisions<Data>> {
    return this.answerAsync(x, this.#toDecisions, options) as Promise<Decisions<Data>>;
  }

  /**
   * What the kernel reads for these rows. `onNote` hears of unseen categories and the like. With it, a record's
   * word where a number belongs is a missing value and a note, and not an error.
   * @example const features = model.encode(birds, console.warn);
   */
  encode(x: FeatureInput, onNote?: (note: string) => void): Features {
    return finishSteps(this.#encode(x, onNote));
  }

  /**
   * Decision values of encoded rows as one array, rows × functions, on all cores.
   * @example const values = await model.decideEncoded(model.encode(rows));
   */
  async decideEncoded(x: Features, options: PredictOptions = {}): Promise<Float64Array> {
    checkAgainst(PREDICT_OPTIONS, options, 'decideEncoded');
    return runSteps(this.#decider.evaluate(checkShape(x, this.data), options), options);
  }

  /**
   * The same as `decideEncoded`, on this thread.
   * @example const values = model.decideEncodedSync(model.encode(rows));
   */
  decideEncodedSync(x: Features): Float64Array {
    return finishSteps(this.#decider.evaluate(checkShape(x, this.data), HERE));
  }

  /**
   * The predictions that follow from rows × functions of decision values.
   * @example model.fromDecisions(await model.decideEncoded(features));
   */
  abstract fromDecisions(values: Float64Array): Prediction[];

  /**
   * The model as a file's bytes, for `loadModel`.
   * @example await writeFile('iris.model', model.toBytes());
   */
  toBytes(): Uint8Array<ArrayBuffer> {
    return writeModel(this.data);
  }

  /** An answer for each row, on this thread. `forLabels` says that only the predicted labels are read from the values. */
  protected answer<Answer>(x: FeatureInput, read: Reader<Answer>, forLabels = false): Answer[] {
    return finishSteps(this.#answer(this.encode(x), read, HERE, forLabels));
  }

  protected async answerAsync<Answer>(
    x: FeatureInput,
    read: Reader<Answer>,
    options: PredictOptions = {},
    forLabels = false,
  ): Promise<Answer[]> {
    checkAgainst(PREDICT_OPTIONS, options, 'prediction');
    const features = await runSteps(this.#encode(x), { signal: options.signal });
    return runSteps(this.#answer(features, read, options, forLabels), options);
  }

  readonly #toDecisions: Reader<number | number[]> = (values) => {
    const width = this.data.functions.bias.length;
    return width === 1 && this.task !== 'multi-label' ? Array.from(values) : toRows(values, width);
  };

  /** What calibration left in the model, or an error that says how to get it. */
  protected calibration<Part>(part: Part | undefined, what: string): Part {
    if (part) return part;
    throw new MaxMarginError('unsupported', `This model has no ${what}. Train it with probability: true.`);
  }

  *#encode(x: FeatureInput, onNote?: (note: string) => void): Steps<Features> {
    return checkShape(yield* encodeGiven(this.data.encoder, x, onNote), this.data);
  }

  *#answer<Answer>(x: Features, read: Reader<Answer>, running: Running, forLabels: boolean): Steps<Answer[]> {
    const width = this.data.functions.bias.length;
    const step = width * Math.ceil(VALUES_A_STEP / width);
    const parts: Answer[][] = [];
    for (const slice of slicesOf(x, this.data)) {
      const values = yield* asPart(this.#decider.evaluate(slice.x, running, forLabels), ...slice.part);
      for (let at = 0; at < values.length; at += step) {
        parts.push(read(values.subarray(at, at + step)));
        yield;
      }
    }
    return parts.length === 1 ? parts[0] : ([] as Answer[]).concat(...parts);
  }
}

export function toRows(values: Float64Array, width: number): number[][] {
  const rows: number[][] = [];
  for (let at = 0; at < values.length; ) {
    const row = new Array<number>(width);
    for (let k = 0; k < width; k++) row[k] = values[at++];
    rows.push(row);
  }
  return rows;
}

function isMatrix(row: RowInput): row is MatrixInput {
  return isList((row as MatrixInput | undefined)?.values);
}

function oneOrAll<Item>(items: Item[]): Item | Item[] {
  return items.length === 1 ? items[0] : items;
}
