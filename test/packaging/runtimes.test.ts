import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';

const run = (runtime, ...flags) =>
  JSON.parse(execFileSync(runtime, [...flags, 'test/packaging/on-threads.mjs'], { encoding: 'utf8', timeout: 50_000 }));

for (const [name, ...flags] of [['bun'], ['deno', 'run', '--allow-all', '--no-lock']] as const) {
  const runtime = needs(name);
  test.skipIf(!runtime)(`${name} trains and predicts on threads as Node does, and then exits`, () => {
    const [[objective, right], inNode] = [run(runtime, ...flags), run(process.execPath)];
    expect(objective / inNode[0]).toBeCloseTo(1, 5);
    expect(Math.abs(right - inNode[1])).toBeLessThan(3);
  });
}
