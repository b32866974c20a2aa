import { MaxMarginError } from '../../core/errors.ts';
import { script as helperScript } from '../../generated/helper-script.ts';
import { type Engine, retireEngine } from '../engine.ts';
import { announceMail } from './chunk-queue.ts';
import type { Message } from './message.ts';
import { startThread, type Thread } from './thread.ts';

export interface Helper {
  thread: Thread;
  mailbox: number;
  programsSent: number;
  /** Told when any helper dies. */
  onFailure?: (error: MaxMarginError) => void;
}

let script = helperScript;

/** Training replaces the helpers' script by one that can also solve, which prediction alone never loads. */
export function useWorkerScript(source: string): void {
  script = source;
}

const all = new WeakMap<Engine, Workers>();

export function workersOf(engine: Engine): Workers {
  const workers = all.get(engine) ?? new Workers(engine);
  all.set(engine, workers);
  return workers;
}

/** The worker threads of an engine, numbered from 1. They stay between jobs, and never keep the process alive idle. */
export class Workers {
  /** Set once a helper has died, and with it perhaps some work or a lock. */
  failure: MaxMarginError | undefined;
  helpers: Helper[] = [];
  private readonly engine: Engine;
  private script = script;
  private started = 0;

  constructor(engine: Engine) {
    this.engine = engine;
  }

  get size(): number {
    return this.helpers.length;
  }

  /** Starts helpers until there are `count`, without waiting for them, and sends them any new program. */
  prepare(count: number): void {
    if (this.failure) throw this.failure;
    if (this.script !== script) this.stop();
    while (this.helpers.length < count) this.helpers.push(this.start());
    for (let index = 0; index < this.helpers.length; index++) {
      if (this.helpers[index].programsSent < this.engine.compiled.length) this.send(index + 1);
    }
  }

  stop(): void {
    const stopped = this.helpers;
    this.helpers = [];
    this.script = script;
    for (const { thread, mailbox } of stopped) {
      // Mail that never comes keeps it from claiming a chunk while it is being stopped.
      announceMail(this.engine.queue, mailbox);
      thread.stop();
    }
  }

  /** Sends a helper the programs that it lacks, and perhaps a request. */
  send(number: number, request?: unknown): void {
    const helper = this.helpers[number - 1];
    const { heap, queue, compiled: programs } = this.engine;
    const message: Message = {
      thread: number,
      mailbox: helper.mailbox,
      programs: programs.slice(helper.programsSent),
      request,
      // Last, since Bun mixes up the repeated objects that follow a memory in a message.
      memory: heap.memory,
    };
    helper.programsSent = programs.length;
    announceMail(queue, helper.mailbox);
    helper.thread.post(message);
  }

  private start(): Helper {
    const thread = startThread(script, (reason) => {
      if (this.helpers.includes(helper)) this.fail(reason);
    });
    const helper: Helper = { thread, mailbox: ++this.started, programsSent: 0 };
    thread.hold(false);
    return helper;
  }

  private fail(reason: string): void {
    const error = new MaxMarginError(
      'worker',
      `A worker thread died: ${reason}. Run the job again, or use one thread.`,
    );
    for (const helper of this.helpers) helper.onFailure?.(error);
    this.failure = error;
    this.stop();
    retireEngine(this.engine);
  }
}
