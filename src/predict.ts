// All that it takes to open a model and use it, and no solver.

export { type ErrorCode, MaxMarginError } from './core/errors.ts';
export type { Progress } from './core/steps.ts';
export type { FeatureInput } from './data/dataset.ts';
export type { DenseMatrix, Features, SparseMatrix } from './data/features.ts';
// First in a bundle. In the middle, it would put the two halves of the code beyond the reach of gzip's window.
export {} from './generated/kernels.ts';
export type { Kernel, KernelFunction } from './kernels/kernel.ts';
export { Classifier } from './model/classifier.ts';
export { type LoadOptions, loadModel, type Model, modelFromData } from './model/load.ts';
export type { PredictOptions, RowInput } from './model/model.ts';
export type { Label, ModelData, ModelTask, Training } from './model/model-data.ts';
export { MultiLabelModel } from './model/multi-label.ts';
export { OneClassModel } from './model/one-class.ts';
export { type Interval, Regressor } from './model/regressor.ts';
