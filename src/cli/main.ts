import type { Run } from './process.ts';

interface Entry {
  summary: string;
  /** Only the command that runs is loaded. */
  load: () => Promise<{ run: Run }>;
}

export const COMMANDS: Record<string, Entry> = {
  train: { summary: 'train a model, save it, and score it', load: () => import('./commands/train.ts') },
  predict: { summary: 'predict each row of a file', load: () => import('./commands/predict.ts') },
  evaluate: { summary: 'score a model on labelled rows', load: () => import('./commands/evaluate.ts') },
  cv: { summary: 'cross-validate', load: () => import('./commands/cv.ts') },
  tune: { summary: 'search for the best parameters, and save that model', load: () => import('./commands/tune.ts') },
  update: { summary: 'teach a model new rows', load: () => import('./commands/update.ts') },
  compare: { summary: 'show the solvers side by side', load: () => import('./commands/compare.ts') },
  inspect: { summary: 'say what a model is', load: () => import('./commands/inspect.ts') },
  explain: { summary: 'say why a model predicts what it does', load: () => import('./commands/explain.ts') },
  'check-kernel': {
    summary: "test Mercer's conditions for a kernel",
    load: () => import('./commands/check-kernel.ts'),
  },
  export: { summary: 'write a model for LIBSVM or ONNX', load: () => import('./commands/export.ts') },
  generate: { summary: 'write sample data', load: () => import('./commands/generate.ts') },
  playground: { summary: 'try the solvers and kernels in a browser', load: () => import('./commands/playground.ts') },
  worker: { summary: "run a cluster's fits on this machine", load: () => import('./commands/worker.ts') },
  'svm-train': { summary: "LIBSVM's svm-train", load: () => import('./libsvm/svm-train.ts') },
  'svm-predict': { summary: "LIBSVM's svm-predict", load: () => import('./libsvm/svm-predict.ts') },
  'svm-scale': { summary: "LIBSVM's svm-scale", load: () => import('./libsvm/svm-scale.ts') },
};

export const run: Run = async (args, signal) => {
  const [name, ...rest] = args[0] === 'help' && args[1] ? [args[1], '--help'] : args;
  if (Object.hasOwn(COMMANDS, name)) return (await COMMANDS[name].load()).run(rest, signal);
  const { showOverview } = await import('./overview.ts');
  showOverview(name === undefined ? [] : [name], COMMANDS);
};
