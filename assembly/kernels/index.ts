// All that prediction needs.
export { diagonalBlock, projectBlock } from './block';
export { combineValues } from './combine';
export { packRows } from './pack';
export { packMatrix, storeFromPacked } from './packed';
export { narrowRows } from './rows';
export { tabulate } from './tile';
