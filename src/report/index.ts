// maxmargin/report. It is an entry of its own, so that only those who want charts load them.
export { comparisonReport } from './comparison-report.ts';
export { type Findings, modelReport } from './model-report.ts';
