import { Arena } from './memory/arena.ts';
import { Heap } from './memory/heap.ts';
import { type ChunkQueue, openQueue } from './threads/chunk-queue.ts';
import { compile, type Program } from './wasm/program.ts';
import { Programs } from './wasm/programs.ts';

/** One thread's hold on the shared memory and on the programs that work in it. */
export class Engine extends Programs {
  readonly heap: Heap;
  readonly queue: ChunkQueue;

  constructor(heap = new Heap()) {
    super(heap.memory);
    this.heap = heap;
    this.queue = openQueue(this);
  }

  /** A program's functions. It is compiled on first use. */
  load<Exports>(program: Program<Exports>): Exports {
    const { name } = program;
    if (!this.instances.has(name)) this.adopt({ name, module: compile(program) });
    return this.instances.get(name) as Exports;
  }

  arena(): Arena {
    return new Arena(this.heap);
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
