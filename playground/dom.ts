import { significant } from '../src/core/wording.ts';

export function find<Found extends Element = HTMLElement>(selector: string, within: ParentNode = document): Found {
  return within.querySelector(selector) as Found;
}

/** A form's control, by its name. */
export function control(form: HTMLFormElement, name: string): HTMLInputElement {
  return form.elements.namedItem(name) as HTMLInputElement;
}

/**
 * Sliders move along powers of ten. This reads one and writes its value beside it.
 * It has no value while it does not apply, or at the end that `data-least` names.
 */
export function readSlider(form: HTMLFormElement, name: string, applies = true): number | undefined {
  const slider = control(form, name);
  const word = slider.value === slider.min ? slider.dataset.least : undefined;
  const value = Number((10 ** slider.valueAsNumber).toPrecision(2));
  slider.disabled = !applies;
  slider.ariaValueText = word ?? significant(value);
  (slider.previousElementSibling as Element).textContent = slider.ariaValueText;
  return applies && !word ? value : undefined;
}
