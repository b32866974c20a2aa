import type { Backend } from './backend.ts';
import { dualBackend } from './dual/backend.ts';
import type { Solver } from './job.ts';

const BACKENDS: Partial<Record<Solver['type'], Backend<unknown>>> = {
  smo: dualBackend,
  'platt-smo': dualBackend,
};

export function backendOf(solver: Solver): Backend<unknown> {
  return BACKENDS[solver.type] as Backend<unknown>;
}
