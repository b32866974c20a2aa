// What training alone does with packed rows and kernel values, kept apart so that prediction stays small.
export { diagonalBlock, foldBlock, storeBlock } from '../kernels/block';
export { laySheet, storeFromSheet } from '../kernels/sheet';
export { foldBinary } from './binary';
export { enclose, encloseGroups, toCoordinates } from './boxes';
export { countFeatures, fillIndex, finishFromIndex, planIndex, putCommonFirst } from './inverted';
export { copyRows, listOthers, pickDoubles, pickIds, putDoubles } from './lists';
export { foldBothWays } from './mutual';
export { foldNearby } from './nearby';
export { measureUnits, roundRows } from './rounding';
export { foldRows, gatherRows, mirrorColumns, spreadRows } from './stored';
export { findTwins, hashRows } from './twins';
