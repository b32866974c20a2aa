// What things cost, and the sizes at which one route overtakes another. None affects whether an answer is right.
// Each was measured on the machine of docs/performance.md, with the workloads named there. Times are for one thread, from
// `npm run bench -- --trace --threads 1`. A percentage is how much longer a fit took with the constant changed, as the
// median of three runs, which are good to about 5%. The models' times are on the high side, and only their ratios matter.

// Threads

/**
 * A job asks for one more worker for each such amount of work. They take 16 ms to start. 5 ms: +30% on linear-a9a. 80 ms:
 * +12% on linear-letter.
 */
export const WORTH_STARTING_NS = 30e6;
/** Below this, handing a pass out costs more than it saves. A quarter of it: +10% on chessboard. Four times: +7%. */
export const WORTH_SHARING_NS = 15e3;
/**
 * Work in one chunk: enough to hide the claim, and little enough to keep threads level. A quarter: +8% on chessboard.
 * Four times: +2%.
 */
export const CHUNK_NS = 20e3;
/** Work on each thread between two pauses. A quarter: +7% on embeddings. */
export const STEP_NS = 20e6;

// Kernel values

/** The parts of one value's cost. A word is four bytes of a row. */
export const VALUE_NS = {
  /** Measured: 0.84 with 4 dense columns, 1.2 with 16, and 10 with the 192 words of embeddings. */
  float32: 1.1,
  denseWord: 0.065,
  /** Measured: 2.7 with 16 dense columns. */
  float64: 3.5,
  /**
   * Measured on two threads: 0.9 with the 13 entries of ijcnn1 stored sparse. A panel of over 256 columns outgrows a
   * core's first cache, as on mnist.
   */
  sparseWord: 0.1,
  wideSparseWord: 0.16,
  /** Measured: 0.5 with the 14 ones of a9a, and 0.7 when stored. */
  binary: 0.6,
  binaryFeature: 0.03,
  /** For each cell of the subsequence kernel's table. Measured: 0.14 with texts of 50 symbols. */
  textCell: 0.4,
  /** A user's function may do anything. An RBF kernel on 4 columns takes 46. */
  custom: 2000,
  /** To add a cached value to a sum, and to copy one from a scattered place. Measured on embeddings: 0.2 and 2.9. */
  cached: 0.25,
  gathered: 3,
};
/**
 * To pack one given value. Measured: 9 for all of the packing of embeddings, with two copies and the first touch of
 * memory.
 */
export const PACK_NS = 3;
/**
 * From this cost on, a large matrix caches its rows. With no cache: +22% on 22,000 generated circles in 200 columns,
 * whose values cost 7.7. With one, dense-50 (2.7) is no faster in four times the memory.
 */
export const CACHED_FROM_NS = 5;
/** From this cost on, working sets are chosen to need the fewest rows. With no cache either: +99% on embeddings. */
export const EXPENSIVE_NS = 10;
/** Rows that are streamed past a panel in one pass. 128: +7% on embeddings. 2,048: no change. */
export const STREAMED_ROWS = 512;
/**
 * Rows to compute together when SMO misses one, unless they come from a packed matrix. 1: +49% on news20-binary. 256:
 * no gain.
 */
export const READ_AHEAD = 24;
/** Once this share of the expensive rows is cached, new ones copy their values with those. Never: +13% on dense-1500. */
export const MIRRORED_FROM = 0.2;
/** The largest packed matrix. An eighth: +21% on images. */
export const PACKED_BYTES = 32 << 20;
/**
 * Rows with a smaller share of non-zeros are stored sparse. Stored dense: −9% on ijcnn1 (0.59), +88% on covtype
 * (0.22), +62% on images.
 */
export const SPARSE_BELOW = { int16: 0.35, float64: 0.5 };
/**
 * Longer sparse rows come from a packed matrix or an inverted index. Without these: +18% on mnist, +50% on
 * news20-binary.
 */
export const LONG_SPARSE_ROW = 32;
/** A feature in a larger share of the rows stays out of the inverted index. From 0.03 to 0.3: no change on news20-binary. */
export const COMMON_FEATURE = 0.125;
/**
 * Dense rows with this many columns are rounded to 16 bits. Without that: +31% on embeddings, +19% on dense-50. With it:
 * +21% on the 10 columns of friedman, and +12% on the 20 of the small fit `few`.
 */
export const ROUNDED_FROM = { columns: 130, columnsInLargeFit: 20 };
/** Sums among more support vectors than this use one side of the diagonal. Never: +12% on dense-500. */
export const SYMMETRIC_FROM = 512;
/** Without the tree: +317% on chessboard. Leaves of 128: +11%. Its boxes hold at most `mostColumns`. */
export const KD_TREE = { fewestRows: 4096, mostColumns: 128, leaf: 24 };
/** Labels go by the tree from this many rows and support vectors on. Without it: +100% on covtype-100k, +360% on chessboard. */
export const NEARBY_FROM = 4096;

// The dual solver

/** SMO takes a problem of up to this many variables whole. Half: +17% on `few`. Double: +9% on ijcnn1. */
export const SMALL_PROBLEM = 4096;
/**
 * Sizes of working sets. With `usual` and `most` halved: from −7% on a9a to +8% on ijcnn1. Doubled: up to +5%. Without
 * `least`: +9% on a9a-narrow. With a narrow kernel, half the `neighbours`: +23% on covtype-100k. Double: +6% on chessboard.
 */
export const WORKING_SET = { least: 512, usual: 1024, most: 2048, neighbours: 1024, others: 128 };
/**
 * A subproblem is solved to this share of its first gap, if others will move it again. 0.03: +16% on ijcnn1. 0.3: no
 * gain.
 */
export const ROUGHLY = 0.1;
/** The first working set's share of the variables. Half: +13% on ijcnn1. Double: +4%. */
export const SAMPLE_SHARE = 0.125;
/** The candidates are solved alone below this share of the variables. 0.75 and 0.5: no gain on ijcnn1 or embeddings. */
export const SHRINK_BELOW = { computed: 0.5, cached: 0.25 };
/**
 * An active set's size, as a multiple of the variables that are free or violating, and as a share of all. `leastGrowth` 1.5:
 * +6% on friedman. `mostGrowth` 4: +10% on ijcnn1. `mostShare` 0.3: from −9% on friedman to +19% on unequal;
 * 0.7: +9% on a9a.
 */
export const ACTIVE_SET = { leastGrowth: 2.5, mostGrowth: 8, usualShare: 0.42, mostShare: 0.5 };
/** Likewise for the free set. `growth` 1.6: +5% on ijcnn1. `leastShare` 0.05: +10%; 0.4: +15%. */
export const FREE_SET = { growth: 1.2, leastShare: 0.2 };

/** Measured in float32: 730 for the 1,150 variables of a pair of letter-poly. */
export function smoStepNanoseconds(variables: number, valueBytes: number): number {
  return 60 + 0.15 * variables * valueBytes;
}

/** Measured: 1 ms for a whole step on 108 free variables of 1,046. Without these steps: +31% on tune-svmguide1. */
export function newtonNanoseconds(free: number, variables: number): { factoring: number; eachBound: number } {
  return {
    factoring: 0.06 * free ** 3 + 6 * free ** 2 + 0.3 * free * variables,
    eachBound: 0.4 * free ** 2 + 30 * free,
  };
}

/**
 * A whole task, if a tenth of the rows become support vectors and a warm start does a third of the work. Measured: 0.9
 * ms for a pair of letter-poly.
 */
export function dualNanoseconds(rows: number, fits: number, eachValue: number): number {
  return (0.1 * rows ** 2 * eachValue * (2 + fits)) / 3 + fits * (1e5 + 500 * rows);
}

// Linear models

/**
 * Rows with this share of non-zeros are stored dense. Stored the other way: +77% on linear-covtype (0.22), +200% on
 * linear-500.
 */
export const LINEAR_DENSE_FROM = { sparseInput: 0.4, denseInput: 0.15 };

/** A row's dot and outer product. Measured with 500 columns: 120 and 8,600. */
export function denseTimes(width: number): { dotNanoseconds: number; outerNanoseconds: number } {
  return { dotNanoseconds: 3 + 0.4 * width, outerNanoseconds: 2 * width + 0.07 * width * width };
}

/** Measured with 21 entries: 16 and 130. */
export function sparseTimes(entries: number, pairs: number): ReturnType<typeof denseTimes> {
  return { dotNanoseconds: 5 + entries, outerNanoseconds: 10 + 0.7 * pairs };
}

/** Coordinate descent reads a row twice, from a random place. */
export function visitNanoseconds({ dotNanoseconds }: { dotNanoseconds: number }): number {
  return 30 + 2 * dotNanoseconds;
}

/** Measured at widths of 300 and 1,000: width³ / 60. */
export function choleskyNanoseconds(width: number): number {
  return width ** 3 / 25;
}
