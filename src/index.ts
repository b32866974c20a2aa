export type { DataInput, Dataset, LabelOf, UnlabelledInput } from './data/dataset.ts';
export { generateSamples } from './data/samples.ts';
export * from './predict.ts';
export type {
  ClassifierOptions,
  KernelName,
  KernelOption,
  OneClassOptions,
  RegressorOptions,
  SolverName,
} from './train/options.ts';
export { train, trainClassifier, trainOneClass, trainRegressor } from './train/train.ts';
