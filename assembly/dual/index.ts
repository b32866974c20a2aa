export { countFree, newton } from './newton';
export { listCandidates, pickWorst, survey } from './select';
export { smo } from './smo';
export { prepareSet } from './working-set';
