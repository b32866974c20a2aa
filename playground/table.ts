// The lower half of the page: from a person's file to a report and a model.
import { deservesImportances } from '../src/analysis/explanation/importance.ts';
import { count } from '../src/core/wording.ts';
import { isTable } from '../src/data/table.ts';
import { evaluate, explain, MaxMarginError, type Progress, parseDataset, split, train, tune } from '../src/index.ts';
import { modelReport } from '../src/report/index.ts';
import { chooseTask } from '../src/train/task.ts';
import { control, find } from './dom.ts';

const form = find<HTMLFormElement>('#table');
const [chooser, target, search, start, cancel] = ['file', 'target', 'search', 'train', 'cancel'].map((name) =>
  control(form, name),
);
const bar = find<HTMLProgressElement>('progress');
const frame = find<HTMLIFrameElement>('#report');
let current = new AbortController();

export function startTable(): void {
  const onFile = () => attempt(openFile);
  chooser.addEventListener('change', onFile);
  cancel.addEventListener('click', () => current.abort());
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void attempt(trainOnFile);
  });
  document.addEventListener('dragover', (event) => event.preventDefault());
  document.addEventListener('drop', (event) => {
    event.preventDefault();
    if (!event.dataTransfer?.files.length) return;
    chooser.files = event.dataTransfer.files;
    form.scrollIntoView();
    void onFile();
  });
}

/** Does one thing to the chosen file, in place of whatever was under way, and says how it went. */
async function attempt(action: (file: File, signal: AbortSignal) => Promise<string>): Promise<void> {
  const file = chooser.files?.[0];
  if (!file) return;
  current.abort();
  const own = new AbortController();
  current = own;
  show(true, 'Working…');
  const message = await action(file, own.signal).catch((error: Error) => {
    if (!(error instanceof MaxMarginError)) reportError(error);
    return error.message;
  });
  if (current === own) show(false, message);
}

function show(working: boolean, message: string): void {
  find('#message').textContent = message;
  bar.removeAttribute('value');
  bar.hidden = cancel.hidden = !working;
  if (working) frame.hidden = find('#downloads').hidden = true;
}

async function openFile(file: File): Promise<string> {
  const choices = target as Element;
  choices.replaceChildren();
  start.disabled = target.disabled = true;
  const data = await parseDataset(await file.arrayBuffer());
  const names = isTable(data.x) ? (data.x.header ?? []) : [];
  choices.replaceChildren(...names.map((name) => new Option(name, name, false, name === data.target)));
  target.disabled = names.length === 0;
  start.disabled = false;
  return `Read ${file.name}. ${target.disabled ? 'Now train.' : 'Choose the column to predict, then train.'}`;
}

async function trainOnFile(file: File, signal: AbortSignal): Promise<string> {
  const data = await parseDataset(await file.arrayBuffer(), { target: target.value || undefined });
  const { task, warning } = chooseTask(data);
  const parts = split(data);
  const options = {
    signal,
    probability: true,
    onProgress: ({ fraction }: Progress) => bar.setAttribute('value', String(fraction)),
  };
  const tuned = search.checked ? await tune(task, parts.train, options) : undefined;
  const model = tuned?.model ?? (await train(task, parts.train, options));
  const report = await modelReport({
    model,
    search: tuned,
    notes: warning ? [warning] : [],
    evaluation: evaluate(model, parts.test, { curves: true }),
    scoredOn: `rows of ${file.name} that were held out from training`,
    importances: deservesImportances(model.data) ? await explain(model, parts.test, { signal }) : undefined,
  });
  const stem = file.name.replace(/\.[^.]*$/, '');
  offer('#model-link', `${stem}.model`, model.toBytes());
  offer('#report-link', `${stem}.html`, report);
  frame.srcdoc = report;
  frame.hidden = find('#downloads').hidden = false;
  return `Trained on ${count(parts.train.y.length, 'row')}, and scored on the other ${parts.test.y.length}.`;
}

function offer(selector: string, name: string, contents: BlobPart): void {
  const link = find<HTMLAnchorElement>(selector);
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  link.download = name;
}
