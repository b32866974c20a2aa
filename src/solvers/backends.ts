import type { Backend } from './backend.ts';
import { dualBackend } from './dual/backend.ts';
import type { Solver } from './job.ts';
import { gradientDescentBackend } from './primal/gradient-descent.ts';
import { linearBackend } from './primal/linear.ts';

const BACKENDS: Partial<Record<Solver['type'], Backend<unknown>>> = {
  smo: dualBackend,
  'platt-smo': dualBackend,
  linear: linearBackend,
  'gradient-descent': gradientDescentBackend,
};

export function backendOf(solver: Solver): Backend<unknown> {
  return BACKENDS[solver.type] as Backend<unknown>;
}
