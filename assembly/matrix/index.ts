// What training alone does with packed rows and with stored kernel values.
export { enclose, encloseGroups, toCoordinates } from './boxes';
export { fillIndex, planIndex, storeFromIndex } from './inverted';
export { listOthers, pickDoubles, pickIds, putDoubles } from './lists';
export { measureUnits, roundRows } from './rounding';
export { laySheet, storeFromSheet } from './sheet';
export { foldRows, gatherRows, mirrorColumns, spreadRows } from './stored';
export { findTwins, hashRows } from './twins';
