// Runs LIBSVM's programs and ours, and writes their data.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { vi } from 'vitest';
import type { Outcome } from './cli.ts';
import { needs } from './needs.ts';

export const libsvm = needs('libsvm');

type Program = 'svm-train' | 'svm-predict' | 'svm-scale';

export function real(program: Program, args: string[]): Outcome {
  return spawnSync(join(libsvm, program), args, { encoding: 'utf8' });
}

/** Runs ours within this process, which spares hundreds of runs the start of Node. */
export async function ours(program: Program, args: string[]): Promise<Outcome> {
  const { run } = await import(`../../src/cli/libsvm/${program}.ts`);
  const printed = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text, written) => {
      printed[stream] += text;
      (written as unknown as (() => void) | undefined)?.();
      return true;
    }),
  );
  try {
    await run(args, new AbortController().signal);
    return { status: Number(process.exitCode ?? 0), ...printed };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

export function libsvmText(x: number[][], y: number[], firstIndex = 1): string {
  const entries = (row: number[]) => row.flatMap((value, k) => (value === 0 ? [] : [`${k + firstIndex}:${value}`]));
  return x.map((row, at) => `${[y[at], ...entries(row)].join(' ')}\n`).join('');
}

const NUMBER = /[-+]?\d+\.?\d*(?:e[-+]\d+)?/g;

export const numbersIn = (text: string): number[] => (text.match(NUMBER) ?? []).map(Number);

/** The text with # for each number. */
export const wordsIn = (text: string): string => text.replace(NUMBER, '#');
