import { isIP } from 'node:net';
import type { Redis } from 'ioredis';
import { MaxMarginError } from '../core/errors.ts';
import { invalidOption } from '../core/options.ts';

export interface Connection {
  redis: Redis;
  bullmq: Pick<typeof import('bullmq'), 'Queue' | 'Worker'>;
  /** The host and port alone, for messages: a URL may hold a password. */
  address: string;
}

const CONNECT_MS = 3000;
const RECONNECT_MS = 250;

export function clusterError(message: string): MaxMarginError {
  return new MaxMarginError('cluster', message);
}

/** Only the message of a Redis error may be shown: the error itself holds the command, and so perhaps a password. */
export function reasonOf(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return (code ?? message).replace(/\.$/, '');
}

function parseUrl(url: string): URL {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  // An unescaped / # or ? in a password would make its first part pass for the port.
  const isPlain = parsed?.hostname && !`${parsed.pathname}${parsed.search}${parsed.hash}`.includes('@');
  if (isPlain && /^rediss?:$/.test(parsed.protocol) && /^\/?\d*$/.test(parsed.pathname)) return parsed;
  throw invalidOption(
    'The Redis URL must be like redis://host:6379 or rediss://user:password@host:6379/0, with the password percent-encoded.',
  );
}

async function loadPeers(): Promise<[Connection['bullmq'], { Redis: typeof Redis }]> {
  try {
    // Awaited one by one within the try, which is how a bundler knows that they are optional.
    return [await import('bullmq'), await import('ioredis')];
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.endsWith('MODULE_NOT_FOUND')) throw error;
    throw clusterError('A cluster needs two more packages. Install them beside maxmargin: npm install bullmq ioredis');
  }
}

/**
 * Fails at once when Redis is not there. A connection that is lost later is made again, and commands wait for it:
 * for `commandTimeout` milliseconds, or else for ever.
 */
export async function connect(url: string, commandTimeout?: number): Promise<Connection> {
  const parsed = parseUrl(url);
  const address = `${parsed.hostname}:${parsed.port || 6379}`;
  // Other users of a machine can read a command's arguments. A password in the URL comes first.
  parsed.password ||= encodeURIComponent(process.env.MAXMARGIN_REDIS_PASSWORD ?? '');
  const servername = isIP(parsed.hostname.replace(/^\[|\]$/g, '')) ? undefined : parsed.hostname;
  const [bullmq, { Redis }] = await loadPeers();
  const redis = new Redis(parsed.href, {
    tls: parsed.protocol === 'rediss:' ? { servername } : undefined,
    lazyConnect: true,
    commandTimeout,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
  });
  const failure = new Promise<never>((_, reject) => redis.on('error', reject));
  try {
    await within(CONNECT_MS, Promise.race([failure, redis.connect()]));
    return { redis, bullmq, address };
  } catch (error) {
    redis.disconnect();
    throw clusterError(`Cannot reach Redis at ${address}: ${reasonOf(error)}. Check that it runs, and the URL.`);
  }
}

/** The work's result, unless it takes too long. */
export async function within<Result>(milliseconds: number, work: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('no answer')), milliseconds);
  });
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
