export { listFree, newton } from './newton';
export { findExtremes, listCandidates, pickWorst } from './select';
export { smo } from './smo';
export { assign, copyToSubproblem, listPoints, lowerSlacks, primalObjective, sumByPoint, summarise } from './variables';
export { predictRows, prepareSet } from './working-set';
