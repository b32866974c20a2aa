import type { RenderFunction } from '@observablehq/plot';

/** Outlines of radius r, from their centre. */
export const OUTLINES = {
  circle: (r: number): string => `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
  triangle: (r: number): string => `m0,${-1.5 * r}l${1.25 * r},${2.25 * r}h${-2.5 * r}z`,
};

/**
 * Many points as one path. Plot's dots are an element each, which is most of a redraw's time and of a report's size.
 * The chart must state its scales' domains.
 */
export function pointsMark(
  points: readonly { x: number; y: number }[],
  outline: string,
  attributes: Record<string, string | number>,
): RenderFunction {
  return (_index, scales, _values, _dimensions, { document }) => {
    const path = document.createElementNS('http://www.w3.org/2000/svg', 'path');
    const d = points.map(({ x, y }) => `M${scales.x?.(x).toFixed(1)},${scales.y?.(y).toFixed(1)}${outline}`).join('');
    for (const [name, value] of Object.entries({ ...attributes, d })) path.setAttribute(name, String(value));
    return path;
  };
}
