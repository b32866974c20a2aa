// The upper half of the page: one problem, and two panels that solve it.
import { count, duration } from '../src/core/wording.ts';
import type { ClassifierOptions, KernelName } from '../src/index.ts';
import { lossCard, type Run } from '../src/report/charts/loss.ts';
import { html } from '../src/report/html.ts';
import { renderCard } from '../src/report/page.ts';
import { listenToBoard } from './board.ts';
import { control, find, readSlider } from './dom.ts';
import { updatePanel } from './panel.ts';
import { type Point, samplePoints, touched } from './sketch.ts';

/** How long a change waits for the redraw that is under way, before that one is given up. */
const PATIENCE_MS = 300;

const form = find<HTMLFormElement>('#problem');
const curves = find('#curves');
const panels = ['smo', 'platt-smo'].map(addPanel);
let points = chosenSample();
let stale = false;
let underWay: AbortController | undefined;

function addPanel(solver: string): HTMLFormElement {
  const panel = find('form', find<HTMLTemplateElement>('#panel').content).cloneNode(true) as HTMLFormElement;
  control(panel, 'solver').value = solver;
  panel.addEventListener('input', refresh);
  listenToBoard(find('.board', panel), (x, y) => {
    points = touched(points, control(form, 'tool').value, x, y);
    void refresh();
  });
  curves.before(panel);
  return panel;
}

function chosenSample(): Point[] {
  return samplePoints(control(form, 'sample').value, Number(control(form, 'points').value));
}

function readProblem(): ClassifierOptions {
  const type = control(form, 'kernel').value as KernelName;
  const gamma = readSlider(form, 'gamma', type !== 'linear' && type !== 'cosine');
  // With no constant term, a cubic's boundary could only be symmetric about the origin.
  const kernel = type === 'polynomial' ? { type, gamma, coef0: 1 } : gamma ? { type: type as 'rbf', gamma } : type;
  return { kernel, cost: readSlider(form, 'cost') };
}

/** Changes that come during a redraw wait for it, and are then drawn together. */
async function refresh(): Promise<void> {
  stale = true;
  const earlier = underWay;
  if (earlier) return void setTimeout(() => earlier.abort(), PATIENCE_MS);
  form.ariaBusy = 'true';
  try {
    while (stale) {
      stale = false;
      underWay = new AbortController();
      await redraw(underWay.signal);
    }
  } finally {
    underWay = undefined;
    form.ariaBusy = 'false';
  }
}

async function redraw(signal: AbortSignal): Promise<void> {
  const began = performance.now();
  // Read first, since after a change to the page it would cost a layout.
  const width = find('.drawing').clientWidth;
  const problem = { ...readProblem(), signal };
  const runs: Run[] = [];
  const shown = points;
  // In turn, so that neither solver's time includes the other's.
  for (const panel of panels) {
    const run = await updatePanel(panel, shown, problem, width);
    if (run) runs.push(run);
  }
  if (signal.aborted) return;
  const cards = runs.length > 0 ? [lossCard(runs, 'iteration'), lossCard(runs, 'time')] : [];
  const drawn = cards.map((card) => renderCard({ ...card, chart: { ...card.chart, width, height: 220 } }, document));
  curves.innerHTML = html`${drawn}`.source;
  const time = duration((performance.now() - began) / 1000);
  find('#status').textContent = `${count(shown.length, 'point')}, trained and drawn in ${time}.`;
}

export function startExperiment(): Promise<void> {
  form.addEventListener('input', ({ target }) => {
    const { name } = target as HTMLInputElement;
    if (name === 'sample' || name === 'points') points = chosenSample();
    if (name !== 'tool') void refresh();
  });
  return refresh();
}
