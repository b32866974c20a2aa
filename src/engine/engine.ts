import { Arena } from './arena.ts';
import { Board, type Pass } from './board.ts';
import { Heap } from './heap.ts';
import { compile, type Program } from './program.ts';

export interface CompiledProgram {
  name: string;
  module: WebAssembly.Module;
}

/** One thread's hold on the shared memory and on the programs that work in it. */
export class Engine {
  readonly heap: Heap;
  readonly board: Board;
  /** In the owner's order on every thread, so that a function has one number everywhere. */
  readonly programs: CompiledProgram[] = [];
  /** The one function that a program can call. Whoever needs it sets it just before. */
  callback: (first: number, second: number) => number = () => 0;
  private readonly passes: Pass[] = [];
  private readonly instances = new Map<string, WebAssembly.Exports>();

  constructor(memory?: WebAssembly.Memory) {
    this.heap = new Heap(memory);
    this.board = new Board(this.heap.words, this.passes);
  }

  arena(): Arena {
    return new Arena(this.heap);
  }

  /** A program's functions. It is compiled on first use. */
  load<Exports>(program: Program<Exports>): Exports {
    const { name } = program;
    if (!this.instances.has(name)) this.instances.set(name, this.adopt({ name, module: compile(program) }));
    return this.instances.get(name) as Exports;
  }

  /** Takes over a program that the owner compiled. */
  share(program: CompiledProgram): void {
    this.instances.set(program.name, this.adopt(program));
  }

  numberOf(pass: Pass): number {
    return this.passes.indexOf(pass);
  }

  private adopt(program: CompiledProgram): WebAssembly.Exports {
    const env = { memory: this.heap.memory, callback: (first: number, second: number) => this.callback(first, second) };
    const { exports } = new WebAssembly.Instance(program.module, { env });
    this.programs.push(program);
    this.passes.push(...(Object.values(exports) as Pass[]));
    return exports;
  }
}

let current: Engine | undefined;

/** This thread's engine. There is one, since a page can hold only so many memories. */
export function currentEngine(): Engine {
  current ??= new Engine();
  return current;
}

/** Makes the next job start afresh. The memory goes back to the system once nothing uses it. */
export function retireEngine(engine: Engine): void {
  if (current === engine) current = undefined;
}
