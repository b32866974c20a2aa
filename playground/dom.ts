import { significant } from '../src/core/wording.ts';

export function find<Found extends Element = HTMLElement>(selector: string, within: ParentNode = document): Found {
  return within.querySelector(selector) as Found;
}

/** A form's control, by its name. */
export function control(form: HTMLFormElement, name: string): HTMLInputElement {
  return form.elements.namedItem(name) as HTMLInputElement;
}

/** A control that does not apply is hidden with its label. */
export function showControl(form: HTMLFormElement, name: string, applies: boolean): void {
  (control(form, name).closest('label') as HTMLElement).hidden = !applies;
}

/** Fills a list, which is hidden while there is nothing to choose between. */
export function offerChoices(form: HTMLFormElement, name: string, choices: readonly string[], chosen?: string): void {
  control(form, name).replaceChildren(...choices.map((choice) => new Option(choice, choice, false, choice === chosen)));
  showControl(form, name, choices.length > 1);
}

/**
 * Reads a slider, and writes its value beside it. With `data-powers` it moves along powers of ten.
 * It has no value at the end that `data-least` names.
 */
export function readSlider(form: HTMLFormElement, name: string): number | undefined {
  const slider = control(form, name);
  const word = slider.value === slider.min ? slider.dataset.least : undefined;
  const place = slider.valueAsNumber;
  const value = 'powers' in slider.dataset ? Number((10 ** place).toPrecision(2)) : place;
  slider.ariaValueText = word ?? significant(value);
  (slider.previousElementSibling as Element).textContent = slider.ariaValueText;
  return word ? undefined : value;
}
