import { STYLE } from '../src/report/style.ts';
import { startExperiment } from './boards/experiment.ts';
import { startTable } from './table/form.ts';

document.head.prepend(Object.assign(document.createElement('style'), { textContent: STYLE }));
startTable();
await startExperiment();
