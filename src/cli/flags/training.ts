import { type Command, Option } from 'commander';
import { KERNEL_PARAMETERS } from '../../train/kernel-option.ts';
import { SOLVER_NAMES } from '../../train/options.ts';
import { taskFlag } from './data.ts';
import { number, numberOrWord, pairs } from './values.ts';

/** All that `train`, `cv` and `tune` have in common, but the data. */
export function trainingFlags(command: Command): void {
  for (const add of [kernelFlags, problemFlags, solverFlags, resourceFlags]) add(command);
  command.option('--redis <url>', 'send the fits to the workers of a cluster: see "maxmargin help worker"');
}

export function kernelFlags(command: Command): void {
  const names = Object.keys(KERNEL_PARAMETERS).filter((name) => name !== 'custom');
  command
    .optionsGroup('Kernel:')
    .option('-k, --kernel <name>', names.join(', '))
    .option(
      '-g, --gamma <number>',
      'or scale, 1 / (features × variance), the default; or auto, 1 / features',
      numberOrWord,
    )
    .option('--sigma <number>', 'the width of rbf, in place of gamma = 1 / (2 sigma²)', number)
    .option('-d, --degree <number>', 'of polynomial (default: 3)', number)
    .option('-r, --coef0 <number>', 'the constant in polynomial and sigmoid (default: 0)', number)
    .option('--smoothness <number>', 'of matern: 0.5, 1.5 (the default) or 2.5', number)
    .option('--length <number>', 'characters that spectrum and subsequence match (default: 3)', number)
    .option('--decay <number>', "subsequence's weight for each character spanned (default: 0.5)", number)
    .addOption(kernelFileFlag().conflicts('kernel'));
}

export function kernelFileFlag(): Option {
  return new Option('--kernel-file <file.mjs>', 'your own kernel: a module whose default export is (x, z) => number');
}

function problemFlags(command: Command): void {
  taskFlag(command.optionsGroup('Problem:'));
  command
    .addOption(costFlag())
    .option('-n, --nu <number>', 'selects nu-SVC or nu-SVR; for one class, the share of outliers (0.5)', number)
    .option('-p, --epsilon <number>', 'in regression, errors below this are free (default: 0.1)', number)
    .option('--svdd', 'for one class, find the smallest enclosing ball')
    .option('--loss <name>', 'with the linear kernel: hinge (the default) or squared-hinge')
    .option('--penalty <name>', 'with the linear kernel: l2 (the default), or l1 to leave many weights at 0')
    .option('--select <count>', 'keep this many features, chosen by recursive elimination', number)
    .option(
      '--reweight <rounds>',
      "learn the columns' weights and transforms, in this many rounds (default: 0)",
      number,
    )
    .option('--target-transform <name>', "none (the default), or log to fit the target's logarithm")
    .option('--probability', 'learn probabilities, prediction intervals or one-class scores')
    .option('--no-group-duplicates', 'let identical rows fall on both sides of a split or a fold');
  command.addOption(positiveFlag('1, true or yes; else the later of two, or the earlier if rare'));
  const rules = 'recall=0.9, precision=0.8, f1, or a probability';
  command.option(
    '--threshold <rule>',
    `where a row starts to count as positive, chosen on held-out folds: ${rules}`,
    (text) => (text.includes('=') ? pairs(rules, number)(text) : numberOrWord(text)),
  );
  classFlags(command);
}

export function positiveFlag(usual: string): Option {
  return new Option(
    '--positive <label>',
    `the class that precision, recall, F1 and the curves are about (default: ${usual})`,
  );
}

export function costFlag(): Option {
  return new Option('-c, --cost <number>', 'C, the price of an error; inf for a hard margin (default: 1)').argParser(
    number,
  );
}

export function classFlags(command: Command): void {
  const byLabel = pairs('balanced, or spam=5,ham=1', number);
  const classWeights = (text: string, earlier: unknown) =>
    text === 'balanced' ? text : byLabel(text, typeof earlier === 'object' ? { ...earlier } : {});
  command
    .option('--multiclass <scheme>', 'ovo, one against one, or ovr, the default for the linear kernel')
    .option('--class-weights <weights>', 'the cost of errors on each class: balanced, or spam=5,ham=1', classWeights);
}

function solverFlags(command: Command): void {
  command
    .optionsGroup('Solver:')
    .option('--solver <name>', `${SOLVER_NAMES.join(', ')} (default: auto)`)
    .option('--landmarks <count>', 'approximate, with this many support vectors: for very many rows', number)
    .option('--learning-rate <number>', "gradient descent's fixed rate (default: chosen to converge)", number);
  stepFlags(command);
  command
    .option('--warm-start <model>', 'start from this model, after a change of cost or with rows added')
    .option('--history', 'record the loss as training goes');
}

/** The settings that `compare` passes to each of its solvers. */
export function stepFlags(command: Command): void {
  command
    .option('--batch-size <rows>', 'rows in a step of gradient descent (default: all)', number)
    .option('--start <weights>', "gradient descent's start: zero (the default) or random")
    .option('-e, --tolerance <number>', 'the largest KKT violation to accept (default: 0.001)', number)
    .option('--max-iterations <count>', 'stop after this many (default for gradient descent: 1000)', number)
    .option('--max-passes <count>', "stop Platt's SMO after this many", number);
}

export function resourceFlags(command: Command): void {
  command
    .optionsGroup('Resources:')
    .addOption(threadsFlag())
    .addOption(deviceFlag())
    .addOption(memoryFlag())
    .option('--time-limit <seconds>', 'stop then, with the best so far', number)
    .addOption(seedFlag());
}

export function threadsFlag(): Option {
  return new Option('--threads <count>', 'the most to use (default: all cores)').argParser(number);
}

export function deviceFlag(): Option {
  return new Option(
    '--device <name>',
    'where kernel values are computed: cpu, gpu, or auto (the default), which is cpu',
  );
}

export function memoryFlag(): Option {
  return new Option('--memory <MiB>', 'to spend beyond the data (default: 1024)').argParser(number);
}

export function seedFlag(): Option {
  return new Option('--seed <number>', 'for everything that is drawn at random (default: 0)').argParser(number);
}
