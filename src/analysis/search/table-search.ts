// The search of a table. Beside the parameters, it chooses the kernel, the columns' transforms and weights, what texts
// are split into, and the target's transform. It settles one matter after another, each from the best point so far.

import { type Control, isPast } from '../../core/steps.ts';
import { type Choices, PARAMETERS, type Point } from '../results.ts';
import type { Study } from '../validation/study.ts';
import { defaultsOn } from './axes.ts';
import { isFree } from './grid.ts';
import { type KernelStart, startingPoint } from './kernel-starts.ts';
import { during, finish, foldsHolding, inBatches, inRounds, race, type Work } from './race.ts';
import type { Scoreboard } from './scoreboard.ts';
import type { Strategy } from './strategies.ts';
import { type Alternatives, choicesFor, kernelsFor } from './table-choices.ts';
import { noiseOf, scaled, stepsFromBest, stridesFrom } from './table-steps.ts';

/** Points are compared on the first folds that hold this many rows. A label tells less than a number does. */
const ROWS_TO_COMPARE = { classify: 3000, regress: 1200 };
/** Until a regression's error is known. */
const USUAL_NOISE = 0.3;

/** Undefined unless the data is a table, and the user has left some of this to the search. */
export function tableSearch(study: Study): Strategy | undefined {
  const { whole, settings, options } = study;
  const isPlain =
    settings.task !== 'one-class' && settings.nu === undefined && !settings.landmarks && settings.cost !== Infinity;
  if (whole.encoder?.kind !== 'table' || options.scale === 'none' || !isPlain) return undefined;
  const choices = choicesFor(study, whole.encoder);
  const kernels = kernelsFor(study, whole.encoder);
  const isOpen = options.kernel === undefined || Object.keys(choices).length > 0;
  return isOpen && kernels.length > 0 ? new TableSearch(study, kernels, choices) : undefined;
}

class TableSearch implements Strategy {
  readonly trustsSample = true;
  readonly isThrifty = true;
  private readonly study: Study;
  private readonly task: 'classify' | 'regress';
  private readonly kernels: KernelStart[];
  private readonly choices: Alternatives;

  constructor(study: Study, kernels: KernelStart[], choices: Alternatives) {
    [this.study, this.kernels, this.choices] = [study, kernels, choices];
    this.task = study.whole.classes.length > 0 ? 'classify' : 'regress';
  }

  defaults({ study }: Scoreboard): Point {
    const free = PARAMETERS.filter((name) => isFree(name, study.settings)).map((name) => ({ name }));
    const plain: Choices = { scale: 'auto', reweight: 0, ngrams: 'words', targetTransform: 'none' };
    const chosen = Object.entries(plain).filter(([name]) => name in this.choices);
    return {
      ...(study.options.kernel === undefined && { kernel: 'rbf' }),
      ...Object.fromEntries(chosen),
      ...defaultsOn(study, free),
    };
  }

  /** The best weight of ‖w‖² beside the mean loss, 1 / (rows × cost), falls about as the root of the rows. */
  carry(point: Point, share: number): Point {
    return scaled(point, [1, Math.sqrt(share)]);
  }

  upward(point: Point): Point[] {
    return [scaled(point, [2, 1])];
  }

  async explore(board: Scoreboard, control: Control): Promise<void> {
    const end = foldsHolding(board, ROWS_TO_COMPARE[this.task]);
    const racing: Work = async (batch, own) => {
      await race(board, batch, own, end);
      board.favourite = board.rankingAfter(end)[0];
    };
    /** Tries these kernels under each of these choices. */
    const attempt = async (all: Choices[], kernels: KernelStart[], noise: number, own: Control): Promise<void> => {
      const points: Point[] = [];
      for (const choices of all) {
        if (isPast(own.deadline)) break;
        const prepared = await board.preparedAt(choices, own);
        for (const start of kernels) points.push({ ...choices, ...startingPoint(start, prepared, noise, this.study) });
      }
      await inBatches(board, board.enter(points), own, racing);
    };

    const likeliest: Choices = Object.fromEntries(Object.entries(this.choices).map(([name, [value]]) => [name, value]));
    const openings = [likeliest, ...this.varied(likeliest, 'targetTransform'), ...this.varied(likeliest, 'ngrams')];
    await attempt(openings, this.kernels.slice(0, 1), USUAL_NOISE, during(control, 0, 0.15));
    const first = board.favourite;
    const chosen: Choices = Object.fromEntries(
      Object.entries(likeliest).map(([name, value]) => [name, first?.parameters[name as keyof Choices] ?? value]),
    );
    const noise = (first && noiseOf(board, first)) ?? USUAL_NOISE;
    const plain = board.enter([this.defaults(board)]);
    await inBatches(board, plain, during(control, 0.15, 0.2), racing);
    await attempt([chosen, ...this.varied(chosen, 'reweight')], this.kernels, noise, during(control, 0.2, 0.5));
    if (plain.length > 0)
      await inRounds(board, stridesFrom(board, plain[0], end, noise), during(control, 0.5, 0.6), racing);
    await inRounds(board, stepsFromBest(board, end), during(control, 0.6, 0.8), racing);
    await finish(board, board.favourite, end, during(control, 0.8, 1));
  }

  private varied(choices: Choices, name: keyof Choices): Choices[] {
    return (this.choices[name] ?? []).map((value) => ({ ...choices, [name]: value }));
  }
}
