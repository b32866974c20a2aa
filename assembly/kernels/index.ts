// All that prediction needs.
export { diagonalBlock, projectBlock } from './block';
export { combineValues, sortByPoint } from './combine';
export { multiplyWeights } from './linear';
export { packRows } from './pack';
export { packMatrix, storeFromPacked } from './packed';
export { narrowRows } from './rows';
export { tabulate } from './tile';
