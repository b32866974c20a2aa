import { extent } from '../../core/statistics.ts';
import { significant, whole } from '../../core/wording.ts';

const WIDTH = 48;
const HEIGHT = 5;
/** A Braille character is two dots wide and four high. This is the bit of each dot, as [row][column]. */
const DOTS = [
  [0x01, 0x08],
  [0x02, 0x10],
  [0x04, 0x20],
  [0x40, 0x80],
];

/** A small curve of positive values by iteration, on a logarithmic scale, in Braille dots. */
export function lossCurve(history: readonly { iteration: number; primal: number }[]): string | undefined {
  const points = history.filter(({ primal }) => primal > 0 && Number.isFinite(primal));
  if (points.length < 2) return undefined;
  const [first, last] = [points[0].iteration, points[points.length - 1].iteration];
  const [low, high] = extent(points.map(({ primal }) => primal));
  const dots = points.map(({ iteration, primal }) => ({
    x: ((iteration - first) / (last - first || 1)) * (2 * WIDTH - 1),
    y: (Math.log(high / primal) / (Math.log(high / low) || 1)) * (4 * HEIGHT - 1),
  }));

  const labels = { 0: significant(high), [HEIGHT - 1]: significant(low) };
  const lines = draw(dots).map((line, row) => `${(labels[row] ?? '').padStart(11)} ${labels[row] ? '┤' : '│'}${line}`);
  const axis = `${' '.repeat(13)}${whole(first).padEnd(8)}${`iteration ${whole(last)}`.padStart(WIDTH - 8)}`;
  return [...lines, axis].join('\n');
}

/** Joins the dots by straight lines. */
function draw(dots: { x: number; y: number }[]): string[] {
  const cells = Array.from({ length: HEIGHT }, () => new Uint8Array(WIDTH));
  for (let k = 1; k < dots.length; k++) {
    const [from, to] = [dots[k - 1], dots[k]];
    const steps = Math.ceil(Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y), 1));
    for (let step = 0; step <= steps; step++) {
      const x = Math.round(from.x + ((to.x - from.x) * step) / steps);
      const y = Math.round(from.y + ((to.y - from.y) * step) / steps);
      cells[y >> 2][x >> 1] |= DOTS[y & 3][x & 1];
    }
  }
  return cells.map((row) =>
    Array.from(row, (bits) => (bits ? String.fromCharCode(0x2800 + bits) : ' '))
      .join('')
      .trimEnd(),
  );
}
