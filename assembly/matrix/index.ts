// What training alone does with packed rows and kernel values, kept apart so that prediction stays small.
export { diagonalBlock, multiplyBlock, storeBlock } from '../kernels/block';
export { packMatrix, storeFromPacked } from '../kernels/packed';
export { multiplyBinary } from './binary';
export { encloseGroups, splitBox, toCoordinates } from './boxes';
export { findDuplicates, hashRows } from './duplicates';
export { countFeatures, fillIndex, finishFromIndex, planIndex, putCommonFirst } from './inverted';
export { copyRows, listOthers, listZeros, pickDoubles, pickIds, putDoubles } from './lists';
export { multiplyNearby } from './nearby';
export { measureUnits, roundRows } from './rounding';
export { gatherRows, mirrorColumns, multiplyStored, spreadRows } from './stored';
export { multiplySymmetric } from './symmetric';
