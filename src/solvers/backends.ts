import { cpu } from '../kernels/cpu/device.ts';
import type { Backend } from './backend.ts';
import { dualBackend } from './dual/backend.ts';
import type { Solver } from './job.ts';
import { landmarkBackend } from './landmarks/backend.ts';
import { platt } from './platt/platt.ts';
import { gradientDescentBackend } from './primal/gradient-descent.ts';
import { linearBackend } from './primal/linear.ts';

const BACKENDS: Record<Solver['type'], Backend<unknown>> = {
  smo: dualBackend(cpu),
  'platt-smo': dualBackend(cpu, platt),
  linear: linearBackend,
  'gradient-descent': gradientDescentBackend,
  landmarks: landmarkBackend,
};

export function backendOf(solver: Solver): Backend<unknown> {
  return BACKENDS[solver.type];
}
