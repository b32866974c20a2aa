import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { saved } from './saved.ts';
import { dataPath, PEERS_HOME, type Workload } from './workloads.ts';

/** What the peers' `run` prints. Times are in seconds. */
export interface PeerResult {
  peer: string;
  fit: number;
  predict?: number;
  score: number;
  objective?: number;
}

export interface PeerOptions {
  /** The folder of the peers' `run`. */
  peers: string;
  workloads: string;
  fastest?: boolean;
  reuse?: boolean;
}

const FIRST_SAMPLE_ROWS = 100;

/** A workload with no `fastestPeer` is too large for the peers. They have one linear solver between them. */
function peersOf({ suite, fastestPeer }: Workload, fastest: boolean | undefined): string[] {
  if (!fastestPeer) return [];
  return fastest || suite === 'linear' ? [fastestPeer] : ['onedal', 'sklearn'];
}

export async function runPeers(workload: Workload, options: PeerOptions): Promise<PeerResult[]> {
  const env = { ...process.env, WORKLOADS: resolve(options.workloads) };
  const results: PeerResult[] = [];
  for (const peer of peersOf(workload, options.fastest)) {
    const run = () => execFileSync(resolve(options.peers, 'run'), [peer, workload.name], { env, encoding: 'utf8' });
    const key = ['peer', peer, workload.suite, workload.data, workload.flags];
    results.push(await saved(key, options.reuse ?? false, () => JSON.parse(run())));
  }
  return results;
}

/**
 * Seconds for a row in LIBSVM's svm-predict, on our model in its format, so that no slow fit is needed.
 * The time for one row, which is mostly that of loading the model, is taken off.
 */
export function libsvmRowTime(workload: Workload, model: string, scratch: string): number {
  const lines = readFileSync(dataPath(workload.data, 'test'), 'utf8').trimEnd().split('\n');
  const time = (rows: number): number => {
    const sample = join(scratch, 'sample');
    writeFileSync(sample, Array.from({ length: rows }, (_, row) => `${lines[row % lines.length]}\n`).join(''));
    const start = performance.now();
    execFileSync(join(PEERS_HOME, 'sklearn/bin/svm-predict'), ['-q', sample, model, join(scratch, 'predicted')]);
    return (performance.now() - start) / 1000;
  };
  const loading = Math.min(time(1), time(1));
  for (let rows = FIRST_SAMPLE_ROWS; ; rows *= 4) {
    const seconds = time(rows + 1) - loading;
    if (seconds > Math.max(0.3, 2 * loading)) return seconds / rows;
  }
}
