import { count, duration, percent, significant } from '../../src/core/wording.ts';
import type { SolverName } from '../../src/index.ts';
import { boundaryCard } from '../../src/report/charts/boundary.ts';
import { colourOfRun, keyOfRun } from '../../src/report/charts/loss.ts';
import { type Content, html } from '../../src/report/html.ts';
import { renderChart } from '../../src/report/page.ts';
import { control, find, readSlider, showControl } from '../dom.ts';
import { CLASSES, FRAME, type Point } from './sketch.ts';
import type { Solution } from './solve.ts';

/** The board is all frame: the plane's units mean nothing here. */
const BARE = { axis: null, marginLeft: 0, marginRight: 0, marginTop: 0, marginBottom: 0 };

/** One side of the comparison: a solver's controls, its board and its scores. */
export class Panel {
  readonly form = find('form', find<HTMLTemplateElement>('#panel').content).cloneNode(true) as HTMLFormElement;

  constructor(solver: SolverName, position: number) {
    control(this.form, 'solver').value = solver;
    this.form.style.setProperty('--side', colourOfRun(position));
    find('.key', this.form).innerHTML = keyOfRun({ name: '', position }).source;
  }

  readSolver(): { solver: SolverName; learningRate?: number } {
    const solver = control(this.form, 'solver').value as SolverName;
    const hasRate = solver === 'gradient-descent';
    showControl(this.form, 'learningRate', hasRate);
    return { solver, learningRate: hasRate ? readSlider(this.form, 'learningRate') : undefined };
  }

  /** Draws the points with their solution, or alone above a sentence. */
  show(points: Point[], outcome: Solution | string, width: number): void {
    const isSolved = typeof outcome !== 'string';
    const { chart, body } = boundaryCard('', { ...FRAME, points }, CLASSES, isSolved ? outcome.boundary : undefined);
    find('.drawing', this.form).innerHTML = renderChart(
      { ...chart, ...BARE, width, height: 0.75 * width },
      document,
    ).source;
    find('.keys', this.form).innerHTML = html`${body}`.source;
    find('.outcome', this.form).innerHTML =
      html`${isSolved ? scoresOf(outcome, points) : html`<span>${outcome}</span>`}`.source;
  }
}

function scoresOf(solution: Solution, points: Point[]): Content {
  const { objective, converged, iterations, history, boundary, predictions, warnings } = solution;
  const right = predictions.filter((label, at) => label === points[at].label).length;
  const ringed = boundary.support.length;
  const support = solution.keepsSupportVectors ? count(ringed, 'support vector') : `${ringed} on or inside the margin`;
  const state = converged ? 'converged' : 'not converged';
  return [
    html`<span><strong>Loss ${significant(objective, 5)}</strong> · ${state} · ${count(iterations, 'iteration')}</span> `,
    html`<span>${percent(right / points.length)} right · ${support} · ${duration(history.at(-1)?.seconds ?? 0)}</span> `,
    warnings.join(' '),
  ];
}
