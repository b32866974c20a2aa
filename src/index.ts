export { type CheckKernelOptions, checkKernel } from './analysis/check-kernel.ts';
export { type CompareOptions, compareSolvers } from './analysis/compare.ts';
export { type CrossValidateOptions, crossValidate } from './analysis/cross-validate.ts';
export { type EvaluateOptions, Evaluator, type EvaluatorOptions, evaluate } from './analysis/evaluate.ts';
export { type ExplainOptions, explain } from './analysis/explain.ts';
export type {
  ClassifierEvaluation,
  Evaluation,
  Metric,
  MultiLabelEvaluation,
  OneClassEvaluation,
  RegressorEvaluation,
} from './analysis/metrics/types.ts';
export type {
  Comparison,
  Contributions,
  CrossValidation,
  Importances,
  KernelCheck,
  Search,
  SolverRun,
  Trial,
  Tuned,
} from './analysis/results.ts';
export { type Grid, logRange } from './analysis/search/grid.ts';
export { selectedFeatures } from './analysis/selected-features.ts';
export { type Split, type SplitOptions, split } from './analysis/split.ts';
export { type TuneOptions, tune } from './analysis/tune.ts';
export type { DataInput, Dataset, LabelOf, MultiLabelInput, UnlabelledInput } from './data/dataset.ts';
export { generateSamples, type SampleOptions, type SampleShape, type Samples } from './data/samples.ts';
export type { ColumnType, Table } from './data/table.ts';
export { type Exported, type ExportFormat, exportModel } from './formats/export/index.ts';
export type { ReadOptions } from './formats/options.ts';
export { parseDataset } from './formats/read.ts';
export type { DeviceName } from './kernels/devices.ts';
export { loadModel, modelFromData } from './model/all-routes.ts';
export type { ThresholdRule } from './model/model-data.ts';
export * from './predict.ts';
export type { ColumnSummary } from './preprocess/types.ts';
export type { Runner } from './solvers/job.ts';
export type {
  ClassifierOptions,
  KernelName,
  KernelOption,
  MultiLabelOptions,
  OneClassOptions,
  RegressorOptions,
  SolverName,
} from './train/options.ts';
export { train, trainClassifier, trainMultiLabel, trainOneClass, trainRegressor } from './train/train.ts';
export { type UpdateOptions, update } from './train/update.ts';
