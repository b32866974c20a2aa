// The library's own ways to make a model, which can also predict on the GPU. Those of maxmargin/predict cannot, so that a
// bundle of it has none of that code.
import { awaited } from '../core/steps.ts';
import type { Matrix } from '../data/features.ts';
import { suitsGpu } from '../kernels/devices.ts';
import { type GpuRoute, gpuRoute } from './decider.ts';
import * as plain from './load.ts';
import type { ModelData } from './model-data.ts';

const evaluate: GpuRoute = function* (kernel, support, expansion, x, threads, biases) {
  if (!suitsGpu(kernel, support.vectors)) return yield* expansion.evaluate(x, threads, biases);
  const { evaluateOnGpu } = yield* awaited(import('../kernels/gpu/predict.ts'));
  return yield* evaluateOnGpu(kernel, support, expansion, x as Matrix, threads, biases);
};

/**
 * The model that `model.data` describes, as when it has come from another thread.
 * @example modelFromData(structuredClone(model.data));
 */
export function modelFromData(data: ModelData): plain.Model {
  gpuRoute.evaluate = evaluate;
  return plain.modelFromData(data);
}

/**
 * Opens a saved model, ours or LIBSVM's, after checking all of it.
 * @example const model = await loadModel(await (await fetch('iris.model')).arrayBuffer());
 */
export function loadModel(bytes: Uint8Array | ArrayBuffer, options?: plain.LoadOptions): Promise<plain.Model> {
  gpuRoute.evaluate = evaluate;
  return plain.loadModel(bytes, options);
}
