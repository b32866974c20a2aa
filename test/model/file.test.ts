import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadModel, MaxMarginError, trainClassifier, trainOneClass, trainRegressor } from '../../src/index.ts';
import { readContainer, seal, writeContainer } from '../../src/model/safetensors.ts';
import { makeRows, toSparse } from '../support/problems.ts';

const { x, labels: y, targets } = makeRows(1, 24, 3, 3);
const records = x.map(([a, b], row) => ({ a, side: b > 0 ? 'up' : 'down', label: y[row] }));
const texts = y.map((label, row) => `${['añb', 'bcd', 'x😀z'][label]}${row}`);
const invalid = (message) => ({ code: 'invalid-model', message: expect.stringMatching(message) });
let samples = [];

beforeAll(async () => {
  const models = [
    [trainClassifier({ x: toSparse(x), y }, { probability: true }), x],
    [trainClassifier({ x, y }, { kernel: 'linear', scale: 'range' }), x],
    [trainClassifier({ rows: records, target: 'label' }), records],
    [trainClassifier({ x: texts, y }, { kernel: 'subsequence' }), texts],
    [trainRegressor({ x, y: targets }, { kernel: 'polynomial', probability: true }), x],
    [trainOneClass({ x }, { svdd: true, probability: true }), x],
  ];
  samples = await Promise.all(models.map(async ([model, rows]) => ({ bytes: (await model).toBytes(), rows })));
});

function headerOf(bytes) {
  const length = Number(Buffer.from(bytes).readBigUInt64LE(0));
  return { length, header: JSON.parse(Buffer.from(bytes.subarray(8, 8 + length)).toString()) };
}

describe('the model file', () => {
  it('has the safetensors layout, with aligned arrays and a CRC-32', () => {
    const { bytes } = samples[0];
    const { length, header } = headerOf(bytes);
    const { __metadata__, ...arrays } = header;
    expect(__metadata__).toMatchObject({ format: 'maxmargin', version: '2' });
    expect(Number.parseInt(__metadata__.checksum, 16)).toBe(crc32(bytes.subarray(45)));
    let end = 0;
    for (const { dtype, shape, data_offsets } of Object.values(arrays)) {
      const size = Number(dtype.slice(1)) / 8;
      expect([data_offsets, (8 + length + end) % size]).toEqual([[end, end + size * shape[0]], 0]);
      end = data_offsets[1];
    }
    expect(8 + length + end).toBe(bytes.length);
  });

  it('saves again to the same bytes, from a Buffer at any offset or an ArrayBuffer', async () => {
    for (const { bytes } of samples) {
      const shifted = Buffer.concat([Buffer.alloc(3), bytes]).subarray(3);
      for (const source of [shifted, bytes.buffer]) expect((await loadModel(source)).toBytes()).toEqual(bytes);
    }
  });

  it.each([
    ['U8', (value) => Math.round(Math.abs(50 * value))],
    ['I16', (value) => Math.round(1000 * value)],
    ['I32', (value) => Math.round(1000 * value) - 2 ** 30],
    ['F32', (value) => value],
    ['F64', (value) => value / 3],
  ])('keeps support vectors as %s where that loses nothing', async (dtype, change) => {
    const model = await trainClassifier({ x: x.map((row) => row.map((value) => change(value) + 0)), y });
    const { header } = headerOf(model.toBytes());
    expect(header[JSON.parse(header.__metadata__.model).functions.support.vectors.values.$array].dtype).toBe(dtype);
    expect((await loadModel(model.toBytes())).supportVectors).toEqual(model.supportVectors);
  });

  it('keeps an infinite cost', async () => {
    const model = await trainClassifier({ x: [[0], [1]], y: ['a', 'b'] }, { cost: Infinity });
    expect((await loadModel(model.toBytes())).data.formulation.cost).toBe(Infinity);
  });

  it("keeps a custom kernel's name and not its code", async () => {
    const overlap = (a, b) => a.reduce((sum, value, k) => sum + Math.min(Math.abs(value), Math.abs(b[k])), 0);
    const model = await trainClassifier({ x, y }, { kernel: { type: 'custom', compute: overlap } });
    const bytes = model.toBytes();
    expect(Buffer.from(bytes).includes('Math.min')).toBe(false);
    await expect(loadModel(bytes)).rejects.toThrow(/custom kernel "overlap".*loadModel\(bytes, \{ kernel \}\)/);
    expect((await loadModel(bytes, { kernel: overlap })).decide(x)).toEqual(model.decide(x));
  });
});

describe('a bad model file', () => {
  it('is named as another kind of file, or another version', async () => {
    for (const bytes of [new Uint8Array(0), Buffer.from('a,b\n1,2\n'), 'iris.model', undefined]) {
      await expect(loadModel(bytes)).rejects.toMatchObject(invalid(/not a model file/));
    }
    const container = readContainer(samples[0].bytes);
    const later = writeContainer({ ...container, metadata: { ...container.metadata, version: '3' } });
    await expect(loadModel(later)).rejects.toMatchObject(invalid(/Update maxmargin/));
  });

  it('is refused wherever it is cut or altered', async () => {
    const { bytes } = samples[1];
    for (let at = 0; at < bytes.length; at += at < 64 ? 1 : 5) {
      for (const bad of [bytes.subarray(0, at), bytes.with(at, bytes[at] ^ (1 << (at % 8)))]) {
        expect((await loadModel(bad).catch((error) => error)).code).toBe('invalid-model');
      }
    }
  });

  async function endsWell(bytes, rows) {
    try {
      const model = await loadModel(bytes);
      expect(model.predict(rows)).toHaveLength(rows.length);
    } catch (error) {
      if (!(error instanceof MaxMarginError)) throw error;
    }
  }

  const runs = { seed: 1, numRuns: 500 * Number(process.env.EFFORT ?? 1) };
  const position = fc.noBias(fc.nat());

  it('with changed bytes under a right checksum, predicts or gives our error', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(5), position, fc.nat(255), (sample, at, byte) => {
        const { bytes, rows } = samples[sample];
        const changed = bytes.with(at % bytes.length, byte);
        seal(changed);
        return endsWell(changed, rows);
      }),
      runs,
    ));

  it('with any field replaced, predicts or gives our error', () => {
    const odd = fc.constantFrom(
      undefined,
      null,
      -1,
      0,
      1,
      2,
      1e9,
      0.5,
      '',
      'precomputed',
      'linear',
      'spectrum',
      'svdd',
      'ovr',
      'F32',
      'U8',
      [],
      {},
      ['a'],
      { $number: 'NaN' },
    );
    const fieldsOf = (holder) =>
      Object.entries(holder).flatMap(([key, value]) => [
        [holder, key],
        ...(value && typeof value === 'object' ? fieldsOf(value) : []),
      ]);
    return fc.assert(
      fc.asyncProperty(fc.nat(5), position, odd, (sample, at, value) => {
        const { metadata, arrays } = readContainer(samples[sample].bytes);
        const model = JSON.parse(metadata.model);
        const fields = fieldsOf(model);
        const [holder, key] = fields[at % fields.length];
        holder[key] = value;
        return endsWell(
          writeContainer({ arrays, metadata: { ...metadata, model: JSON.stringify(model) } }),
          samples[sample].rows,
        );
      }),
      runs,
    );
  });
});
