import type { Pass } from '../threads/chunk-queue.ts';

export interface CompiledProgram {
  name: string;
  module: WebAssembly.Module;
}

/** One thread's instances of the programs that work in the shared memory. */
export class Programs {
  readonly memory: WebAssembly.Memory;
  /** In the owner's order on every thread, so that a function has one place in `passes` everywhere. */
  readonly compiled: CompiledProgram[] = [];
  readonly passes: Pass[] = [];
  /** The one function that a program can call. Whoever needs it sets it just before. */
  callback: (first: number, second: number) => number = () => 0;
  protected readonly instances = new Map<string, WebAssembly.Exports>();

  constructor(memory: WebAssembly.Memory) {
    this.memory = memory;
  }

  adopt(program: CompiledProgram): void {
    const env = { memory: this.memory, callback: (first: number, second: number) => this.callback(first, second) };
    const { exports } = new WebAssembly.Instance(program.module, { env });
    this.compiled.push(program);
    this.passes.push(...(Object.values(exports) as Pass[]));
    this.instances.set(program.name, exports);
  }
}
