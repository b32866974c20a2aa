// The shaders. Rows are first gathered into a panel, in which each column of a tile of 128 rows lies together, with the
// norms as the last column. A workgroup then takes a tile of points against tiles of rows, and each thread 8 × 8 values.
import { formulas } from '../../generated/formulas.ts';
import { DECAY_32, type Formula, type Term } from '../evaluation/setup.ts';
import { FRACTION } from './fixed-point.ts';

export const TILE = 128;

export type Use = 'store' | 'multiply';

const lines = (count: number, line: (k: number) => string): string =>
  Array.from({ length: count }, (_, k) => line(k)).join('\n');

/** Copies those of the listed rows that lie in one buffer. A thread takes four columns of one row. */
export const GATHER = `
struct Part { first: u32, count: u32, quads: u32 }
@group(0) @binding(0) var<uniform> part: Part;
@group(0) @binding(1) var<storage> stored: array<vec4f>;
@group(0) @binding(2) var<storage> list: array<u32>;
@group(0) @binding(3) var<storage, read_write> panel: array<f32>;
@compute @workgroup_size(32, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = list[id.x] - part.first;
  if (row >= part.count || id.y >= part.quads) { return; }
  let values = stored[row * part.quads + id.y];
  let at = (id.x / ${TILE} * part.quads + id.y) * ${4 * TILE} + id.x % ${TILE};
  ${lines(4, (k) => `panel[at + ${k * TILE}] = values[${k}];`)}
}`;

const TERMS: Record<Term, string> = {
  product: 'fma(x, z, sum)',
  squaredDifference: 'fma(x - z, x - z, sum)',
  absoluteDifference: 'sum + abs(x - z)',
};

const [, LEAST, , ...POLYNOMIAL] = DECAY_32;

/** The steps of assembly/kernels/shape.ts. WGSL's own exp2 may be off by many units in the last place, all one way. */
const SHAPES: Record<Formula['shape'], string> = {
  identity: 'return u;',
  decay: 'return decay(u);',
  matern: `let t = root(u);
    return maternValue(t, decay(t), splat(job.linear), splat(job.quadratic), splat(${-LEAST}));`,
  tanh: 'return sign(u) * tanhSize(decay(u));',
  power: `var y = splat(1);
    for (var bit = firstLeadingBit(job.degree); bit >= 0; bit--) {
      y *= select(y, y * u, ((job.degree >> u32(bit)) & 1) == 1);
    }
    return y;`,
};

const DECAY = `
fn decay(u: vec4f) -> vec4f {
  let x = max(-abs(u), splat(${LEAST}));
  let n = round(x);
  let f = x - n;
  var y = splat(${POLYNOMIAL[6]});
  ${lines(3, (k) => `y = withLowerTerms(y, f, f * f, splat(${POLYNOMIAL[5 - 2 * k]}), splat(${POLYNOMIAL[4 - 2 * k]}));`)}
  return bitcast<vec4f>(bitcast<vec4i>(y) + (vec4i(n) << vec4u(23)));
}`;

/** A thread's 64 values are 16 vectors: for each of its 8 rows, 4 points from each half of the tile. */
const eachVector = (line: (name: string, row: number, half: number) => string): string =>
  lines(16, (k) => line(`value${k}`, k >> 1, k & 1));
const ofRow = (row: number): string => `z${row >> 2}[${row & 3}]`;

/** Stores the values. A row of the output is `stride` vectors. */
const STORE = {
  output: 'array<vec4f>',
  before: '',
  tile: eachVector(
    (value, row, half) => `{
      let row = tile * ${TILE} + ${(TILE / 2) * (row >> 2) + (row & 3)} + 4 * id.y;
      let at = job.first / 4 + group.x * ${TILE / 4} + ${16 * half} + id.x;
      if (at < job.stride) { output[row * job.stride + at] = ${value}; }
    }`,
  ),
  after: '',
};

/** Multiplies them by a vector. The sums are those of fixed-point.ts. */
const MULTIPLY = {
  output: 'array<atomic<i32>>; @group(0) @binding(4) var<storage> amounts: array<vec4f>',
  before: lines(2, (half) => `var whole${half} = vec4i(); var rest${half} = vec4i();`),
  tile: `
    ${lines(2, (half) => `let z${half} = amounts[tile * ${TILE / 4} + ${16 * half} + id.y]; var sum${half} = vec4f();`)}
    ${eachVector((value, row, half) => `sum${half} = fma(${value}, splat(${ofRow(row)}), sum${half});`)}
    ${lines(2, (half) => `whole${half} += vec4i(round(sum${half}));`)}
    ${lines(2, (half) => `rest${half} += vec4i(round((sum${half} - round(sum${half})) * ${FRACTION}));`)}`,
  after: lines(8, (k) => {
    const at = `2 * (job.first + group.x * ${TILE} + ${(TILE / 2) * (k >> 2) + (k & 3)} + 4 * id.x)`;
    const lane = `${k >> 2}[${k & 3}]`;
    return `atomicAdd(&output[${at}], whole${lane}); atomicAdd(&output[${at} + 1], rest${lane});`;
  }),
};

export function kernelShader(shape: Formula['shape'], term: Term, usesNorms: boolean, use: Use): string {
  const { output, before, tile, after } = use === 'store' ? STORE : MULTIPLY;
  const column = (k: string): string =>
    lines(2, (half) => {
      const at = `(${k}) * ${TILE / 4} + ${16 * half}`;
      return `let x${half} = points[firstPoint + ${at}]; let z${half} = rows[firstRow + ${at}];`;
    });
  const add = eachVector((value, row, half) => `${value} = add(${value}, x${half}, splat(${ofRow(row)}));`);
  const finish = eachVector((value, row, half) => {
    const sum = usesNorms ? `distance(${value}, splat(${ofRow(row)}), x${half})` : value;
    return `${value} = shape(fma(${sum}, splat(job.scale), splat(job.offset)));`;
  });
  return `${formulas}${DECAY}
struct Job { scale: f32, offset: f32, linear: f32, quadratic: f32, degree: i32, quads: u32, tiles: u32, first: u32, stride: u32 }
@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage> points: array<vec4f>;
@group(0) @binding(2) var<storage> rows: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> output: ${output};
fn add(sum: vec4f, x: vec4f, z: vec4f) -> vec4f { return ${TERMS[term]}; }
fn shape(u: vec4f) -> vec4f { ${SHAPES[shape]} }
@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_id) id: vec3u) {
  let firstPoint = group.x * job.quads * ${TILE} + id.x;
  ${before}
  for (var tile = group.y; tile < job.tiles; tile += groups.y) {
    let firstRow = tile * job.quads * ${TILE} + id.y;
    ${eachVector((value) => `var ${value} = vec4f();`)}
    for (var k = 0u; k < 4 * job.quads - 4; k += 4) {
      ${lines(4, (next) => `{ ${column(`k + ${next}`)}\n${add} }`)}
    }
    { ${column('4 * job.quads - 4')}\n${finish} }
    ${tile}
  }
  ${after}
}`;
}
