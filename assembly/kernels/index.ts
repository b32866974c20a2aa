export { diagonalBlock, foldBlock, foldRows, gatherRows, projectBlock, storeBlock, storeSwapped } from './block';
export { distanceToBox, enclose, encloseGroups, foldNearby, toCoordinates } from './nearby';
export { findTwins, hashRows, narrowRows } from './rows';
