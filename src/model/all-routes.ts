// The library's own ways to make a model. Its batches can then also go to the GPU, or skip distant support vectors. Those
// of maxmargin/predict cannot, which keeps a bundle of it small.
import { awaited } from '../core/steps.ts';
import type { Matrix } from '../data/features.ts';
import { suitsGpu } from '../kernels/devices.ts';
import { gainsByNearby, signsFromNearby } from '../kernels/predict/nearby.ts';
import { type BatchRoute, batchRoute } from './decider.ts';
import * as plain from './load.ts';
import type { ModelData } from './model-data.ts';

const evaluate: BatchRoute = function* (expansion, x, { threads, device }, biases) {
  if (device === 'gpu' && suitsGpu(expansion.kernel, expansion.support.vectors)) {
    const { evaluateOnGpu } = yield* awaited(import('../kernels/gpu/predict.ts'));
    return yield* evaluateOnGpu(expansion, x as Matrix, threads, biases);
  }
  if (biases && gainsByNearby(expansion, x)) return yield* signsFromNearby(expansion, x as Matrix, threads, biases);
  return yield* expansion.evaluate(x, threads, biases);
};

/**
 * The model that `model.data` describes, as when it has come from another thread.
 * @example modelFromData(structuredClone(model.data));
 */
export function modelFromData(data: ModelData): plain.Model {
  batchRoute.evaluate = evaluate;
  return plain.modelFromData(data);
}

/**
 * Opens a saved model, ours or LIBSVM's, after checking all of it.
 * @example const model = await loadModel(await (await fetch('iris.model')).arrayBuffer());
 */
export function loadModel(bytes: Uint8Array | ArrayBuffer, options?: plain.LoadOptions): Promise<plain.Model> {
  batchRoute.evaluate = evaluate;
  return plain.loadModel(bytes, options);
}
