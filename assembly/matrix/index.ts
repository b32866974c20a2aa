// What training alone does with packed rows and with stored kernel values.
export { enclose, encloseGroups, toCoordinates } from './boxes';
export { measureUnits, roundRows } from './rounding';
export { laySheet, storeFromSheet } from './sheet';
export { foldRows, gatherRows, mirrorColumns, spreadRows } from './stored';
export { findTwins, hashRows } from './twins';
