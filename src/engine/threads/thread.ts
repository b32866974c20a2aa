/** The one place that knows how Node and browsers differ on threads. */

/** The other end of a channel between two threads. */
export interface Port {
  post(message: unknown): void;
  listen(onMessage: (message: never) => void): void;
}

export interface Thread extends Port {
  /** Whether the thread keeps the process alive. */
  hold(held: boolean): void;
  stop(): void;
}

const nodeThreads = globalThis.process?.getBuiltinModule?.('node:worker_threads');

export function coreCount(): number {
  if (!nodeThreads) return navigator.hardwareConcurrency;
  return Math.min(process.getBuiltinModule('node:os').availableParallelism(), cpuQuota() || Infinity);
}

/** A container's share of the processors, which Node 20 does not count. NaN where there is none. */
function cpuQuota(): number {
  try {
    const [quota, period] = process
      .getBuiltinModule('node:fs')
      .readFileSync('/sys/fs/cgroup/cpu.max', 'utf8')
      .split(' ');
    return Math.ceil(+quota / +period);
  } catch {
    return NaN;
  }
}

/** False in a page without cross-origin isolation, where a memory cannot be posted to a worker. */
export function canShareMemory(): boolean {
  return typeof SharedArrayBuffer === 'function';
}

export function startThread(script: string, onDeath: (reason: string) => void): Thread {
  if (nodeThreads) {
    // Node's own flags, such as --input-type, would break the script.
    const worker = new nodeThreads.Worker(script, { eval: true, execArgv: [] });
    worker.on('error', (error) => onDeath(error.message)).on('exit', () => onDeath('it exited'));
    return {
      post: (message) => worker.postMessage(message),
      listen: (onMessage) => worker.on('message', (message) => onMessage(message as never)),
      hold: (held) => (held ? worker.ref() : worker.unref()),
      stop: () => void worker.terminate(),
    };
  }
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: 'text/javascript' })));
  worker.onerror = (event) => onDeath(event.message ?? "it could not start; allow 'worker-src blob:'");
  return { ...webPort(worker), hold: () => {}, stop: () => worker.terminate() };
}

/** In a worker, the thread that started it. */
export function parentPort(): Port {
  const port = nodeThreads?.parentPort;
  if (!port) return webPort(self as unknown as Worker);
  return {
    post: (message) => port.postMessage(message),
    listen: (onMessage) => port.on('message', (message) => onMessage(message as never)),
  };
}

function webPort(target: Worker): Port {
  return {
    post: (message) => target.postMessage(message),
    listen: (onMessage) => target.addEventListener('message', (event) => onMessage(event.data as never)),
  };
}
