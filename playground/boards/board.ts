import { find } from '../dom.ts';
import { FRAME } from './sketch.ts';

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** In shares of the frame's sides: how far an arrow moves the cursor, and how far apart a drag leaves points. */
const STEP = 0.04;

/** What a board tells. A stroke is a click, a drag or a key press. */
export interface Pen {
  beginStroke(): void;
  /** In the plane's units. */
  touch(x: number, y: number): void;
  /** The stroke was not meant as one: it was the first finger of a pinch. */
  cancelStroke(): void;
}

/** Turns what a person does on the board, by pointer or by keyboard, into strokes. */
export function listenToBoard(board: HTMLElement, pen: Pen): void {
  /** The pointer that came down on the board and is drawing. */
  let drawing: number | undefined;
  /** In shares of the frame's sides, from its top left. */
  let cursor = [0.5, 0.5];

  function touch(): void {
    const [across, down] = cursor;
    const { x, y } = FRAME;
    pen.touch(x[0] + across * (x[1] - x[0]), y[1] - down * (y[1] - y[0]));
  }

  function showCursor(): void {
    const { style } = find('.cursor', board);
    [style.left, style.top] = cursor.map((share) => `${100 * share}%`);
  }

  function point({ clientX, clientY }: PointerEvent, leastMove = 0): void {
    const { x, y, width, height } = board.getBoundingClientRect();
    const place = [(clientX - x) / width, (clientY - y) / height];
    if (place.some((share) => share < 0 || share > 1)) return;
    if (Math.hypot(place[0] - cursor[0], place[1] - cursor[1]) < leastMove) return;
    cursor = place;
    touch();
  }

  function cancel(): void {
    if (drawing !== undefined) pen.cancelStroke();
    drawing = undefined;
  }

  // A pinch's second finger may come down anywhere.
  document.addEventListener('pointerdown', cancel, { capture: true });
  board.onpointerdown = (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    drawing = event.pointerId;
    board.setPointerCapture(drawing);
    pen.beginStroke();
    point(event);
  };
  board.onpointermove = (event) => (event.pointerId === drawing ? point(event, STEP) : undefined);
  board.onpointercancel = cancel;
  board.onpointerup = () => {
    drawing = undefined;
  };
  board.onfocus = showCursor;
  board.onkeydown = (event) => {
    const move = ARROWS[event.key];
    if (move) cursor = cursor.map((share, axis) => Math.min(1, Math.max(0, share + STEP * move[axis])));
    else if (event.key === ' ' || event.key === 'Enter') {
      pen.beginStroke();
      touch();
    } else return;
    event.preventDefault();
    showCursor();
  };
}
