import { runWorker } from '../../cluster/worker.ts';
import { defineCommand, parse } from '../command.ts';
import { memoryFlag, threadsFlag } from '../flags/training.ts';
import type { Run } from '../process.ts';
import { say } from '../terminal.ts';

export const run: Run = async (args, signal) => {
  const summary = 'Runs the fits of train, cv and tune --redis on this machine, until it is interrupted.';
  const command = defineCommand('worker', `${summary} It needs the packages bullmq and ioredis.`, [
    'maxmargin worker --redis redis://10.0.0.5:6379',
    'maxmargin tune large.csv --redis redis://10.0.0.5:6379',
  ])
    .requiredOption(
      '--redis <url>',
      'the Redis that holds the tasks; its password is read from MAXMARGIN_REDIS_PASSWORD',
    )
    .addOption(threadsFlag())
    .addOption(memoryFlag());
  const { redis, ...options } = parse<{ redis: string; threads?: number; memory?: number }>(command, args).flags;
  await runWorker(redis, { ...options, signal, onNote: (message) => say('note', message) });
};
