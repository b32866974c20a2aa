import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export interface RunOptions {
  /** Standard input. */
  input?: string | Uint8Array;
  cwd?: string;
  /** Another of the package's bins, such as `mm-svm-train`. */
  bin?: string;
  /** Added to this process's. */
  env?: Record<string, string>;
}

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** The path of a built bin. */
export function binPath(name = 'maxmargin'): string {
  return fileURLToPath(new URL(`../../dist/bin/${name}.js`, import.meta.url));
}

/** Starts the built command line, for a test that talks to the process while it runs. */
export function startCli(args: string[], { cwd, bin, env }: RunOptions = {}): ChildProcessWithoutNullStreams {
  return spawn(process.execPath, [binPath(bin), ...args], { cwd, env: { ...process.env, ...env } });
}

/** What a process has printed by the time it ends. */
export function outcomeOf(child: ChildProcessWithoutNullStreams): Promise<Outcome> {
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      printed[stream] += text;
    });
  }
  // A process that refuses its input need not read it all.
  child.stdin.on('error', () => {});
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (status) => resolve({ status, ...printed }));
  });
}

/** Runs the built command line to its end. */
export function runCli(args: string[], options: RunOptions = {}): Promise<Outcome> {
  const child = startCli(args, options);
  const outcome = outcomeOf(child);
  child.stdin.end(options.input);
  return outcome;
}

/** Runs a command that must succeed with `--json`, and parses what it prints. */
export async function runJson(args: string[], options: RunOptions = {}) {
  const { status, stdout, stderr } = await runCli([...args, '--json'], options);
  if (status !== 0) throw new Error(`maxmargin ${args.join(' ')} exited with ${status}:\n${stderr}`);
  return JSON.parse(stdout);
}

/** An empty folder that is removed after the tests of the file. Call it outside a test. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'maxmargin-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
