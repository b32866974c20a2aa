// The inputs in test/fixtures/cases that concern training, with the right values from their case.md.
import { fileURLToPath } from 'node:url';
import type { ModelTask } from '../../src/model/model-data.ts';
import type { AnyOptions } from '../../src/train/options.ts';

export interface Case {
  name: string;
  /** 'classify', 'train.svm' and 'test.svm' when absent. */
  task?: ModelTask;
  train?: string;
  test?: string;
  /** A file with a weight on each line. */
  weights?: string;
  options: AnyOptions;
  /** Reading or training must fail with such a message. */
  error?: RegExp;
  warning?: RegExp;
  /** Within 1e-4, relative. */
  objective?: number;
  /** The bias is −rho. */
  rho?: number;
  decisions?: number[];
  /** For rho and the decision values: 0.005 when absent. */
  within?: number;
  predictions?: (number | string)[];
}

export const casePath = (name: string, file: string): string =>
  fileURLToPath(new URL(`../fixtures/cases/${name}/${file}`, import.meta.url));

const rbf = (gamma = 0.5) => ({ kernel: { type: 'rbf', gamma } }) as const;
const linear = { kernel: { type: 'linear' } } as const;
const alternating = [1, -1, 1, -1, 1, -1];

/** Several cases hide these same 30 rows. */
const plain = {
  options: rbf(),
  objective: -10.26759,
  rho: 0.04778994,
  predictions: alternating,
  decisions: [0.92728, -0.35516, 0.28813, -0.87361, 0.93704, -0.64286],
};

const bothOrders = (one: Case): Case[] => [one, { ...one, train: 'train-reversed.svm' }];

export const CASES: Case[] = [
  { name: 'bom-crlf', ...plain },
  { name: 'comments-and-qid', ...plain },
  { name: 'timestamp-offset-rbf', ...plain },
  { name: 'unsorted-indices', ...plain },
  { name: 'decimal-commas', options: rbf(), error: /line 1\b.*comma/is },
  { name: 'decimal-commas', train: 'train.csv', ...plain, options: { ...rbf(), scale: 'none' } },
  { name: 'nan-feature', options: rbf(), error: /line 7\b.*\b2\b.*nan/is },
  {
    name: 'duplicate-rows-opposite-labels',
    options: { ...rbf(), cost: 10 },
    objective: -138.2031,
    rho: 0.1656998,
    predictions: [1, -1, -1, -1, 1, -1],
    decisions: [0.64721, -0.43213, -0.18933, -0.85378, 0.59907, -1.3107],
  },
  {
    name: 'huge-c-small-gamma',
    options: { ...rbf(0.001), cost: 1e7 },
    objective: -2.654656e8,
    rho: -10.25547,
    predictions: alternating,
    decisions: [0.73442, -7.5945, 1.3565, -0.75196, 0.78933, -1.4676],
    within: 0.05,
  },
  {
    name: 'linear-unscaled-columns',
    options: linear,
    warning: /spreads.*column 1\b.*scaling/,
    objective: -27.41533,
    rho: 6.575586,
    predictions: [-1, -1, 1, -1, 1, -1],
    decisions: [-0.56114, -2.335, 3.4524, -4.2154, 0.36705, -4.2414],
  },
  { name: 'nu-infeasible', options: { nu: 0.5 }, error: /classes 1 and 3.*0\.3333\b/ },
  { name: 'nu-infeasible', options: { nu: 0.33 } },
  {
    name: 'nu-svc-class-weight',
    options: { ...rbf(), nu: 0.45, classWeights: { 1: 3 } },
    rho: 0.168622,
    decisions: [0.25392, -0.23387, 1.2545, -0.7072, -0.020461, 0.068112],
  },
  {
    name: 'nu-svc-nu-one',
    options: { ...rbf(), nu: 1 },
    rho: 0.0585117,
    predictions: alternating,
    decisions: [0.70558, -0.24395, 0.258, -0.61213, 0.70565, -0.5764],
  },
  ...bothOrders({ name: 'nu-svc-zero-margin', options: { ...linear, nu: 0.1 }, error: /margin.*raise/is }),
  {
    name: 'one-class-identical-points',
    task: 'one-class',
    options: { ...rbf(), nu: 0.1 },
    objective: 2,
    rho: 2,
    predictions: [1, -1],
    decisions: [0, -2],
    within: 1e-9,
  },
  {
    name: 'one-class-tiny-nu',
    task: 'one-class',
    options: { ...rbf(), nu: 1e-6 },
    rho: 6.39065e-5,
    predictions: [1, 1, 1, 1, -1, -1],
    decisions: [1.399e-5, 1.319e-5, 1.258e-5, 1.169e-5, -6.387e-5, -3.113e-5],
    within: 2e-7,
  },
  {
    name: 'poly-large-constant-column',
    options: { kernel: { type: 'polynomial', degree: 2, gamma: 0.5, coef0: 0 } },
    rho: -7,
    predictions: [1, 1, -1, -1],
    decisions: [3, 1, -1, -3],
    within: 1e-3,
  },
  {
    name: 'poly-overflows-float64',
    options: { kernel: { type: 'polynomial', degree: 40, gamma: 1 } },
    error: /overflow.*scal.*degree/is,
  },
  {
    name: 'probability-inverted-tiny',
    options: { ...rbf(), cost: 0.1, probability: true },
    warning: /too few rows to calibrate/,
    rho: 0,
    predictions: [1, 1, -1, -1],
  },
  {
    name: 'probability-vs-label',
    options: { ...rbf(), cost: 0.25 },
    objective: -3.174458,
    rho: 0.7255482,
    predictions: [-1, -1, -1, -1, -1, 1],
    decisions: [-0.99801, -0.94079, -0.74926, -0.50254, -0.10065, 0.34542],
  },
  { name: 'sigmoid-indefinite', options: { kernel: { type: 'sigmoid', gamma: 0.1, coef0: 0 }, cost: 10 } },
  { name: 'single-class', options: {}, error: /only one class \(4\).*-s 2/i },
  {
    name: 'string-labels-csv',
    train: 'train.csv',
    test: 'test.csv',
    options: rbf(),
    predictions: ['constructor', 'NA', 'red, dark', 'constructor', 'NA', 'red, dark'],
  },
  {
    name: 'svr-constant-target',
    task: 'regress',
    options: { epsilon: 0.1 },
    objective: 0,
    rho: -7.5,
    decisions: [7.5, 7.5, 7.5, 7.5, 7.5, 7.5],
    within: 1e-12,
  },
  {
    name: 'svr-huge-targets',
    task: 'regress',
    options: { ...rbf(), epsilon: 0.1 },
    warning: /almost every coefficient.*scale the target.*raise the cost/i,
    rho: -305923.022,
    decisions: [305929.957, 305921.46, 305925.611, 305916.823, 305929.996, 305918.527],
    within: 0.01,
  },
  {
    name: 'test-feature-count-differs',
    options: rbf(),
    objective: -6.886775,
    rho: 0.1733659,
    predictions: alternating,
    decisions: [1.1755, -1.0146, 0.62713, -1.0508, 0.02083, -0.69689],
  },
  {
    name: 'test-feature-count-differs',
    test: 'test-narrow.svm',
    options: rbf(),
    decisions: [0.80228, -0.84177, 1.0025, -1.011, 0.97697, -0.97868],
  },
  ...bothOrders({ name: 'three-way-vote-tie', options: { ...linear, multiclass: 'ovo' }, predictions: [1] }),
  {
    name: 'zero-sample-weights',
    weights: 'weights.txt',
    options: rbf(),
    objective: -6.038686,
    rho: 0.1208467,
    predictions: alternating,
    decisions: [0.89376, -0.27104, 0.15942, -0.87928, 0.90816, -1.054],
  },
];
