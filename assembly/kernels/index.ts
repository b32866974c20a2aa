export { diagonalBlock, foldBlock, projectBlock, storeBlock, storeSwapped } from './block';
export { enclose, encloseGroups, foldNearby, toCoordinates } from './nearby';
export { findTwins, hashRows, narrowRows } from './rows';
export { foldRows, gatherRows, mirrorColumns, spreadRows } from './stored';
export { measureUnits, roundRows } from './rounding';
