// All that prediction needs.
export { diagonalBlock, projectBlock } from './block';
export { combineValues } from './combine';
export { packRows } from './pack';
export { narrowRows } from './rows';
export { laySheet, storeFromSheet } from './sheet';
export { tabulate } from './tile';
