import { boundaryOf } from '../src/analysis/comparison/plane.ts';
import type { SolverRun } from '../src/analysis/results.ts';
import { count, duration, percent } from '../src/core/wording.ts';
import { type ClassifierOptions, MaxMarginError, type SolverName, trainClassifier } from '../src/index.ts';
import { boundaryCard } from '../src/report/charts/boundary.ts';
import type { Run } from '../src/report/charts/loss.ts';
import { html } from '../src/report/html.ts';
import { renderChart } from '../src/report/page.ts';
import { control, find, readSlider } from './dom.ts';
import { CLASSES, FRAME, type Point } from './sketch.ts';

/** A hard setting is shown as it stands after this many seconds. */
const TIME_LIMIT = 15;

/** The board is all frame: the plane's units mean nothing here. */
const BARE = { axis: null, marginLeft: 0, marginRight: 0, marginTop: 0, marginBottom: 0 };

interface Outcome {
  run?: Run;
  boundary?: SolverRun['boundary'];
  headline: string;
  remarks?: readonly string[];
}

/** Trains with the panel's solver and draws what came of it. There is no run when it could not train. */
export async function updatePanel(
  panel: HTMLFormElement,
  points: Point[],
  problem: ClassifierOptions,
  width: number,
): Promise<Run | undefined> {
  const solver = control(panel, 'solver').value as SolverName;
  const learningRate = readSlider(panel, 'learningRate', solver === 'gradient-descent');
  const { run, boundary, headline, remarks = [] } = await solve(points, { ...problem, solver, learningRate });
  if (problem.signal?.aborted) return undefined;
  const { chart, body } = boundaryCard(`The boundary by ${solver}`, { ...FRAME, points }, CLASSES, boundary);
  const drawing = renderChart({ ...chart, ...BARE, width, height: 0.75 * width }, document);
  find('.drawing', panel).innerHTML = html`${drawing}${body}`.source;
  find('.outcome', panel).innerHTML = html`<strong>${headline}</strong>${remarks.join(' ')}`.source;
  return run;
}

async function solve(points: Point[], options: ClassifierOptions): Promise<Outcome> {
  const data = { x: points.map(({ x, y }) => [x, y]), y: points.map(({ label }) => label) };
  if (new Set(data.y).size < CLASSES.length) return { headline: 'Draw some points of each class.' };
  try {
    const model = await trainClassifier(data, { ...options, history: true, timeLimit: TIME_LIMIT });
    const { iterations, warnings } = model.training;
    const [history = []] = model.training.history ?? [];
    const right = model.predict(data.x).filter((label, row) => label === data.y[row]).length;
    const facts = [
      `${percent(right / points.length)} right`,
      model.supportVectors && count(model.supportRows.length, 'support vector'),
      count(iterations, 'iteration'),
      duration(history.at(-1)?.seconds ?? 0),
    ];
    return {
      run: { name: [options.solver, options.learningRate].join(' ').trim(), history },
      boundary: boundaryOf(model, { ...FRAME, points }),
      headline: facts.filter(Boolean).join(' · '),
      remarks: warnings,
    };
  } catch (error) {
    if (error instanceof MaxMarginError) return { headline: error.message };
    throw error;
  }
}
