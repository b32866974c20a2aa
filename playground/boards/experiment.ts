// The upper half of the page: one problem, and two panels that solve it.
import { count, duration } from '../../src/core/wording.ts';
import type { ClassifierOptions, KernelName, KernelOption } from '../../src/index.ts';
import { KERNEL_PARAMETERS } from '../../src/train/kernel-option.ts';
import { boardRewordings, reworded } from '../advice.ts';
import { control, find, readSlider, showControl } from '../dom.ts';
import { listenToBoard } from './board.ts';
import { comparisonOf, type Side } from './comparison.ts';
import { Drawing } from './drawing.ts';
import { Panel } from './panel.ts';
import { solve } from './solve.ts';

/** How long the last problem's picture may stay, and how long a change waits for the redraw that is under way. */
const PATIENCE_MS = 300;

const form = find<HTMLFormElement>('#problem');
const comparison = find('#comparison');
const status = find('#status');
const panels = [new Panel('smo', 0), new Panel('platt-smo', 1)];
const drawing = new Drawing(form, refresh);
let stale = false;
let underWay: AbortController | undefined;

/** Shows the controls of the kernel's own parameters alone, and reads them. */
function readProblem(): ClassifierOptions {
  const type = control(form, 'kernel').value as KernelName;
  const values = {
    gamma: readSlider(form, 'gamma'),
    degree: readSlider(form, 'degree'),
    coef0: readSlider(form, 'coef0'),
    smoothness: Number(control(form, 'smoothness').value),
  };
  for (const name in values) showControl(form, name, name in KERNEL_PARAMETERS[type]);
  const own = Object.entries(values).filter(([name]) => name in KERNEL_PARAMETERS[type]);
  return { kernel: { type, ...Object.fromEntries(own) } as KernelOption, cost: readSlider(form, 'cost') };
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
  const width = find('.board').clientWidth;
  const { points } = drawing;
  const problem = readProblem();
  const solvers = panels.map((panel) => panel.readSolver());
  const cost = control(form, 'cost');
  const advice = boardRewordings({ isCostAtMost: cost.value === cost.max });

  const waiting = new Set(panels);
  const showWaiting = (): void => {
    for (const panel of waiting) panel.show(points, 'Training…', width);
    comparison.replaceChildren();
    status.textContent = `${count(points.length, 'point')}, training…`;
  };
  const timer = setTimeout(showWaiting, PATIENCE_MS);
  const sides: Side[] = [];
  try {
    // In turn, so that neither solver's time includes the other's.
    for (const [position, panel] of panels.entries()) {
      const { solver, learningRate } = solvers[position];
      const outcome = await solve(points, { ...problem, solver, learningRate, signal });
      if (signal.aborted) return showWaiting();
      if (typeof outcome !== 'string') {
        outcome.warnings = outcome.warnings.map((warning) => reworded(warning, advice));
        sides.push({ ...outcome, solver, position, name: [solver, learningRate].join(' ').trim() });
      }
      panel.show(points, outcome, width);
      waiting.delete(panel);
    }
  } finally {
    clearTimeout(timer);
  }
  comparison.innerHTML = comparisonOf(sides).source;
  status.textContent = `${count(points.length, 'point')}, trained and drawn in ${duration((performance.now() - began) / 1000)}.`;
}

export function startExperiment(): Promise<void> {
  for (const panel of panels) {
    panel.form.addEventListener('input', refresh);
    listenToBoard(find('.board', panel.form), drawing);
    comparison.before(panel.form);
  }
  form.addEventListener('input', ({ target }) => {
    // The drawing has its own listener for the sample, and a tool changes nothing until it is used.
    if (!['sample', 'tool'].includes((target as HTMLInputElement).name)) void refresh();
  });
  return refresh();
}
