// The points that are drawn, and the plane that they lie in.
import type { Plane } from '../src/analysis/results.ts';
import { generateSamples, type SampleShape } from '../src/data/samples.ts';

export type Point = Plane['points'][number];

export const CLASSES = ['A', 'B'];
export const FRAME = { names: ['x', 'y'], x: [-3.2, 3.2], y: [-2.4, 2.4], size: 64 } satisfies Omit<Plane, 'points'>;

/** How noisy each sample is, and the centre and zoom that fit it in the frame. */
const SAMPLES = {
  moons: { noise: 0.2, centre: [0.5, 0.25], zoom: 1.6 },
  circles: { noise: 0.13, centre: [0, 0], zoom: 1.7 },
  linear: { noise: 0.25, centre: [0, 0], zoom: 0.75 },
  blobs: { noise: 1.1, centre: [0, 0.7], zoom: 0.45 },
} satisfies Partial<Record<SampleShape, unknown>>;

const ERASER_RADIUS = 0.25;

export function samplePoints(name: string, rows: number): Point[] {
  if (!(name in SAMPLES)) return [];
  const shape = name as keyof typeof SAMPLES;
  const { noise, centre, zoom } = SAMPLES[shape];
  const { x, y } = generateSamples(shape, { rows, noise, seed: 1 });
  const along = (row: number, axis: number) => zoom * (x.values[2 * row + axis] - centre[axis]);
  return y.map((label, row) => ({ x: along(row, 0), y: along(row, 1), label: CLASSES[label % 2] }));
}

/** The points after a touch with a tool, which is a class or the eraser. */
export function touched(points: Point[], tool: string, x: number, y: number): Point[] {
  if (CLASSES.includes(tool)) return [...points, { x, y, label: tool }];
  return points.filter((point) => Math.hypot(point.x - x, point.y - y) > ERASER_RADIUS);
}
