import type { SingleBar } from 'cli-progress';
import type { Progress } from '../core/steps.ts';
import { count, duration, significant } from '../core/wording.ts';
import { say } from './terminal.ts';

/** Work shorter than this shows no bar, and does not pay for loading one. */
const QUIET_MS = 300;
/** An estimate made sooner than this is mostly noise. */
const SETTLED_SECONDS = 3;
const LONG_SECONDS = 60;

export interface ProgressLine {
  /** What is going on, such as "Training". */
  label: string;
  /** Another way and its time, said once if the work is going to take long and twice that time, on a terminal or not. */
  shortcut?: { advice: string; seconds: number };
}

/**
 * Runs the work under a progress bar, when standard error is a terminal.
 *
 * @example
 * await withProgress({ label: 'Training' }, (onProgress) => trainClassifier(data, { onProgress }));
 */
export async function withProgress<Result>(
  line: ProgressLine,
  work: (onProgress: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  const describe = describer(line);
  let bar: SingleBar | undefined;
  let ended = false;
  const showBar = async () => {
    const { SingleBar } = await import('cli-progress');
    if (ended) return;
    const format = `${line.label} {bar} {percentage}% in {duration_formatted}  {detail}`;
    const look = { barsize: 20, barCompleteChar: '█', barIncompleteChar: '░' };
    bar = new SingleBar({ format, ...look, clearOnComplete: true, linewrap: true, forceRedraw: true });
    bar.start(1, 0, { detail: '' });
  };
  const timer = process.stderr.isTTY ? setTimeout(showBar, QUIET_MS) : undefined;
  try {
    return await work((progress) => {
      const detail = describe(progress);
      bar?.update(progress.fraction, { detail });
    });
  } finally {
    ended = true;
    clearTimeout(timer);
    bar?.stop();
  }
}

/** Turns each report into the text beside the bar. */
function describer({ shortcut }: ProgressLine): (progress: Progress) => string {
  const start = performance.now();
  let advised = false;
  return ({ fraction, gap, pass }) => {
    const elapsed = (performance.now() - start) / 1000;
    const left = elapsed > SETTLED_SECONDS && fraction > 0 ? (elapsed * (1 - fraction)) / fraction : 0;
    // The gap of a large problem may rise for a long time before it falls, and until then there is no estimate.
    const long = Math.max(LONG_SECONDS, 2 * (shortcut?.seconds ?? 0));
    const isLong = left > long || (fraction === 0 && elapsed > long / 4);
    if (shortcut && isLong && !advised) {
      advised = true;
      say('note', `This may take ${left > 0 ? `another ${duration(left)}` : 'many minutes'}. ${shortcut.advice}`);
    }
    const parts = [
      left >= 1 && `about ${duration(left)} left`,
      gap !== undefined && `gap ${significant(gap, 2)}`,
      pass && `${count(pass.changed, 'pair')} changed in a pass over ${pass.kind} rows`,
    ];
    return parts.filter(Boolean).join(', ');
  };
}
