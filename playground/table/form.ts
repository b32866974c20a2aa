// The lower half of the page, in steps: open a file, read it, say what to learn, and train.
import { type Dataset, MaxMarginError, type ReadOptions } from '../../src/index.ts';
import { reworded, TABLE_REWORDINGS } from '../advice.ts';
import { control, find, offerChoices } from '../dom.ts';
import { learn } from './learn.ts';
import { forgetTarget, offerProblem, readProblem } from './problem.ts';
import { readContents, sheetNames } from './read.ts';
import { hideResult, showResult } from './result.ts';

/** One step of the work. It gives what to tell the person. */
type Step = (signal: AbortSignal) => Promise<string[]> | string[];

const fileForm = find<HTMLFormElement>('#file');
const form = find<HTMLFormElement>('#model');
const message = find('#message');
const bar = find<HTMLProgressElement>('progress');
let current = new AbortController();
/** The bytes are kept, since a browser refuses to read a file again once it has been edited. */
let file: { name: string; bytes: ArrayBuffer };
let contents: Dataset;

export function startTable(): void {
  const chooser = control(fileForm, 'file');
  const open = (chosen?: File) => chosen && attempt((signal) => openFile(chosen, signal));
  chooser.addEventListener('change', () => {
    void open(chooser.files?.[0]);
    // Choosing the same file again, after an edit, is then a change too.
    chooser.value = '';
  });
  document.addEventListener('dragover', (event) => event.preventDefault());
  document.addEventListener('drop', (event) => {
    event.preventDefault();
    if (open(event.dataTransfer?.files[0])) find('#table').scrollIntoView();
  });
  find('#reading').addEventListener('change', () => attempt(readFile));
  form.addEventListener('change', ({ target }) => {
    if (target === control(form, 'target')) forgetTarget(form);
    void attempt(() => readProblem(form, contents).remarks);
  });
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void attempt(trainModel);
  });
  find('#cancel').addEventListener('click', () => current.abort());
}

/** Takes a step in place of whatever was under way, and says how it went. */
async function attempt(step: Step): Promise<void> {
  current.abort();
  const own = new AbortController();
  current = own;
  hideResult();
  show(true, 'Reading…');
  let outcome: string[];
  try {
    outcome = await step(own.signal);
  } catch (error) {
    if (!own.signal.aborted && !(error instanceof MaxMarginError)) reportError(error);
    outcome = [own.signal.aborted ? 'Cancelled.' : (error as Error).message];
  }
  if (current === own) show(false, outcome.map((text) => reworded(text, TABLE_REWORDINGS)).join(' '));
}

function show(working: boolean, text: string): void {
  message.textContent = text;
  bar.removeAttribute('value');
  find('#working').hidden = !working;
}

async function openFile(chosen: File, signal: AbortSignal): Promise<string[]> {
  form.hidden = find('#reading').hidden = true;
  find('#file-name').textContent = chosen.name;
  const bytes = await chosen.arrayBuffer().catch(() => {
    throw new MaxMarginError('file', `Could not open ${chosen.name}. If it is a folder, choose a file in it.`);
  });
  const sheets = await sheetNames(bytes);
  signal.throwIfAborted();
  file = { name: chosen.name, bytes };
  fileForm.reset();
  offerChoices(fileForm, 'sheet', sheets.length > 0 ? ['auto', ...sheets] : []);
  find('#reading').hidden = false;
  return readFile(signal);
}

function readOptions(): ReadOptions {
  const chosen = [...find('#reading').querySelectorAll('select')].filter(({ selectedIndex }) => selectedIndex > 0);
  return Object.fromEntries(chosen.map(({ name, value }) => [name, name === 'header' ? value === 'names' : value]));
}

async function readFile(signal: AbortSignal): Promise<string[]> {
  form.hidden = true;
  const read = await readContents(file.bytes, readOptions()).catch((error: unknown) => {
    if (!(error instanceof MaxMarginError)) throw error;
    throw new MaxMarginError(error.code, `Could not read ${file.name} as a table. ${error.message}`);
  });
  signal.throwIfAborted();
  contents = read;
  offerProblem(form, contents);
  form.hidden = false;
  return readProblem(form, contents).remarks;
}

async function trainModel(signal: AbortSignal): Promise<string[]> {
  const learnt = await learn(readProblem(form, contents), file.name, {
    signal,
    onStage: (stage) => show(true, stage),
    onProgress: ({ fraction }) => bar.setAttribute('value', String(fraction)),
  });
  signal.throwIfAborted();
  showResult(learnt, file.name);
  return [learnt.summary];
}
