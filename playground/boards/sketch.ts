// The points that are drawn, and the plane that they lie in.
import type { Plane } from '../../src/analysis/results.ts';
import { generateSamples, type SampleShape } from '../../src/data/samples.ts';

export type Point = Plane['points'][number];

/** A tool is a class or the eraser. */
export interface Touch {
  tool: string;
  x: number;
  y: number;
}

/** A sample, and what a person has done to it. */
export interface Sketch {
  sample: string;
  touches: readonly Touch[];
}

export const CLASSES = ['A', 'B'];
export const FRAME = { names: ['x', 'y'], x: [-3.2, 3.2], y: [-2.4, 2.4], size: 64 } satisfies Omit<Plane, 'points'>;

/** How noisy each sample is, and the centre and zoom that suit it to the frame. */
const SAMPLES = {
  moons: { noise: 0.2, centre: [0.5, 0.25], zoom: 1.6 },
  circles: { noise: 0.13, centre: [0, 0], zoom: 1.7 },
  linear: { noise: 0.25, centre: [0, 0], zoom: 0.75 },
  blobs: { noise: 1.1, centre: [0, 0.7], zoom: 0.45 },
} satisfies Partial<Record<SampleShape, unknown>>;

/** The share of the way to the frame that a sample's farthest point may go. */
const REACH = 0.96;
const ERASER_RADIUS = 0.25;

/** The sketch's points, when its sample has this many. */
export function pointsOf({ sample, touches }: Sketch, rows: number): Point[] {
  return touches.reduce(touched, sample in SAMPLES ? samplePoints(sample as keyof typeof SAMPLES, rows) : []);
}

function samplePoints(shape: keyof typeof SAMPLES, rows: number): Point[] {
  const { noise, centre, zoom } = SAMPLES[shape];
  const { x, y } = generateSamples(shape, { rows, noise, seed: 1 });
  const offsets = x.values.map((value, at) => value - centre[at % 2]);
  const fitting = offsets.map((offset, at) => (REACH * (at % 2 ? FRAME.y : FRAME.x)[1]) / Math.abs(offset));
  const scale = Math.min(zoom, ...fitting);
  return y.map((label, row) => ({
    x: scale * offsets[2 * row],
    y: scale * offsets[2 * row + 1],
    label: CLASSES[label % 2],
  }));
}

function touched(points: Point[], { tool, x, y }: Touch): Point[] {
  if (CLASSES.includes(tool)) return [...points, { x, y, label: tool }];
  return points.filter((point) => Math.hypot(point.x - x, point.y - y) > ERASER_RADIUS);
}
