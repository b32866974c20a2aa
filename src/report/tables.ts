import { type Content, html, type Markup } from './html.ts';

/** Each row starts with its own heading. Cells stand on the right unless they are `prose`. */
export function table(header: string[], rows: Content[][], kind: 'numbers' | 'prose' = 'numbers'): Markup {
  const line = ([name, ...cells]: Content[]) =>
    html`<tr><th scope="row">${breakable(name)}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  return scrolling(html`<table class="${kind}">
${header.length > 0 && html`<thead><tr>${header.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>`}
<tbody>${rows.map(line)}</tbody>
</table>`);
}

/** A table of names and values. A pair with no value is left out. */
export function factTable(facts: Record<string, string | undefined>): Markup {
  return table(
    [],
    Object.entries(facts).filter(([, value]) => value !== undefined),
    'prose',
  );
}

/** Lets a name such as `bill_length` or `billLength` wrap between its words. */
export function breakable(name: Content): Content {
  if (typeof name !== 'string') return name;
  return name.split(/(?<=[_/]|\D\.)|(?<=\p{Ll})(?=\p{Lu})/u).map((word, at) => [at > 0 && html`<wbr>`, word]);
}

/** What is too wide for a phone scrolls sideways, by keyboard too. */
export function scrolling(content: Markup): Markup {
  return html`<div class="scroll" tabindex="0">${content}</div>`;
}
