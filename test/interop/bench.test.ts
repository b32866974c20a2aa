import { expect, test } from 'vitest';
import { faultsOf, type Result, tables, traceTable } from '../../bench/results.ts';

const right: Result = {
  workload: { name: 'one', suite: 'kernel', data: 'one', flags: '', objective: -100, score: 0.9 },
  ours: { fit: 1, predict: 1, predictOne: 1e-5, peakBytes: 2 ** 27, testRows: 1000, score: 0.9005, converged: true },
  peers: [
    { peer: 'sklearn', fit: 9, predict: 0.04, score: 0.9 },
    { peer: 'onedal', fit: 2, predict: 3, score: 0.9 },
  ],
  libsvmRow: 9e-5,
  recheck: { objective: -100.0005, gap: 0.0019, biasError: 0, infeasibility: 1e-14 },
};

test.each([
  [{}, {}, []],
  [{ converged: false, score: 0.902 }, {}, ['convergence', 'score']],
  [{}, { objective: -100.002, gap: 0.0021 }, ['objective', 'gap']],
  [{}, { gap: Number.NaN, biasError: 0.01, infeasibility: 1e-6 }, ['gap', 'bias', 'feasibility']],
])('the benchmark judges %j %j', (ours, recheck, faults) => {
  expect(faultsOf({ ...right, ours: { ...right.ours, ...ours }, recheck: { ...right.recheck, ...recheck } })).toEqual(
    faults,
  );
});

test('ratios are to the faster peer at each stage, and their mean is geometric', () => {
  const text = tables([right, { ...right, ours: { ...right.ours, fit: 0.25 } }]);
  expect(text).toContain(
    '| one | onedal | 1.0 s | 2.0 s | 2× | 1.0 s | 40 ms | 0.04× | 10 µs | 40 µs | 4× | 128 MiB |',
  );
  expect(text).toMatch(/geometric mean[| ]+\*\*4×\*\*/);
});

test('a trace is printed with the cost of an item and the parallel share', () => {
  const text = traceTable(
    new Map([
      ['SMO', { calls: 2, items: 1000, milliseconds: 1, parallel: 0 }],
      ['screening', { calls: 1, items: 7, milliseconds: 0, parallel: 0 }],
      ['product', { calls: 4, items: 2e6, milliseconds: 3, parallel: 3 }],
    ]),
  );
  expect(text).toContain('| screening | 1 | 7 |  |  |  |\n| product | 4 | 2000000 | 3.0 | 1.5 | 100% |');
  expect(text).toContain('| **all** |  |  | 4.0 |  | 75% |');
});
