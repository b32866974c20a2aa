// Sums of weighted outer products. A Gram matrix is `width` × `width`, row after row; only its lower triangle counts.
import { Doubles, doubleAt, Ids, idAt } from '../lanes';
import { addProduct, addTo, skip } from './arrays';
import { denseRow, placeOf, Rows, valuesFrom } from './rows';

/** Rows to a panel. A panel is strips of 4 columns; each strip holds those columns of every row in turn. */
const DEPTH = 64;

/** Adds sign × weights[k] × x xᵀ, for x = row list[k], to this chunk's own matrix among `lanes`. */
export function addOuterProducts(
  thread: i32,
  from: i32,
  to: i32,
  x: Rows,
  list: Ids,
  weights: Doubles,
  lanes: Doubles,
  chunk: i32,
  sign: f64,
  panels: Doubles,
): void {
  const width = x.width;
  const gram = skip(lanes, (from / chunk) * width * width);
  if (x.offsets) {
    for (let k = from; k < to; k++) addSparseProduct(x, idAt(list, k), sign * doubleAt(weights, k), gram);
    return;
  }
  const panel = skip(panels, thread * DEPTH * width);
  for (let first = from; first < to; first += DEPTH) {
    const depth = min(DEPTH, to - first);
    fillPanel(thread, 0, depth, x, list + ((<usize>first) << 2), skip(weights, first), panel, depth);
    addPanel(thread, 0, width >> 2, gram, width, panel, depth, sign);
  }
}

/** Two lines of the matrix at a time, so that each entry is loaded half as often. */
function addSparseProduct(x: Rows, row: i32, weight: f64, gram: Doubles): void {
  const first = idAt(x.offsets, row);
  const places = placeOf(x, first);
  const values = valuesFrom(x, first);
  const width = <usize>x.width;
  let last = idAt(x.offsets, row + 1) - first - 1;
  for (; last > 0; last -= 2) {
    const lower = gram + idAt(places, last) * width;
    const upper = gram + idAt(places, last - 1) * width;
    const lowerFactor = weight * doubleAt(values, last);
    const upperFactor = weight * doubleAt(values, last - 1);
    for (let place = places, value = values, end = skip(values, last); value < end; place += 4, value += 8) {
      const column = load<u32>(place);
      const entry = load<f64>(value);
      addTo(lower + column, lowerFactor * entry);
      addTo(upper + column, upperFactor * entry);
    }
    addTo(lower + idAt(places, last), lowerFactor * doubleAt(values, last));
  }
  if (last == 0) addTo(gram + load<u32>(places) * (width + 1), weight * load<f64>(values) * load<f64>(values));
}

/** Copies dense rows into a panel of `depth` rows, each times the root of its weight. */
export function fillPanel(
  _thread: i32,
  from: i32,
  to: i32,
  x: Rows,
  list: Ids,
  weights: Doubles,
  panel: Doubles,
  depth: i32,
): void {
  for (let k = from; k < to; k++) {
    const root = f64x2.splat(sqrt(doubleAt(weights, k)));
    let source = denseRow(x, idAt(list, k));
    let target = skip(panel, 4 * k);
    for (const end = skip(source, x.width); source < end; source += 32, target += (<usize>depth) << 5) {
      v128.store(target, f64x2.mul(root, v128.load(source)));
      v128.store(target, f64x2.mul(root, v128.load(source, 16)), 16);
    }
  }
}

/** gram += sign × panelᵀ panel. An item is four lines of the matrix, longest first. */
export function addPanel(
  _thread: i32,
  from: i32,
  to: i32,
  gram: Doubles,
  width: i32,
  panel: Doubles,
  depth: i32,
  sign: f64,
): void {
  for (let item = from; item < to; item++) {
    const line = width - 4 - 4 * item;
    for (let column = 0; column <= line; column += 4) {
      const tile = skip(gram, line * width + column);
      addTile(tile, width, skip(panel, line * depth), skip(panel, column * depth), depth, sign);
    }
  }
}

function addLine(line: Doubles, sign: f64, low: v128, high: v128): void {
  v128.store(line, addProduct(v128.load(line), f64x2.splat(sign), low));
  v128.store(line, addProduct(v128.load(line, 16), f64x2.splat(sign), high), 16);
}

/** A 4 × 4 tile from two strips, held in eight registers. */
function addTile(tile: Doubles, width: i32, left: Doubles, right: Doubles, depth: i32, sign: f64): void {
  let low0 = f64x2.splat(0);
  let low1 = low0;
  let low2 = low0;
  let low3 = low0;
  let high0 = low0;
  let high1 = low0;
  let high2 = low0;
  let high3 = low0;
  for (const end = skip(left, 4 * depth); left < end; left += 32, right += 32) {
    const low = v128.load(right);
    const high = v128.load(right, 16);
    let factor = v128.load64_splat(left);
    low0 = addProduct(low0, factor, low);
    high0 = addProduct(high0, factor, high);
    factor = v128.load64_splat(left, 8);
    low1 = addProduct(low1, factor, low);
    high1 = addProduct(high1, factor, high);
    // Never taken. It keeps the compiler from loading everything first and running out of registers.
    if (!right) break;
    factor = v128.load64_splat(left, 16);
    low2 = addProduct(low2, factor, low);
    high2 = addProduct(high2, factor, high);
    factor = v128.load64_splat(left, 24);
    low3 = addProduct(low3, factor, low);
    high3 = addProduct(high3, factor, high);
  }
  inline.always(addLine(tile, sign, low0, high0));
  inline.always(addLine(skip(tile, width), sign, low1, high1));
  inline.always(addLine(skip(tile, 2 * width), sign, low2, high2));
  inline.always(addLine(skip(tile, 3 * width), sign, low3, high3));
}
