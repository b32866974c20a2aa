// Some columns of some rows, stored column by column.
import { dot } from '../algebra';
import { Bytes, Doubles, doubleAt, Ids, idAt, setDouble, setId } from '../lanes';
import { denseRow, Rows, rowDot, valuesFrom } from './rows';

/** Adds the entries of the sparse rows list[from] … list[to − 1] to their columns' counts. */
export function countEntries(x: Rows, list: Ids, from: i32, to: i32, counts: Ids): void {
  const places = x.places;
  for (let k = from; k < to; k++) {
    const row = idAt(list, k);
    for (let entry = idAt(x.offsets, row), end = idAt(x.offsets, row + 1); entry < end; entry++) {
      const at = counts + (idAt(places, entry) >>> 1);
      store<i32>(at, load<i32>(at) + 1);
    }
  }
}

/**
 * Makes room for the entries of the columns that are `wanted`, and gives their number. Each count in `cursors` becomes
 * the place of the column's first entry. The other columns share one spare place after the last entry.
 */
export function placeColumns(cursors: Ids, wanted: Bytes, width: i32, offsets: Ids): i32 {
  let total = 0;
  for (let column = 0; column < width; column++) {
    setId(offsets, column, total);
    total += idAt(cursors, column) * load<u8>(wanted + column);
  }
  setId(offsets, width, total);
  for (let column = 0; column < width; column++) {
    setId(cursors, column, load<u8>(wanted + column) ? idAt(offsets, column) : total);
  }
  return total;
}

/** Copies each row list[k], times factors[k], to place k of the wanted columns. */
export function scatterRows(
  x: Rows,
  list: Ids,
  factors: Doubles,
  from: i32,
  to: i32,
  wanted: Bytes,
  cursors: Ids,
  columns: Rows,
): void {
  const toValues = columns.values;
  const toPlaces = columns.places;
  const places = x.places;
  for (let k = from; k < to; k++) {
    const row = idAt(list, k);
    const factor = doubleAt(factors, k);
    const first = places ? idAt(x.offsets, row) : 0;
    const length = places ? idAt(x.offsets, row + 1) - first : x.width;
    const values = places ? valuesFrom(x, first) : denseRow(x, row);
    for (let entry = 0; entry < length; entry++) {
      const column = places ? idAt(places, first + entry) >>> 3 : entry;
      const at = idAt(cursors, column);
      setId(cursors, column, at + load<u8>(wanted + column));
      setId(toPlaces, at, k << 3);
      setDouble(toValues, at, factor * doubleAt(values, entry));
    }
  }
}

/** Each sparse row's squared length and its product with a vector, for the rows list[0] … list[count − 1]. */
export function measureRows(x: Rows, list: Ids, count: i32, vector: Doubles, squares: Doubles, dots: Doubles): void {
  for (let k = 0; k < count; k++) {
    const row = idAt(list, k);
    const first = idAt(x.offsets, row);
    const values = valuesFrom(x, first);
    setDouble(squares, row, dot(values, values, idAt(x.offsets, row + 1) - first));
    setDouble(dots, row, rowDot(x, row, vector));
  }
}
