// Whether a result is right, and the tables of all results.

import { duration, significant } from '../src/core/wording.ts';
import type { TraceEntry } from '../src/engine/trace.ts';
import type { Measurement } from './measure.ts';
import type { PeerResult } from './peers.ts';
import type { Recheck } from './recheck.ts';
import type { Workload } from './workloads.ts';

export interface Result {
  workload: Workload;
  ours: Measurement;
  peers: PeerResult[];
  /** Seconds for a row in LIBSVM's svm-predict. */
  libsvmRow?: number;
  recheck?: Recheck;
}

/** Twice the tolerance. */
const MOST_GAP = 0.002;

/** How far the recomputed objective is above the reference, relative to it. */
function excess({ workload: { objective }, recheck }: Result): number | undefined {
  return objective === undefined || !recheck ? undefined : (recheck.objective - objective) / Math.abs(objective);
}

/** What is wrong with the answer. Each test is written so that NaN fails it. */
export function faultsOf(result: Result): string[] {
  const { workload, ours, recheck } = result;
  const { suite, score, slack = 1e-5 } = workload;
  const above = excess(result);
  // The linear peer regularises its bias, so ours is another model, with a lower objective and a slightly other score.
  const linear = suite === 'linear';
  const passes = {
    convergence: ours.converged,
    objective: above === undefined || (linear ? above <= 1e-3 : Math.abs(above) <= slack),
    score: score === undefined || Math.abs(ours.score - score) <= (linear ? 0.005 : 0.001) + 1e-9,
    gap: within(recheck?.gap, MOST_GAP),
    bias: within(recheck?.biasError, MOST_GAP),
    feasibility: within(recheck?.infeasibility, 1e-9),
  };
  return Object.entries(passes).flatMap(([name, passed]) => (passed ? [] : [name]));
}

/** A saved NaN comes back as null. */
function within(value: number | null | undefined, most: number): boolean {
  return value === undefined || (value !== null && value <= most);
}

function fastest(peers: PeerResult[], stage: 'fit' | 'predict'): PeerResult | undefined {
  return peers.filter((peer) => peer[stage] !== undefined).sort((a, b) => Number(a[stage]) - Number(b[stage]))[0];
}

/** For each thing that is timed, our seconds and the best peer's. scikit-learn's SVC is LIBSVM too. */
function timesOf({ workload, ours, peers, libsvmRow }: Result): [ours: number, theirs?: number][] {
  const sklearn = workload.suite === 'linear' ? undefined : peers.find(({ peer }) => peer === 'sklearn')?.predict;
  return [
    [ours.fit, fastest(peers, 'fit')?.fit],
    [ours.predict, fastest(peers, 'predict')?.predict],
    [ours.predictOne, sklearn ? Math.min(sklearn / ours.testRows, libsvmRow ?? Infinity) : libsvmRow],
  ];
}

const time = (seconds?: number): string => {
  if (seconds === undefined) return '';
  if (seconds >= 60) return `${Math.round(seconds)} s`;
  return seconds < 0.001 ? `${significant(1e6 * seconds, 3)} µs` : duration(seconds);
};
const times = (ratio: number): string => (Number.isNaN(ratio) ? '' : `${significant(ratio, ratio < 10 ? 2 : 3)}×`);
const ratioOf = ([ours, theirs = Number.NaN]: [number, number?]): number => theirs / ours;

function geometricMean(ratios: number[]): number {
  const known = ratios.filter((ratio) => !Number.isNaN(ratio));
  return Math.exp(known.reduce((sum, ratio) => sum + Math.log(ratio), 0) / known.length);
}

function speedRow(result: Result): string[] {
  const cells = timesOf(result).flatMap((pair) => [time(pair[0]), time(pair[1]), times(ratioOf(pair))]);
  const peak = `${Math.round(result.ours.peakBytes / 2 ** 20)} MiB`;
  return [result.workload.name, fastest(result.peers, 'fit')?.peer ?? '', ...cells, peak];
}

function meanRow(suite: string, results: Result[]): string[] {
  const means = [0, 1, 2].map((at) => times(geometricMean(results.map((result) => ratioOf(timesOf(result)[at])))));
  return [`**${suite}**, geometric mean`, '', ...means.flatMap((mean) => ['', '', mean && `**${mean}**`]), ''];
}

function answerRow(result: Result): string[] {
  const { workload, ours, peers, recheck } = result;
  const faults = faultsOf(result);
  const right = recheck ? 'yes' : 'not checked';
  return [
    workload.name,
    faults.length > 0 ? `**no: ${faults.join(', ')}**` : right,
    recheck?.objective?.toPrecision(9) ?? '',
    excess(result)?.toExponential(1) ?? '',
    recheck?.gap?.toPrecision(2) ?? '',
    ours.score.toFixed(5),
    (workload.score ?? peers[0]?.score)?.toFixed(5) ?? '',
  ];
}

/** The first two columns are texts, and the rest numbers. */
function markdown(header: string[], rows: string[][]): string {
  const rule = header.map((_, column) => (column < 2 ? '---' : '--:'));
  return [header, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function tables(results: Result[]): string {
  const speeds = [...new Set(results.map(({ workload }) => workload.suite))].flatMap((suite) => {
    const members = results.filter(({ workload }) => workload.suite === suite);
    return [...members.map(speedRow), ...(members.length > 1 ? [meanRow(suite, members)] : [])];
  });
  const compared = ['Fit', 'Peer', 'Ratio', 'Predict', 'Peer', 'Ratio', 'One row', 'LIBSVM', 'Ratio'];
  const answers = ['Workload', 'Right', 'Objective', 'Over the reference', 'KKT gap', 'Score', 'Reference'];
  return [
    markdown(['Workload', 'Faster peer', ...compared, 'Peak memory'], speeds),
    markdown(answers, results.map(answerRow)),
  ].join('\n\n');
}

/** A row for each phase and route, and the share of the whole that no other thread can take. */
export function traceTable(entries: Map<string, TraceEntry>): string {
  const total = (field: 'milliseconds' | 'parallel') =>
    [...entries.values()].reduce((sum, entry) => sum + entry[field], 0);
  const share = (part: number, whole: number): string => (whole > 0 ? `${Math.round((100 * part) / whole)}%` : '');
  const rows = [...entries].map(([name, { calls, items, milliseconds, parallel }]) => {
    const [spent, each] =
      milliseconds > 0 ? [milliseconds.toFixed(1), significant((1e6 * milliseconds) / items, 3)] : ['', ''];
    return [name, `${calls}`, `${items}`, spent, each, share(parallel, milliseconds)];
  });
  const all = [
    '**all**',
    '',
    '',
    total('milliseconds').toFixed(1),
    '',
    share(total('parallel'), total('milliseconds')),
  ];
  return markdown(['Phase or route', 'Calls', 'Items', 'ms', 'ns an item', 'In parallel passes'], [...rows, all]);
}

export function progressLine(result: Result): string {
  const [[ours, theirs]] = timesOf(result);
  const against = theirs === undefined ? '' : ` against ${time(theirs)}`;
  const faults = faultsOf(result);
  return `${result.workload.name}: fit in ${time(ours)}${against}${faults.length > 0 ? `; wrong ${faults.join(', ')}` : ''}`;
}
