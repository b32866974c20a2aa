// Newton's method on the free variables of a working set, for when SMO crawls along a narrow valley.
// With K = L Lᵀ, the best direction is L⁻ᵀ z, where z is L⁻¹ gradient less its subproblem along L⁻¹ a for each constraint
// a·direction = 0. The equalities are such constraints, and each variable that reaches a bound adds one.

import { addScaled, dot, rowOf } from '../algebra';
import { eliminate, solveLower, solveUpper } from '../cholesky';
import { Bytes, Doubles, doubleAt, Ids, idAt, pointerAt, setDouble, setId } from '../lanes';
import { arrayOf, GRADIENT, groupOf, isInside, place, setValue, valueAt, WorkingSet } from './working-set';

/** Lies at the start of the work memory, which holds 8 × (2 × (free + 3)² + 8 × the set's size + 64) bytes. */
@unmanaged
class Face {
  /** The free variables, and their number rounded up for the factorisation. Those added are held still. */
  free: i32;
  size: i32;
  constraints: i32;
  members: Ids;
  /** Each member's group, or −1 once it is held still. */
  moving: Ids;
  beta: Doubles;
  z: Doubles;
  direction: Doubles;
  factor: Doubles;
  /** The constraints' vectors, orthonormal. */
  basis: Doubles;
}

/** Lists the free variables, whose rows `newton` needs at hand, and returns how many there are. */
export function listFree(set: WorkingSet, list: Ids): i32 {
  let count = 0;
  for (let k = 0; k < set.size; k++) {
    setId(list, count, k);
    count += isInside(set, k, doubleAt(set.beta, k));
  }
  return count;
}

function openFace<T>(set: WorkingSet, work: Bytes): Face {
  const face = changetype<Face>(work);
  const free = listFree(set, work + 64);
  const size = (free + 3) & ~3;
  const span: usize = (set.size + 4) << 3;
  face.free = free;
  face.size = size;
  face.constraints = 0;
  face.members = work + 64;
  face.moving = face.members + span / 2;
  face.beta = face.members + span;
  face.z = face.beta + span;
  face.direction = face.z + span;
  face.factor = face.direction + span;
  face.basis = rowOf(face.factor, size, size);

  // Rounding each entry moves the eigenvalues by about √size times as much.
  const ridge = set.flat * (4 + 2 * sqrt(<f64>free));
  for (let i = 0; i < size; i++) {
    if (i >= free) setId(face.members, i, 0);
    const k = idAt(face.members, i);
    const row = rowOf(face.factor, size, i);
    const source = pointerAt(set.rows, k);
    for (let j = 0; j <= i; j++) setDouble(row, j, i < free ? valueAt<T>(source, idAt(face.members, j)) : 0);
    if (i < free) setDouble(row, i, doubleAt(row, i) + ridge);
    setDouble(face.beta, i, doubleAt(set.beta, k));
    setDouble(face.z, i, valueAt<T>(arrayOf(set, GRADIENT), k) * set.unit);
  }
  eliminate(0, 0, size / 4, face.factor, size, 0, 0, size, ridge / 2);
  for (let i = 0; i < size; i++) {
    setId(face.moving, i, doubleAt(rowOf(face.factor, size, i), i) > 0 ? groupOf(set, idAt(face.members, i)) : -1);
  }
  solveLower(face.factor, size, face.z, 0, size);
  return face;
}

/** Holds still the sum of a group, or else one member. */
function constrain(face: Face, group: i32, member: i32): void {
  const size = face.size;
  const vector = rowOf(face.basis, size, face.constraints);
  for (let i = 0; i < size; i++) setDouble(vector, i, <f64>(member < 0 ? idAt(face.moving, i) == group : i == member));
  solveLower(face.factor, size, vector, max(member, 0), size);
  const before = dot(vector, vector, size);
  for (let c = 0; c < face.constraints; c++) {
    const other = rowOf(face.basis, size, c);
    addScaled<f64>(vector, -dot(other, vector, size), other, size);
  }
  const after = dot(vector, vector, size);
  if (!(after > 1e-24 * before)) return;
  const scale = 1 / sqrt(after);
  for (let i = 0; i < size; i++) setDouble(vector, i, doubleAt(vector, i) * scale);
  addScaled<f64>(face.z, -dot(vector, face.z, size), vector, size);
  face.constraints++;
}

/** The Newton direction, made to meet the constraints exactly, whatever rounding did to it. */
function findDirection(face: Face, groups: i32): void {
  const size = face.size;
  const direction = face.direction;
  for (let i = 0; i < size; i++) setDouble(direction, i, doubleAt(face.z, i));
  solveUpper(face.factor, size, direction);
  for (let i = 0; i < size; i++) if (idAt(face.moving, i) < 0) setDouble(direction, i, 0);
  for (let group = 0; group < groups; group++) {
    let sum: f64 = 0;
    let count = 0;
    for (let i = 0; i < size; i++) {
      if (idAt(face.moving, i) != group) continue;
      sum += doubleAt(direction, i);
      count++;
    }
    const mean = sum / count;
    for (let i = 0; i < size; i++)
      if (idAt(face.moving, i) == group) setDouble(direction, i, doubleAt(direction, i) - mean);
  }
}

/** Goes along the direction to its end or to the first bound. Returns the member that reached one, or −1. */
function advance(set: WorkingSet, face: Face): i32 {
  let length: f64 = 1;
  let blocked = -1;
  let blocking: f64 = 0;
  for (let i = 0; i < face.size; i++) {
    const slope = doubleAt(face.direction, i);
    const bound = doubleAt(slope > 0 ? set.upper : set.lower, idAt(face.members, i));
    const room = abs(bound - doubleAt(face.beta, i));
    if (!(room < length * abs(slope))) continue;
    length = room / abs(slope);
    blocked = i;
    blocking = bound;
  }
  addScaled<f64>(face.beta, length, face.direction, face.size);
  addScaled<f64>(face.z, -length, face.z, face.size);
  if (blocked >= 0) setDouble(face.beta, blocked, blocking);
  return blocked;
}

/** Takes the face's values into the set, if the Gram matrix itself agrees that they are better. */
function accept<T>(set: WorkingSet, face: Face): void {
  const change = face.direction;
  const moves = face.z;
  const gradient = arrayOf(set, GRADIENT);
  for (let k = 0; k < set.size; k++) setDouble(change, k, 0);
  for (let i = 0; i < face.free; i++) {
    const k = idAt(face.members, i);
    setDouble(moves, i, doubleAt(face.beta, i) - doubleAt(set.beta, k));
    addScaled<T>(change, doubleAt(moves, i), pointerAt(set.rows, k), set.size);
  }
  let gain: f64 = 0;
  for (let i = 0; i < face.free; i++) {
    const k = idAt(face.members, i);
    gain += doubleAt(moves, i) * (valueAt<T>(gradient, k) * set.unit - doubleAt(change, k) / 2);
  }
  if (!(gain > 0)) return;
  set.gain += gain;
  for (let i = 0; i < face.free; i++) place<T>(set, idAt(face.members, i), doubleAt(face.beta, i));
  for (let k = 0; k < set.size; k++) setValue<T>(gradient, k, valueAt<T>(gradient, k) - doubleAt(change, k) / set.unit);
}

function minimise<T>(set: WorkingSet, work: Bytes, mostBounds: i32): i32 {
  const face = openFace<T>(set, work);
  for (let group = 0; group < set.groups; group++) constrain(face, group, -1);
  let bounds = 0;
  for (; bounds < mostBounds && face.constraints < face.free; bounds++) {
    findDirection(face, set.groups);
    const blocked = advance(set, face);
    if (blocked < 0) break;
    setId(face.moving, blocked, -1);
    constrain(face, 0, blocked);
  }
  accept<T>(set, face);
  return bounds;
}

/** Minimises over the free variables, until `mostBounds` of them have reached a bound. Returns how many did. */
export function newton(set: WorkingSet, work: Bytes, mostBounds: i32): i32 {
  return set.valueBytes == 4 ? minimise<f32>(set, work, mostBounds) : minimise<f64>(set, work, mostBounds);
}
