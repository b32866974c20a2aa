// The built command line, which finds the package webgpu by itself.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { runCli, runJson, scratchFolder } from '../support/cli.ts';
import { webgpu } from '../support/gpu.ts';

const cwd = scratchFolder();
const train = ['train', 'moons.csv', '--target', 'y', '--device', 'gpu'];
beforeAll(() => runCli(['generate', 'moons', '-o', 'moons.csv'], { cwd }));

it.skipIf(!webgpu)('trains, predicts and evaluates on the GPU, and then exits', async () => {
  const options = { cwd, env: { NODE_PATH: dirname(webgpu) } };
  expect(await runJson(train, options)).toMatchObject({ device: 'gpu', converged: true });
  for (const command of ['predict', 'evaluate']) {
    const args = [command, 'moons.model', 'moons.csv'];
    expect(await runJson([...args, '--device', 'gpu'], options)).toEqual(await runJson(args, options));
  }
});

it.skipIf(existsSync('node_modules/webgpu'))('says how to get the package', async () => {
  const { status, stderr } = await runCli(train, { cwd });
  expect(status).toBe(1);
  expect(stderr).toContain('Node needs the package webgpu for it. Run npm install webgpu');
});
