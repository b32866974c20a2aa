// A Redis of the test's own on loopback, and real worker processes.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished, vi } from 'vitest';
import { startCli } from '../support/cli.ts';

export const PASSWORD = 'open-sesame';

/** A process that is killed when the test ends, and all that it has printed. */
export function watch(child: ChildProcessWithoutNullStreams) {
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      printed += text;
    });
  }
  const closed = once(child, 'close');
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal);
    await closed;
  };
  onTestFinished(() => kill());
  const until = (pattern: RegExp) => vi.waitUntil(() => pattern.test(printed), { timeout: 30_000, interval: 2 });
  return { kill, until, printed: () => printed };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** It has a password, and persistence is on. */
export async function startRedis(program: string, folder: string) {
  const port = await freePort();
  const settings = {
    bind: '127.0.0.1',
    port,
    requirepass: PASSWORD,
    dir: mkdtempSync(join(folder, 'redis-')),
    appendonly: 'yes',
    save: '',
  };
  const start = async () => {
    const server = watch(
      spawn(
        program,
        Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]),
      ),
    );
    await server.until(/Ready to accept/);
    return server;
  };
  const server = await start();
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  const client = new Redis(url).on('error', () => {});
  onTestFinished(() => client.disconnect());
  return { url, client, kill: server.kill, start };
}

export async function startWorker(url: string) {
  const worker = watch(startCli(['worker', '--redis', url, '--threads', '1']));
  await worker.until(/Waiting for tasks/);
  const tasks = (event: 'began' | 'ended') =>
    Array.from(worker.printed().matchAll(new RegExp(`Task (\\w+) ${event}`, 'g')), ([, id]) => id);
  return { ...worker, tasks };
}
