import { STYLE } from '../src/report/style.ts';
import { startExperiment } from './experiment.ts';
import { startTable } from './table.ts';

document.head.prepend(Object.assign(document.createElement('style'), { textContent: STYLE }));
startTable();
await startExperiment();
