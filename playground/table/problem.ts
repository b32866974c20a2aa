// The form in which a person says what to learn from a file's contents.
import { count } from '../../src/core/wording.ts';
import { compareLabels, mergeSpellings, positiveOf } from '../../src/data/labels.ts';
import { namesOf } from '../../src/data/table.ts';
import type { Dataset } from '../../src/index.ts';
import type { ModelTask } from '../../src/model/model-data.ts';
import type { AnyOptions } from '../../src/train/options.ts';
import { chooseTask } from '../../src/train/task.ts';
import { control, offerChoices, showControl } from '../dom.ts';
import { chosenTypes, showColumns, suggestTarget } from './columns.ts';
import { tableOf, withTarget } from './read.ts';

export interface Problem {
  dataset: Dataset;
  task: ModelTask;
  options: AnyOptions;
  search: boolean;
  /** What a person should know before training. */
  remarks: string[];
}

const MOST_CLASSES_OFFERED = 100;
/** With more than two classes, the scores are means over all of them unless one is chosen. */
const NO_CLASS = 'none (the mean of all)';

/** Starts the form afresh, with these contents' columns. The target stays if they have it too. */
export function offerProblem(form: HTMLFormElement, contents: Dataset): void {
  const table = tableOf(contents);
  const names = table ? namesOf(table) : [];
  const last = control(form, 'target').value;
  form.reset();
  showColumns(table);
  offerChoices(form, 'target', names, names.includes(last) ? last : table && suggestTarget(table));
  forgetTarget(form);
}

/** Takes back the choices that were about the last target. */
export function forgetTarget(form: HTMLFormElement): void {
  control(form, 'task').value = '';
  offerChoices(form, 'positive', []);
}

/** Takes the target out of the table, shows the settings that suit it, and reads them. */
export function readProblem(form: HTMLFormElement, contents: Dataset): Problem {
  const dataset = withTarget(contents, control(form, 'target').value, chosenTypes());
  const guess = chooseTask(dataset);
  const asked = control(form, 'task').value as ModelTask | '';
  const task = asked || guess.task;
  const why = asked ? [] : [guess.warning ?? `Training will ${task}, since the target ${guess.reason}.`];
  const positive = choosePositive(form, task === 'classify' ? dataset : undefined);
  const classWeights = control(form, 'balance').checked ? 'balanced' : undefined;
  showControl(form, 'balance', task === 'classify');
  return {
    dataset,
    task,
    options: task === 'classify' ? { positive, classWeights } : {},
    search: control(form, 'search').checked,
    remarks: [`Read ${count(dataset.y.length, 'row')}.`, ...(dataset.notes ?? []), ...why],
  };
}

/** Offers the classes, if there are any, and keeps the person's choice if it is among them. */
function choosePositive(form: HTMLFormElement, dataset: Dataset | undefined): string | undefined {
  const list = control(form, 'positive');
  const classes = dataset ? [...new Set(mergeSpellings(dataset).y)].sort(compareLabels).map(String) : [];
  const choices = classes.length > 2 ? [NO_CLASS, ...classes.slice(0, MOST_CLASSES_OFFERED)] : classes;
  offerChoices(
    form,
    'positive',
    choices,
    choices.includes(list.value) ? list.value : dataset && positiveOf(dataset)?.toString(),
  );
  return classes.includes(list.value) ? list.value : undefined;
}
