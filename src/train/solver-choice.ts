import { invalidOption } from '../core/options.ts';
import type { Formulation, Solver } from '../solvers/job.ts';
import type { AnyOptions, KernelOption } from './options.ts';

/** The options that one solver alone has. */
export const OWN_OPTIONS = [
  ['learningRate', 'gradient-descent'],
  ['batchSize', 'gradient-descent'],
  ['start', 'gradient-descent'],
  ['maxPasses', 'platt-smo'],
] as const;

/** The solver that was asked for, if it can solve this problem; for 'auto', the fastest that can. */
export function chooseSolver(options: AnyOptions, formulation: Formulation, kernel: KernelOption): Solver {
  const { solver: name = 'auto', loss = 'hinge', landmarks } = options;
  for (const [option, owner] of OWN_OPTIONS) {
    if (options[option] !== undefined && name !== owner) throw invalidOption(`${option} needs the solver ${owner}.`);
  }
  const obstacle = obstacleToPrimal(formulation);
  if (options.penalty === 'l1') return l1Solver(options, kernel, obstacle);
  if (landmarks !== undefined) {
    if (name !== 'auto')
      throw invalidOption('landmarks and solver exclude each other: landmarks have their own solver.');
    if (options.loss) throw invalidOption('landmarks and loss exclude each other: landmarks have their own loss.');
    if (obstacle) throw invalidOption(`landmarks cannot train ${obstacle}. Leave landmarks out.`);
    return { type: 'landmarks', count: landmarks };
  }
  const isLinear = kernel.type === 'linear';
  if (loss !== 'hinge') {
    if (!isLinear) throw invalidOption(`The loss ${loss} needs the linear kernel, not ${kernel.type}.`);
    if (obstacle) throw invalidOption(`The loss ${loss} does not apply to ${obstacle}.`);
    if (name === 'smo' || name === 'platt-smo' || name === 'gradient-descent') {
      throw invalidOption(
        `The solver ${name} minimises the hinge. For ${loss}, use auto, coordinate-descent or newton.`,
      );
    }
  }
  if (name === 'auto') return isLinear && !obstacle ? { type: 'linear', loss } : { type: 'smo' };
  if (name === 'smo') return { type: 'smo' };
  if (name === 'platt-smo') {
    if (formulation.type === 'c-svc') return { type: name, maxPasses: options.maxPasses };
    throw invalidOption(`The solver platt-smo classifies with a cost, and cannot train ${formulation.type}. Use smo.`);
  }
  if (!isLinear) {
    const cure = 'Choose the linear kernel, or a solver that takes any: smo or platt-smo.';
    throw invalidOption(`The solver ${name} cannot use the ${kernel.type} kernel. ${cure}`);
  }
  if (obstacle) throw invalidOption(`The solver ${name} cannot train ${obstacle}. Use smo.`);
  if (name !== 'gradient-descent') return { type: 'linear', loss, method: name };
  const { learningRate, batchSize, start = 'zero' } = options;
  return { type: name, learningRate, batchSize, start };
}

function l1Solver(options: AnyOptions, kernel: KernelOption, obstacle: string | undefined): Solver {
  const { solver = 'auto', loss = 'squared-hinge', landmarks } = options;
  if (kernel.type !== 'linear') {
    const cure = 'Choose the linear kernel, or use select, which takes any.';
    throw invalidOption(`The penalty l1 needs the linear kernel, not ${kernel.type}. ${cure}`);
  }
  if (obstacle) throw invalidOption(`The penalty l1 does not apply to ${obstacle}. Give a finite cost, and no nu.`);
  if (loss === 'hinge') throw invalidOption('The penalty l1 goes with the squared hinge. Leave the loss out.');
  if (solver !== 'auto' || landmarks !== undefined) {
    throw invalidOption(`The penalty l1 has its own solver. Leave ${landmarks ? 'landmarks' : 'the solver'} out.`);
  }
  return { type: 'linear', loss, penalty: 'l1' };
}

/** The primal solvers minimise ½‖w‖² + C Σ loss, and so need a finite C and nothing more. */
export function obstacleToPrimal(formulation: Formulation): string | undefined {
  if (formulation.type !== 'c-svc' && formulation.type !== 'epsilon-svr') return formulation.type;
  return formulation.cost === Infinity ? 'a hard margin' : undefined;
}
