import { checkAgainst, functionOption } from '../core/options.ts';
import type { KernelFunction } from '../kernels/kernel.ts';
import { Classifier } from './classifier.ts';
import { readModel } from './file.ts';
import { dataOf } from './given.ts';
import { readLibsvmModel } from './libsvm/read.ts';
import { isLibsvmModel } from './libsvm/text.ts';
import type { Label, ModelData } from './model-data.ts';
import { MultiLabelModel } from './multi-label.ts';
import { OneClassModel } from './one-class.ts';
import { Regressor } from './regressor.ts';

/** A model of any kind. Testing `task` and `calibrated` narrows it. */
export type Model =
  | Classifier<Label, true>
  | Classifier<Label, false>
  | MultiLabelModel<Label, true>
  | MultiLabelModel<Label, false>
  | Regressor<true>
  | Regressor<false>
  | OneClassModel<true>
  | OneClassModel<false>;

export interface LoadOptions {
  /** The function of a model that was trained with a custom kernel. A file never holds code. */
  kernel?: KernelFunction;
}

/**
 * The model that `model.data` describes, as when it has come from another thread.
 * @example modelFromData(structuredClone(model.data));
 */
export function modelFromData(given: ModelData): Model {
  const data = dataOf({ data: given });
  if (data.task === 'classify') return new Classifier(data) as Model;
  if (data.task === 'multi-label') return new MultiLabelModel(data) as Model;
  return (data.task === 'regress' ? new Regressor(data) : new OneClassModel(data)) as Model;
}

/**
 * Opens a saved model, ours or LIBSVM's, after checking all of it.
 * @example const model = await loadModel(await (await fetch('iris.model')).arrayBuffer());
 */
export async function loadModel(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): Promise<Model> {
  checkAgainst({ kernel: functionOption() }, options, 'loadModel');
  const file = bytes instanceof ArrayBuffer ? new Uint8Array(bytes) : bytes;
  return modelFromData(isLibsvmModel(file) ? readLibsvmModel(file) : readModel(file, options.kernel));
}
