// The sketch as a person changes it, with the way back.
import { control } from '../dom.ts';
import type { Pen } from './board.ts';
import { type Point, pointsOf, type Sketch } from './sketch.ts';

const EMPTY: Sketch = { sample: 'empty', touches: [] };

export class Drawing implements Pen {
  private readonly form: HTMLFormElement;
  private readonly onChange: () => void;
  private sketch: Sketch;
  /** What each undo returns to, the latest last. */
  private readonly earlier: Sketch[] = [];

  constructor(form: HTMLFormElement, onChange: () => void) {
    this.form = form;
    this.onChange = onChange;
    const sample = control(form, 'sample');
    this.sketch = { ...EMPTY, sample: sample.value };
    sample.addEventListener('input', () => this.replace({ ...EMPTY, sample: sample.value }));
    control(form, 'clear').addEventListener('click', () => this.replace(EMPTY));
    control(form, 'undo').addEventListener('click', () => this.undo());
    document.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
      if (key === 'z' && (ctrlKey || metaKey)) this.undo();
    });
  }

  get points(): Point[] {
    return pointsOf(this.sketch, Number(control(this.form, 'points').value));
  }

  beginStroke(): void {
    this.earlier.push(this.sketch);
  }

  touch(x: number, y: number): void {
    const touch = { tool: control(this.form, 'tool').value, x, y };
    this.show({ ...this.sketch, touches: [...this.sketch.touches, touch] });
  }

  cancelStroke(): void {
    this.undo();
  }

  private undo(): void {
    const last = this.earlier.pop();
    if (last) this.show(last);
  }

  private replace(sketch: Sketch): void {
    this.earlier.push(this.sketch);
    this.show(sketch);
  }

  private show(sketch: Sketch): void {
    this.sketch = sketch;
    control(this.form, 'sample').value = sketch.sample;
    control(this.form, 'points').disabled = sketch.sample === EMPTY.sample;
    control(this.form, 'undo').disabled = this.earlier.length === 0;
    this.onChange();
  }
}
