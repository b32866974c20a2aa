export { listFree, newton } from './newton';
export { listCandidates, pickWorst, survey } from './select';
export { smo } from './smo';
export { assign, copyToPart, listPoints, lowerSlacks, primalObjective, sumByPoint, summarise } from './variables';
export { foreseeRows, prepareSet } from './working-set';
