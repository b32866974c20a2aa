// Everything that computes a kernel value. Prediction needs no other program.
export { diagonalBlock, foldBlock, projectBlock, storeBlock, storeSwapped } from './block';
export { foldNearby } from './nearby';
export { narrowRows } from './rows';
