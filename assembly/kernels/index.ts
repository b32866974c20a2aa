// Everything that computes a kernel value. Prediction needs no other program.
export { diagonalBlock, foldBlock, projectBlock, storeBlock } from './block';
export { foldNearby } from './nearby';
export { packRows } from './pack';
export { narrowRows } from './rows';
export { tabulate } from './tile';
