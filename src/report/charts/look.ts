// What the charts have in common.
import { significant } from '../../core/wording.ts';
import { html, type Markup } from '../html.ts';

/** How many colours the style has for series. */
export const SERIES = 7;
export const FAINT = 'var(--faint)';

/** A guide to judge the data by, such as the diagonal. */
export const GUIDE = { stroke: FAINT, strokeWidth: 1, strokeDasharray: '4 4' } as const;

/** Room for labelled axes on the left and at the bottom. */
export const MARGINS = { marginLeft: 52, marginRight: 14, marginTop: 28, marginBottom: 42 } as const;

export function colourOf(series: number): string {
  return `var(--series-${series % SERIES})`;
}

/** Series differ in shape too, for those who cannot tell the colours apart. */
const SHAPES = [
  { symbol: 'circle', glyph: '●' },
  { symbol: 'triangle', glyph: '▲' },
  { symbol: 'square', glyph: '■' },
  { symbol: 'diamond', glyph: '◆' },
  { symbol: 'star', glyph: '★' },
  { symbol: 'cross', glyph: '✚' },
] as const;

export function shapeOf(series: number): (typeof SHAPES)[number] {
  return SHAPES[series % SHAPES.length];
}

/** One entry of a legend. */
export function key(name: string, colour = 'inherit', glyph = '━━'): Markup {
  return html`<b style="color: ${colour}" aria-hidden="true">${glyph}</b>${name}`;
}

export function legend(keys: (Markup | false)[]): Markup {
  return html`<ul class="legend">${keys.map((entry) => entry && html`<li>${entry}</li>`)}</ul>`;
}

/** A name cut to fit on an axis. */
export function shortened(name: string, most = 24): string {
  const characters = [...name.replace(/\s+/g, ' ')];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('');
}

/** About the pixels that the longest of these names takes. */
export function widthOf(names: readonly string[]): number {
  return 7 * Math.max(1, ...names.map((name) => shortened(name).length));
}

/** A parameter's value, in few characters. */
export function compact(value: number): string {
  const size = Math.abs(value);
  return size >= 1e5 || (size > 0 && size < 1e-3)
    ? value.toExponential(1).replace(/\.0|\+/g, '')
    : significant(value, 3);
}
