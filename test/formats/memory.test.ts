import { afterEach, expect, test, vi } from 'vitest';
import { ifOutOfMemory } from '../../src/core/errors.ts';
import { parseBatches } from '../../src/formats/batches.ts';
import { parseDataset } from '../../src/formats/read.ts';

const LINE = `1,${'long text '.repeat(100)}\n`;

async function* endless(head, line) {
  yield Buffer.from(head);
  for (const block = Buffer.from(line.repeat(1000)); ; ) yield block;
}

afterEach(() => vi.restoreAllMocks());

test.each([
  ['CSV', () => endless('y,text\n', LINE)],
  ['LIBSVM', () => endless('', '1 1:0.123456789 2:0.123456789\n')],
  ['JSON', () => JSON.stringify(Array(2000).fill({ text: LINE, y: 1 }))],
])('%s that outgrows its container is refused', async (_, source) => {
  vi.spyOn(process, 'constrainedMemory').mockReturnValue(2 ** 24);
  await expect(parseDataset(source())).rejects.toMatchObject({
    code: 'too-large',
    message: expect.stringMatching(/16 MiB of memory/),
  });
});

test('small files and batches are read however little memory is left', async () => {
  vi.spyOn(process, 'constrainedMemory').mockReturnValue(2 ** 24);
  expect((await parseDataset('[{"a":1,"y":0},{"a":2,"y":1}]')).y).toHaveLength(2);
  let rows = 0;
  for await (const { x } of parseBatches(`y,text\n${LINE.repeat(9000)}`)) rows += x.rows;
  expect(rows).toBe(9000);
});

test('an open quote is refused with its line, however much follows', async () => {
  await expect(parseDataset(endless('a,y\n1,0\n"1,0\n', '2,1\n'))).rejects.toThrow(/Line 3 has a quote/);
});

test('an array that cannot be allocated is an error of ours', () => {
  const attempt = () => {
    try {
      return new ArrayBuffer(2 ** 50);
    } catch (error) {
      return ifOutOfMemory(error);
    }
  };
  expect(attempt()).toMatchObject({ code: 'too-large' });
});
