export { dot } from '../algebra';
export { eliminate, substitute } from '../cholesky';
export { packRows } from '../kernels/pack';
export { addVector, largest, mergeLanes, widenOffsets } from './arrays';
export { audit } from './audit';
export { listInPlay, sweep, totalNorm, totalRoom, useRoom } from './descent';
export { addOuterProducts, addPanel, fillPanel } from './gram';
export { labelClasses, labelTube, listCoefficients, numberRows } from './labels';
export { addSparseProducts, dropSmall, widenRows } from './landmarks';
export { listPulled, mirrorTwice, sweepColumns } from './lasso';
export { accumulate, accumulateSquares, multiply } from './rows';
export { bestShift, largestSize, lossRise, penaltyRise, totalSize } from './sparse-step';
export { takeBatches, takeStep } from './subgradient';
export {
  advance,
  copyListed,
  copySample,
  listCurved,
  listNear,
  probeLine,
  setResiduals,
  shiftResiduals,
} from './terms';
export { countEntries, measureRows, placeColumns, scatterRows } from './transpose';
