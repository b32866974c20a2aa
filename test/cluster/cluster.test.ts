import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { fingerprint, QUEUE, Store } from '../../src/cluster/store.ts';
import {
  crossValidate,
  type Dataset,
  generateSamples,
  logRange,
  trainClassifier,
  trainMultiLabel,
  tune,
} from '../../src/index.ts';
import { readDataset, runWorker, withCluster } from '../../src/node.ts';
import { runCli, scratchFolder, startCli } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { makeRows } from '../support/problems.ts';
import { PASSWORD, startRedis, startWorker, watch } from './servers.ts';

const program = needs('redis-server');
const folder = scratchFolder();
const { x, labels } = makeRows(1, 200, 3, 4);
const small = { x, y: labels };
const trainOn = (url, options?, cluster?) =>
  withCluster(url, (runner) => trainClassifier(small, { ...options, runner }), cluster);
const keysOf = (client, kind) => client.keys(`maxmargin:${kind}:*`);

/** A Redis with one worker, which runs in this process. */
async function startCluster() {
  const redis = await startRedis(program, folder);
  const stop = new AbortController();
  const notes = [];
  const worker = runWorker(redis.url, { signal: stop.signal, onNote: (note) => notes.push(note) });
  const stopWorker = () => {
    stop.abort();
    return worker;
  };
  onTestFinished(stopWorker);
  await vi.waitUntil(() => notes.length > 0, { timeout: 30_000, interval: 5 });
  return redis;
}

describe.skipIf(!program)('a search on a cluster', () => {
  const file = join(folder, 'noisy.csv');
  const grid = { cost: logRange(1, 100), gamma: logRange(0.1, 0.8, 4) };
  const flags = ['--grid', 'cost=1..100', '--grid', 'gamma=0.1..0.8/4', '--metric', 'rocAuc'];
  let data: Dataset;
  let local: Awaited<ReturnType<typeof search>>;
  const search = async (runner?) => {
    const { model, trials } = await tune(trainClassifier, data, { grid, metric: 'rocAuc', runner });
    return { bytes: model.toBytes(), trials };
  };
  beforeAll(async () => {
    await runCli(['generate', 'linear', '--rows', '1200', '--features', '10', '--noise', '1', '-o', file]);
    data = await readDataset(file);
    local = await search();
  });

  it('ends with the local result when a worker is killed in mid-task', async () => {
    const { url, client } = await startRedis(program, folder);
    const victim = await startWorker(url);
    const running = withCluster(url, search);
    await victim.until(/began/);
    await victim.kill();
    const heir = await startWorker(url);
    expect(await running).toEqual(local);
    expect(victim.tasks('ended').length).toBeLessThan(victim.tasks('began').length);
    expect(heir.tasks('began')).toContain(victim.tasks('began').at(-1));
    for (const kind of ['data', 'parcel', 'outcome']) expect(await keysOf(client, kind)).toEqual([]);
  });

  it('leaves no key without an expiry when the last worker dies, and none that stops a later run', async () => {
    const { url, client } = await startRedis(program, folder);
    const victim = await startWorker(url);
    const running = withCluster(url, search, { patience: 0.5 });
    await victim.until(/began/);
    await victim.kill();
    await expect(running).rejects.toThrow(/No worker/);
    const keys = await client.keys('*');
    const jobs = keys.filter((key) => new RegExp(`:${QUEUE.name}:\\w{64}$`).test(key));
    expect(jobs.length).toBeGreaterThan(1);
    for (const key of keys) expect(await client.ttl(key), key).not.toBe(-1);

    // The jobs may expire before the lists that name them.
    await client.del(jobs);
    await startWorker(url);
    expect(await withCluster(url, search)).toEqual(local);
  });

  it('resumes from the finished tasks when the coordinator is killed', async () => {
    const { url } = await startRedis(program, folder);
    const worker = await startWorker(url);
    const command = (output, ...more) => ['tune', file, ...flags, '-o', join(folder, output), ...more];
    const coordinator = watch(startCli(command('remote.model', '--redis', url)));
    await worker.until(/ended[\s\S]*began/);
    await coordinator.kill();
    expect(readdirSync(folder)).not.toContain('remote.model');

    const { status, stderr } = await runCli(command('remote.model', '--redis', url));
    expect([status, stderr]).toEqual([0, expect.stringMatching(/Resumed/)]);
    expect(new Uint8Array(readFileSync(join(folder, 'remote.model')))).toEqual(local.bytes);
    expect(worker.tasks('began')).toEqual([...new Set(worker.tasks('began'))]);
    expect(stderr + worker.printed()).not.toContain(PASSWORD);
  });

  it('ends with the local result when Redis is killed and restarted', async () => {
    const redis = await startRedis(program, folder);
    const worker = await startWorker(redis.url);
    const running = withCluster(redis.url, search);
    await worker.until(/began[\s\S]*began/);
    await redis.kill();
    await worker.until(/Trying again/);
    await redis.start();
    expect(await running).toEqual(local);
  });
});

describe.skipIf(!program)('a cluster', () => {
  it('gives the bits of a local run, for many classes and for folds', async () => {
    const { url } = await startCluster();
    for (const options of [
      { probability: true },
      { kernel: 'linear' },
      { cost: Infinity, kernel: 'laplacian' },
      { landmarks: 20 },
    ]) {
      expect((await trainOn(url, options)).toBytes()).toEqual((await trainClassifier(small, options)).toBytes());
    }
    const lists = { x, y: labels.map((label) => [label, label + 1]) };
    const tag = async (runner?) => (await trainMultiLabel(lists, { threshold: 'f1', runner })).toBytes();
    expect(await withCluster(url, tag)).toEqual(await tag());
    const validate = (runner?) =>
      crossValidate('regress', generateSamples('sine', { rows: 100 }), { scale: 'range', runner });
    expect((await withCluster(url, validate)).predictions).toEqual((await validate()).predictions);
  });

  it('sends large rows in chunks, and only once', async () => {
    const { client } = await startRedis(program, folder);
    const store = new Store(client);
    const values = new Float64Array(1_200_000).map((_, at) => at / 3);
    await store.holdData('rows', { values });
    await store.holdData('rows', 'not sent');
    expect(await client.hget('maxmargin:data:rows', 'chunks')).toBe('3');
    expect(Buffer.from((await store.readData('rows')).values.slice().buffer).equals(Buffer.from(values.buffer))).toBe(
      true,
    );
  });

  it('never resumes from a fit that ran out of time', async () => {
    const { url } = await startCluster();
    const hurriedThenWhole = async (runner) => {
      const hurried = await trainClassifier(small, { runner, timeLimit: 1e-9 });
      return [hurried.training.converged, (await trainClassifier(small, { runner })).training.converged];
    };
    expect(await withCluster(url, hurriedThenWhole)).toEqual([false, true]);
  });

  it("passes on a fit's own error, and refuses code and malformed tasks", async () => {
    const { url } = await startCluster();
    await expect(trainOn(url, { kernel: { type: 'polynomial', degree: 900, gamma: 100 } })).rejects.toMatchObject({
      code: 'overflow',
    });
    await expect(trainOn(url, { kernel: { type: 'custom', compute: () => 1 } })).rejects.toThrow(/no custom kernel/);
    const spoil = (change) =>
      withCluster(url, (runner) => {
        const spoilt = (job, options) => runner({ ...job, ...change(job) }, options);
        return trainClassifier(small, { runner: spoilt });
      });
    const ofTask =
      (fields) =>
      ({ tasks: [task] }) => ({ tasks: [{ ...task, ...fields }] });
    await expect(spoil(ofTask({ rows: Int32Array.of(0, 200) }))).rejects.toThrow(/refused a task, for its row numbers/);
    await expect(spoil(ofTask({ tolerance: 'small' }))).rejects.toThrow(/tasks.0.tolerance/);
    await expect(spoil(ofTask({ kernel: { type: 'precomputed' } }))).rejects.toThrow(/kernel or solver/);
    await expect(spoil(({ y }) => ({ y: y.slice(1) }))).rejects.toThrow(/labels/);
  });

  it('says when there is no worker, or only those of another version', async () => {
    const [empty, old] = [await startRedis(program, folder), await startRedis(program, folder)];
    await old.client.hset('maxmargin:workers', '0.0.1', Date.now() + 60_000);
    await Promise.all([
      expect(trainOn(empty.url)).rejects.toThrow(/No worker is connected/),
      expect(trainOn(old.url)).rejects.toThrow(/workers run maxmargin 0.0.1, but this is/),
    ]);
  });

  it('takes the password from the environment', async () => {
    const url = (await startCluster()).url.replace(`:${PASSWORD}@`, '');
    await expect(trainOn(url)).rejects.toThrow('NOAUTH');
    vi.stubEnv('MAXMARGIN_REDIS_PASSWORD', PASSWORD);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await trainOn(url)).training.converged).toBe(true);
    expect((await trainOn(url.replace('//', '//default@'))).training.converged).toBe(true);
  });

  it('speaks TLS with a server name, however the scheme is spelt', async () => {
    const heard = [];
    const server = createServer((socket) => socket.once('data', (bytes) => heard.push(bytes) && socket.destroy()));
    await once(server.listen(0, 'localhost'), 'listening');
    onTestFinished(() => void server.close());
    await expect(trainOn(`REDISS://:${PASSWORD}@localhost:${server.address().port}`)).rejects.toThrow(/Cannot reach/);
    expect([heard[0].includes(PASSWORD), heard[0].includes('localhost')]).toEqual([false, true]);
  });

  it('says when Redis has no room for the rows', async () => {
    const { client } = await startRedis(program, folder);
    await client.config('SET', 'maxmemory', '30mb', 'maxmemory-policy', 'volatile-lru');
    const rows = { values: new Float64Array(6_000_000) };
    await expect(new Store(client).holdData('rows', rows)).rejects.toThrow(/evicted the rows.*maxmemory/);
  });

  it('says when Redis refuses, goes away or is down, and never with the password', async () => {
    const { url, kill } = await startRedis(program, folder);
    const lost = (runner) => kill().then(() => trainClassifier(small, { runner }));
    const errors = [
      await trainOn(url.replace(PASSWORD, `${PASSWORD}2`)).catch((error) => error),
      await withCluster(url, lost, { patience: 0.2 }).catch((error) => error),
      await trainOn(url).catch((error) => error),
      await runWorker(url).catch((error) => error),
      await trainOn(url.replace('redis:', 'reddish:')).catch((error) => error),
    ];
    const messages = [
      /WRONGPASS/,
      /run this again to resume/,
      /Cannot reach Redis at 127.0.0.1:\d+: ECONNREFUSED/,
      /Cannot reach/,
      /URL must be like/,
    ];
    expect(errors.map(({ message }) => message)).toEqual(messages.map((message) => expect.stringMatching(message)));
    for (const error of errors) expect(`${error.stack}${error.cause}`).not.toContain(PASSWORD);
  });

  it('names the packages to install when they are missing', async () => {
    const { url } = await startRedis(program, folder);
    const copy = join(folder, 'without-peers');
    for (const part of ['dist', 'package.json']) cpSync(part, join(copy, part), { recursive: true });
    mkdirSync(join(copy, 'node_modules'));
    for (const name of readdirSync('node_modules').filter((name) => name !== 'bullmq')) {
      symlinkSync(resolve('node_modules', name), join(copy, 'node_modules', name));
    }
    const { status, stderr } = spawnSync(process.execPath, [
      join(copy, 'dist/bin/maxmargin.js'),
      'worker',
      '--redis',
      url,
    ]);
    expect([status, String(stderr)]).toEqual([1, expect.stringContaining('npm install bullmq ioredis')]);
  });
});

it('lets the event loop turn while large rows are hashed, so that a worker keeps its lock', async () => {
  // Each look at the clock finds a slice of time used up.
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
  const turns = vi.spyOn(globalThis, 'setImmediate');
  onTestFinished(() => [clock, turns].forEach((spy) => void spy.mockRestore()));
  const values = new Float64Array(2 ** 23);
  const before = await fingerprint({ values });
  expect(turns.mock.calls.length).toBeGreaterThanOrEqual(16);
  expect(await fingerprint({ values: values.fill(1, -1) })).not.toBe(before);
});
