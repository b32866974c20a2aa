import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Words } from '../src/cli/libsvm/flags.ts';
import { readTrainFlags, type TrainFlags } from '../src/cli/libsvm/train-flags.ts';

export interface Workload {
  name: string;
  /** `small` is timed warm, `linear` uses the squared hinge, `tune` searches a grid; any other is one plain fit. */
  suite: string;
  data: string;
  /** LIBSVM's. */
  flags: string;
  /** References, where they are known. */
  objective?: number;
  score?: number;
  /** The objective's relative tolerance, if not the usual one. */
  slack?: number;
  fastestPeer?: string;
}

/** Where the peers' setup puts their programs and the data. */
export const PEERS_HOME = process.env.SVM_PEERS ?? join(homedir(), '.cache/svm-peers');

export function dataPath(data: string, part: string): string {
  return join(PEERS_HOME, 'data', `${data}.${part}`);
}

export function flagsOf({ flags }: Workload): TrainFlags {
  return readTrainFlags(new Words(flags.split(' ').filter(Boolean)));
}

/** The workloads that have one of the names, as their own or their suite's. With no names, all but `large`. */
export function selectWorkloads(file: string, names: string[]): Workload[] {
  const entries = Object.entries<Omit<Workload, 'name'>>(JSON.parse(readFileSync(file, 'utf8')));
  const all = entries.map(([name, workload]) => ({ name, ...workload }));
  const known = new Set(all.flatMap(({ name, suite }) => [suite, name]));
  const unknown = names.find((name) => !known.has(name));
  if (unknown) throw new Error(`${file} has no "${unknown}". Choose from ${[...known].join(', ')}.`);
  if (names.length === 0) return all.filter(({ suite }) => suite !== 'large');
  return all.filter(({ name, suite }) => names.includes(name) || names.includes(suite));
}
