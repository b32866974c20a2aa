// What things cost, and the sizes at which one route overtakes another.

// Threads

export const WORTH_STARTING_NS = 20e6;
export const WORTH_SHARING_NS = 15e3;
export const CHUNK_NS = 20e3;
export const STEP_NS = 20e6;

// Kernel values

export const VALUE_NS = {
  float32: 1.1,
  float64: 3.5,
  denseWord: 0.065,
  sparseWord: 0.1,
  wideSparseWord: 0.16,
  binary: 0.6,
  binaryFeature: 0.03,
  textCell: 0.4,
  custom: 2000,
  cached: 0.25,
  gathered: 3,
};
export const EXPENSIVE_NS = 10;
export const STREAMED_ROWS = 512;
export const PACKED_BYTES = 2 ** 25;
export const SPARSE_BELOW = { int16: 0.35, float64: 0.5 };
export const LONG_SPARSE_ROW = 32;
export const COMMON_FEATURE = 1 / 8;
export const ROUNDED_FROM = { columns: 130, columnsInLargeFit: 20 };
export const SYMMETRIC_FROM = 512;
export const KD_TREE = { fewestRows: 4096, mostColumns: 128, leaf: 24 };
export const READ_AHEAD = 24;

// The dual solver

export const SMALL_PROBLEM = 4096;
export const WORKING_SET = { least: 512, usual: 1024, most: 2048, neighbours: 1024, others: 128 };
export const ROUGHLY = 0.1;
export const SAMPLE_SHARE = 1 / 8;
export const SHRINK_BELOW = { computed: 0.5, cached: 0.25 };
export const ACTIVE_SET = { leastGrowth: 2.5, mostGrowth: 8, usualShare: 0.42, mostShare: 0.5 };
export const FREE_SET = { growth: 1.2, leastShare: 0.2 };

export function smoStepNanoseconds(variables: number, valueBytes: number): number {
  return 60 + 0.15 * variables * valueBytes;
}

export function newtonNanoseconds(free: number, variables: number): { factoring: number; eachBound: number } {
  return {
    factoring: 0.06 * free ** 3 + 6 * free ** 2 + 0.3 * free * variables,
    eachBound: 0.4 * free ** 2 + 30 * free,
  };
}

export function dualNanoseconds(rows: number, fits: number, eachValue: number): number {
  // About a tenth of the rows become support vectors, and a warm start does a third of the work.
  return (0.1 * rows ** 2 * eachValue * (2 + fits)) / 3 + fits * (1e5 + 500 * rows);
}

export const PACK_NS = 3;

// Linear models

export const LINEAR_DENSE_FROM = { sparseInput: 0.4, denseInput: 0.15 };

export function denseTimes(width: number): { dotNanoseconds: number; outerNanoseconds: number } {
  return { dotNanoseconds: 3 + 0.4 * width, outerNanoseconds: 2 * width + 0.07 * width * width };
}

export function sparseTimes(entries: number, pairs: number): ReturnType<typeof denseTimes> {
  return { dotNanoseconds: 5 + entries, outerNanoseconds: 10 + 0.7 * pairs };
}

export function visitNanoseconds({ dotNanoseconds }: { dotNanoseconds: number }): number {
  return 30 + 2 * dotNanoseconds;
}

export function choleskyNanoseconds(width: number): number {
  return width ** 3 / 25;
}
