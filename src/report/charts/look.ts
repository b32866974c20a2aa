// What the charts have in common.
import { significant, whole } from '../../core/wording.ts';
import { html, type Markup } from '../html.ts';

/** How many colours the style has for series. */
export const SERIES = 7;
export const FAINT = 'var(--faint)';

/** A guide to judge the data by, such as the diagonal. */
export const GUIDE = { stroke: FAINT, strokeWidth: 1, strokeDasharray: '4 4' } as const;

/** Room for labelled axes on the left and at the bottom, at the larger text of a phone too. */
export const MARGINS = { marginLeft: 68, marginRight: 22, marginTop: 34, marginBottom: 52 } as const;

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

/** Says so when a chart draws only some of the rows. */
export function sampleHint(shown: number, rows: number): string {
  return shown < rows ? ` A sample of ${whole(shown)} of the ${whole(rows)} rows is drawn.` : '';
}

/** A parameter's value, in few characters. */
export function compact(value: number): string {
  const size = Math.abs(value);
  return size >= 1e5 || (size > 0 && size < 1e-3)
    ? value.toExponential(1).replace(/\.0|\+/g, '')
    : significant(value, 3);
}
