import type * as Library from 'maxmargin';
import { optionsOf, taskOf } from '../src/cli/libsvm/train-flags.ts';
import { flagsOf, type Workload } from './workloads.ts';

/** One workload's fit or search, by the built package or by the sources. */
export async function fitModel(
  { train, trainClassifier, tune }: typeof Library,
  workload: Workload,
  data: Library.Dataset,
  running: { threads?: number; runner?: Library.Runner },
): Promise<Library.Model> {
  if (workload.suite === 'tune')
    return (await tune(trainClassifier, data, { grid: 'libsvm', ...running })).model as Library.Model;
  const flags = flagsOf(workload);
  const linear = workload.suite === 'linear' && ({ kernel: 'linear', loss: 'squared-hinge' } as const);
  return train(taskOf(flags), data, {
    ...optionsOf(flags, (data.x as Library.SparseMatrix).columns),
    ...linear,
    ...running,
  });
}
