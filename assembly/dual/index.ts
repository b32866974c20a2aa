export { listFree, newton } from './newton';
export { listCandidates, pickWorst, survey } from './select';
export { smo } from './smo';
export { foreseeRows, prepareSet } from './working-set';
