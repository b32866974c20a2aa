import { find } from './dom.ts';
import { FRAME } from './sketch.ts';

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** In shares of the frame's sides: how far an arrow moves the cursor, and how far apart a drag leaves points. */
const STEP = 0.04;

/** Reports each place where a person touches the board, by pointer or by keyboard, in the plane's units. */
export function listenToBoard(board: HTMLElement, onTouch: (x: number, y: number) => void): void {
  /** In shares of the frame's sides, from its top left. */
  let cursor = [0.5, 0.5];
  const frame = () => find('.plane', board).getBoundingClientRect();

  function touch(): void {
    const [across, down] = cursor;
    const { x, y } = FRAME;
    onTouch(x[0] + across * (x[1] - x[0]), y[1] - down * (y[1] - y[0]));
  }

  function showCursor(): void {
    const [inner, outer] = [frame(), board.getBoundingClientRect()];
    const { style } = find('.cursor', board);
    style.left = `${inner.x - outer.x + cursor[0] * inner.width}px`;
    style.top = `${inner.y - outer.y + cursor[1] * inner.height}px`;
  }

  function point({ clientX, clientY }: PointerEvent, leastMove = 0): void {
    const { x, y, width, height } = frame();
    const place = [(clientX - x) / width, (clientY - y) / height];
    if (place.some((share) => share < 0 || share > 1)) return;
    if (Math.hypot(place[0] - cursor[0], place[1] - cursor[1]) < leastMove) return;
    cursor = place;
    touch();
  }

  // A finger that comes down may only mean to scroll, so it draws when it lifts.
  board.addEventListener('pointerdown', (event) => event.pointerType !== 'touch' && event.button === 0 && point(event));
  board.addEventListener('pointerup', (event) => event.pointerType === 'touch' && point(event));
  board.addEventListener(
    'pointermove',
    (event) => event.pointerType !== 'touch' && event.buttons === 1 && point(event, STEP),
  );
  board.onfocus = showCursor;
  board.onkeydown = (event) => {
    const move = ARROWS[event.key];
    if (move) cursor = cursor.map((share, axis) => Math.min(1, Math.max(0, share + STEP * move[axis])));
    else if (event.key === ' ' || event.key === 'Enter') touch();
    else return;
    event.preventDefault();
    showCursor();
  };
}
