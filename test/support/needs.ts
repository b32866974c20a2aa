import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const onPath = (program: string) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, program));

const PLACES = {
  chromium: onPath('chromium'),
  /** Chromium's software GPU, as a driver for Vulkan. */
  swiftshader: ['/usr/lib/chromium/vk_swiftshader_icd.json'],
  webgpu: [join(homedir(), '.cache/maxmargin/tools/node_modules/webgpu')],
  'redis-server': onPath('redis-server'),
  bun: onPath('bun'),
  deno: onPath('deno'),
  firefox: [...onPath('firefox-esr'), ...onPath('firefox')],
  /** The folder of programs from npm that only a few tests use: workerd, Jest, webpack and TypeScript 5. */
  tools: [join(homedir(), '.cache/maxmargin/tools/node_modules/.bin')],
  'svm-grid': onPath('svm-grid'),
  /** The folder of LIBSVM 3.37's programs. Debian's 3.24, which may be on the PATH, lacks one-class probabilities. */
  libsvm: [process.env.LIBSVM_BIN ?? join(homedir(), '.cache/maxmargin/libsvm/bin')],
  /** Public data sets that are not part of the project. */
  shared: [fileURLToPath(new URL('../../../shared', import.meta.url))],
};

/**
 * The path of something outside the project, or '' with a notice when it is missing.
 * In CI a missing program is a failure.
 *
 * @example
 * const chromium = needs('chromium');
 * describe.skipIf(!chromium)('in a browser', () => {});
 */
export function needs(name: keyof typeof PLACES): string {
  const path = PLACES[name].find((place) => existsSync(place));
  if (path) return path;
  if (process.env.CI && name !== 'shared') throw new Error(`CI needs ${name}, which .ci/run should have installed.`);
  process.stderr.write(`Skipped: the tests that need ${name}, which was not found.\n`);
  return '';
}
