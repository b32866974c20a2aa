import { type PlotOptions, plot } from '@observablehq/plot';
import { type Content, html, Markup } from './html.ts';
import { STYLE } from './style.ts';

/** One titled box of a page. */
export interface Card {
  title: string;
  /** How to read it. */
  hint?: string;
  chart?: PlotOptions;
  /** What follows the chart, or stands in its place. */
  body?: Content;
  /** Whether it takes a whole row. */
  wide?: boolean;
}

export interface Page {
  title: string;
  subtitle: string;
  /** The few numbers to read first. */
  figures: Record<string, string | undefined>;
  warnings: readonly string[];
  cards: (Card | false | undefined)[];
}

/** A report has no script and fetches nothing, and tells the browser so. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

export async function renderPage({ title, subtitle, figures, warnings, cards }: Page): Promise<string> {
  const document = globalThis.document ?? (await import('linkedom/worker')).parseHTML('<html></html>').document;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy" content="${POLICY}">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
<header><h1>${title}</h1><p>${subtitle}</p></header>
<main class="cards">
${figureList(figures)}
${warningList(warnings)}
${cards.map((card) => card && renderCard(card, document))}
</main>
<footer>Made with maxmargin.</footer>
</html>
`.source;
}

export function renderCard({ title, hint, chart, body, wide }: Card, document: Document): Markup {
  const drawing = chart && renderChart({ ariaLabel: title, ...chart }, document);
  return html`<section class="card${wide && ' wide'}">
<h2>${title}</h2>${hint && html`<p class="hint">${hint}</p>`}${drawing}${body}
</section>`;
}

export function renderChart(chart: PlotOptions, document: Document): Markup {
  const look = { width: 500, height: 330, className: 'chart', style: { fontFamily: 'inherit' } };
  return new Markup(plot({ ...look, document, ...chart }).outerHTML);
}

function figureList(figures: Page['figures']): Markup {
  const items = Object.entries(figures).map(
    ([name, value]) => value && html`<div><dt>${name}</dt><dd>${value}</dd></div>`,
  );
  return html`<dl class="figures">${items}</dl>`;
}

function warningList(warnings: readonly string[]): Content {
  const items = [...new Set(warnings)].map((warning) => html`<li>${warning}</li>`);
  return items.length > 0 && html`<ul class="warnings" aria-label="Warnings">${items}</ul>`;
}
