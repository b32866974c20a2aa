/** The items in order, `size` at a time. */
export function chunksOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

const PIECE_LENGTH = 2 ** 16;

/** The text of `count` lines, in pieces that are each worth a write. */
export function* inPieces(count: number, lineAt: (at: number) => string): Generator<string> {
  for (let at = 0; at < count; ) {
    let piece = '';
    while (at < count && piece.length < PIECE_LENGTH) piece += lineAt(at++);
    yield piece;
  }
}
