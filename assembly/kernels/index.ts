export { diagonalBlock, foldBlock, foldRows, gatherRows, projectBlock, storeBlock } from './block';
export { distanceToBox, enclose, encloseGroups, foldNearby, toCoordinates } from './nearby';
export { findTwins, hashRows, narrowRows } from './rows';
