import { find } from '../dom.ts';
import type { Learnt } from './learn.ts';

const result = find('#result');

/** The report becomes part of the page, which has its style already. */
export function showResult({ model, report }: Learnt, fileName: string): void {
  const stem = fileName.replace(/\.[^.]*$/, '');
  offer('#model-link', `${stem}.model`, model);
  offer('#report-link', `${stem}.html`, report);
  const page = new DOMParser().parseFromString(report, 'text/html');
  find('#report').replaceChildren(...find('main', page).children);
  find('#report-title').textContent = page.title;
  find('#report-subtitle').textContent = find('header p', page).textContent;
  result.hidden = false;
  result.focus({ preventScroll: true });
  result.scrollIntoView();
}

export function hideResult(): void {
  result.hidden = true;
}

function offer(selector: string, name: string, contents: BlobPart): void {
  const link = find<HTMLAnchorElement>(selector);
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  link.download = name;
}
