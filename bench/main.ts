// Runs workloads in the built package and in the peers, in turn, and prints the results as Markdown.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { libsvmRowTime, type PeerOptions, runPeers } from './peers.ts';
import { recheck } from './recheck.ts';
import { faultsOf, progressLine, type Result, tables } from './results.ts';
import { saved } from './saved.ts';
import { writeSynthetic } from './synthetic.ts';
import { dataPath, selectWorkloads, type Workload } from './workloads.ts';

interface Options extends PeerOptions {
  alone?: boolean;
  trace?: boolean;
  threads?: string;
  check: boolean;
}

async function runWorkload(workload: Workload, options: Options, scratch: string): Promise<Result> {
  mkdirSync(scratch);
  const script = fileURLToPath(new URL('./measure.js', import.meta.url));
  const args = [script, JSON.stringify(workload), scratch, options.threads ?? ''];
  // Through a shell that forks, since on Linux a child's peak memory starts at its parent's size.
  const output = execFileSync('sh', ['-c', '"$@"; exit', 'sh', process.execPath, ...args], { encoding: 'utf8' });
  const ours = JSON.parse(output);
  const result: Result = { workload, ours, peers: [] };
  if (!options.alone) {
    result.peers = await runPeers(workload, options);
    const model = join(scratch, 'libsvm');
    const key = ['row', workload.suite, workload.data, workload.flags];
    const timeRow = () => libsvmRowTime(workload, model, scratch);
    if (existsSync(model)) result.libsvmRow = await saved(key, options.reuse ?? false, timeRow);
  }
  return result;
}

function printTrace(workload: Workload, { threads = '' }: Options): void {
  const script = fileURLToPath(new URL('./trace.js', import.meta.url));
  execFileSync(process.execPath, [script, JSON.stringify(workload), threads], { stdio: 'inherit' });
}

/** One failure should not cost the hours of the others. */
async function attempt({ name }: Workload, action: () => Promise<void>): Promise<void> {
  try {
    await action();
  } catch (error) {
    console.error(`${name} failed: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}

async function runAll(workloads: Workload[], options: Options): Promise<void> {
  const results: Result[] = [];
  const scratch = mkdtempSync(join(tmpdir(), 'maxmargin-bench-'));
  for (const workload of workloads) {
    await attempt(workload, async () => {
      const result = await runWorkload(workload, options, join(scratch, workload.name));
      results.push(result);
      console.error(progressLine(result));
    });
  }
  // Last, since clearing up after a check slows the timing that follows it.
  for (const result of options.check ? results : []) {
    await attempt(result.workload, async () => {
      result.recheck = await recheck(result.workload, join(scratch, result.workload.name, 'model'));
    });
  }
  rmSync(scratch, { recursive: true });
  if (results.some((result) => faultsOf(result).length > 0)) process.exitCode = 1;
  const threads = options.threads ?? availableParallelism();
  console.log(`${cpus()[0].model}, ${threads} threads, Node ${process.versions.node}\n\n${tables(results)}`);
}

const command = new Command('npm run bench --')
  .description('Times maxmargin against its peers, and checks its answers. The status is 1 if any is wrong.')
  .argument('[names...]', 'workloads or suites (default: all but the suite "large")')
  .requiredOption('--peers <folder>', 'holds the script `run PEER WORKLOAD` and workloads.json')
  .option('--workloads <file>', 'another list of workloads, such as bench/synthetic.json')
  .option('--fastest', "runs each workload's fastestPeer, and not both peers")
  .option('--reuse', "takes the peers' times from an earlier run, where there is one")
  .option('--alone', 'runs no peer')
  .option('--trace', "prints the time of each phase and route of maxmargin's fits, and nothing else")
  .option('--threads <count>', 'for maxmargin (default: all cores, as for the peers)')
  .option('--no-check', 'skips the recomputation of the objective and the KKT gap')
  .parse();
const options = command.opts<Options>();
options.workloads ??= join(options.peers, 'workloads.json');
try {
  const workloads = selectWorkloads(options.workloads, command.args);
  for (const { data } of workloads) if (!existsSync(dataPath(data, 'test'))) writeSynthetic(data);
  if (options.trace) for (const workload of workloads) printTrace(workload, options);
  else await runAll(workloads, options);
} catch (error) {
  command.error((error as Error).message);
}
