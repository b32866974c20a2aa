import { createHash, type Hash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import type { Redis } from 'ioredis';
import manifest from '../../package.json' with { type: 'json' };
import type { PlainError } from '../core/errors.ts';
import { runSteps, type Steps } from '../core/steps.ts';
import type { FitResult, Task } from '../solvers/job.ts';
import { clusterError } from './redis.ts';

export const VERSION: string = manifest.version;
/** Each version has a queue of its own, since two versions need not give the same bits. */
export const QUEUE = { name: `tasks-${VERSION}`, prefix: 'maxmargin' };

/** What a worker takes at one time. */
export interface Parcel {
  /** The fingerprint of the rows. */
  data: string;
  tasks: Task[];
  /** By Redis's clock, which is the only one that all machines share. */
  deadline?: number;
}

/** What a worker leaves. */
export type Outcome = { results: FitResult[][] } | { error: PlainError };

const CHUNK_BYTES = 4 << 20;
/** A restart of Redis may spoil one. */
const UPLOAD_ATTEMPTS = 3;
/** Rows, parcels and the queue last only while they are renewed, so that a killed process leaves nothing behind. */
const LEASE_SECONDS = 60;
/** Outcomes wait this long for a killed coordinator to come back. */
const OUTCOME_SECONDS = 24 * 3600;
const PRESENCE_MS = 3000;
const WORKERS = 'maxmargin:workers';
/** The keys that BullMQ makes for our queue, and would keep for ever. Its locks expire by themselves. */
const QUEUE_KEYS = ['meta', 'id', 'wait', 'marker', 'active', 'stalled', 'events'];

function keyOf(kind: 'data' | 'parcel' | 'outcome', id: string): string {
  return `maxmargin:${kind}:${id}`;
}

function* digest(hash: Hash, value: unknown): Steps<void> {
  if (ArrayBuffer.isView(value)) {
    hash.update(`${value.constructor.name}${value.byteLength}`);
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield void hash.update(bytes.subarray(at, at + CHUNK_BYTES));
  } else if (typeof value !== 'object' || value === null) {
    yield void hash.update(JSON.stringify([typeof value, String(value)]));
  } else {
    for (const [key, part] of Object.entries(value)) {
      if (part === undefined) continue;
      yield* digest(hash.update(`(${key}`), part);
      hash.update(')');
    }
  }
}

/**
 * The same for equal plain data on any machine, which serialised bytes need not be. It is taken in slices, between which
 * a worker renews its lock.
 */
export async function fingerprint(value: unknown): Promise<string> {
  const hash = createHash('sha256');
  await runSteps(digest(hash, value));
  return hash.digest('hex');
}

/** What coordinators and workers keep in Redis, beside the queue. Values are structured clones: data, never code. */
export class Store {
  private readonly redis: Redis;

  constructor(redis: Redis) {
    this.redis = redis;
  }

  async now(): Promise<number> {
    const [seconds, microseconds] = await this.redis.time();
    return Number(seconds) * 1000 + Number(microseconds) / 1000;
  }

  /** Says that a worker of this version is alive. */
  async announce(): Promise<void> {
    await this.redis.hset(WORKERS, VERSION, await this.now());
    await this.redis.expire(WORKERS, LEASE_SECONDS);
  }

  /** Renews the queue, and its jobs for these parcels. */
  async holdQueue(ids: string[] = []): Promise<void> {
    const keys = [...QUEUE_KEYS, ...ids].map((name) => `${QUEUE.prefix}:${QUEUE.name}:${name}`);
    await Promise.all(keys.map((key) => this.redis.expire(key, LEASE_SECONDS)));
  }

  async liveVersions(): Promise<string[]> {
    const [now, seen] = await Promise.all([this.now(), this.redis.hgetall(WORKERS)]);
    return Object.keys(seen).filter((version) => now - Number(seen[version]) < PRESENCE_MS);
  }

  /** Renews the rows, and sends them if Redis lacks them. */
  async holdData(id: string, data: unknown): Promise<void> {
    const key = keyOf('data', id);
    const [renewed, whole] = await Promise.all([
      this.redis.expire(key, LEASE_SECONDS),
      this.redis.hexists(key, 'chunks'),
    ]);
    if (renewed && whole) return;
    const bytes = serialize(data);
    const chunks = Math.ceil(bytes.length / CHUNK_BYTES);
    for (let attempt = 0; attempt < UPLOAD_ATTEMPTS; attempt++) {
      for (let chunk = 0; chunk < chunks; chunk++) {
        const part = bytes.subarray(chunk * CHUNK_BYTES, (chunk + 1) * CHUNK_BYTES);
        await Promise.all([this.redis.hset(key, chunk, part), this.redis.expire(key, LEASE_SECONDS)]);
      }
      // A full Redis may have evicted the first chunks by now.
      if ((await this.redis.hlen(key)) < chunks) continue;
      await Promise.all([this.redis.hset(key, 'chunks', chunks), this.redis.expire(key, LEASE_SECONDS)]);
      return;
    }
    const size = `${Math.ceil(bytes.length / 2 ** 20)} MiB`;
    throw clusterError(`Redis evicted the rows while they were being sent. Raise its maxmemory to hold ${size} more.`);
  }

  async readData(id: string): Promise<unknown> {
    const key = keyOf('data', id);
    const chunks = Number(await this.redis.hget(key, 'chunks'));
    const parts: Buffer[] = [];
    while (parts.length < chunks) {
      const part = await this.redis.hgetBuffer(key, String(parts.length));
      if (!part) return undefined;
      parts.push(part);
    }
    return chunks > 0 ? deserialize(Buffer.concat(parts)) : undefined;
  }

  /** Renews the parcel, and sends it if Redis lacks it. */
  async holdParcel(id: string, parcel: Parcel, isNew: boolean): Promise<void> {
    const key = keyOf('parcel', id);
    if (isNew || !(await this.redis.expire(key, LEASE_SECONDS)))
      await this.redis.setex(key, LEASE_SECONDS, serialize(parcel));
  }

  async readParcel(id: string): Promise<unknown> {
    const bytes = await this.redis.getBuffer(keyOf('parcel', id));
    return bytes ? deserialize(bytes) : undefined;
  }

  /** Whether a coordinator still waits for this parcel's outcome. */
  async isWanted(id: string): Promise<boolean> {
    const [parcel, outcome] = await Promise.all([
      this.redis.exists(keyOf('parcel', id)),
      this.redis.exists(keyOf('outcome', id)),
    ]);
    return parcel > outcome;
  }

  async writeOutcome(id: string, outcome: Outcome): Promise<void> {
    await this.redis.setex(keyOf('outcome', id), OUTCOME_SECONDS, serialize(outcome));
  }

  async readOutcomes(ids: string[]): Promise<(Outcome | undefined)[]> {
    const found = await this.redis.mgetBuffer(ids.map((id) => keyOf('outcome', id)));
    return found.map((bytes) => (bytes ? deserialize(bytes) : undefined));
  }

  async remove(kind: Parameters<typeof keyOf>[0], ids: Iterable<string>): Promise<void> {
    const keys = Array.from(ids, (id) => keyOf(kind, id));
    if (keys.length > 0) await this.redis.unlink(keys);
  }
}
