// Decimal text to the nearest float64. The host fills two tables at the start of the memory.
import { exactNumber } from './host';

export type Text = usize;

/** f64: 10^0 … 10^22, which are exact. */
export const EXACT_POWERS: usize = 64;
/** u64: the leading 64 bits of 10^−MAX_POWER … 10^MAX_POWER, rounded down. */
export const WIDE_POWERS: usize = 256;
export const MAX_POWER: i32 = 64;

/** Just past the last number read. */
export let numberEnd: Text = 0;

export function digitAt(at: Text): u32 {
  return <u32>load<u8>(at) - 48;
}

/** Reads the number at `start`, whose decimal mark is `mark`, or gives NaN. The text must end in a line break. */
export function readNumber(start: Text, mark: u32 = 46): f64 {
  const sign = load<u8>(start);
  const first = start + (usize(sign == 45) | usize(sign == 43));
  let at = first;
  let digits: u64 = 0;
  let power = 0;
  for (; digitAt(at) < 10; at++) digits = digits * 10 + digitAt(at);
  let count = <i32>(at - first);
  if (load<u8>(at) == mark) {
    const fraction = ++at;
    for (; digitAt(at) < 10; at++) digits = digits * 10 + digitAt(at);
    power = <i32>(fraction - at);
    count -= power;
  }
  if (count == 0) return NaN;
  numberEnd = at;
  if ((load<u8>(at) | 32) == 101) power += readExponent(at);
  const size =
    count <= 15 && <u32>-power <= 22 ? <f64>(<i64>digits) / exactPower(-power) : nearest(first, digits, count, power);
  // Signs are random, so a branch would often be mispredicted.
  return reinterpret<f64>(reinterpret<u64>(size) | (u64(sign == 45) << 63));
}

function exactPower(power: i32): f64 {
  return load<f64>((<usize>power) << 3, EXACT_POWERS);
}

/** Reads e±digits at `start`. Without digits it reads nothing, which leaves the letter to be refused. */
function readExponent(start: Text): i32 {
  const sign = load<u8>(start + 1);
  let exponent = 0;
  for (let at = start + 1 + <usize>(sign == 45 || sign == 43); digitAt(at) < 10; numberEnd = ++at) {
    exponent = min(exponent * 10 + <i32>digitAt(at), 100_000_000);
  }
  return sign == 45 ? -exponent : exponent;
}

/** The float64 nearest to the `count` digits at `first`, times 10^power. `digits` holds them if they fit. */
function nearest(first: Text, digits: u64, count: i32, power: i32): f64 {
  // The true product is less than this many units above the upper half of the computed one.
  let slack: u64 = 2;
  if (count > 19) {
    digits = 0;
    for (let at = first; count > 0 && digits < 1_000_000_000_000_000_000; at++) {
      if (digitAt(at) > 9) continue;
      digits = digits * 10 + digitAt(at);
      count--;
    }
    power += count;
    slack += 16;
  }
  if (digits == 0) return 0;
  if (abs(power) > MAX_POWER) return exactNumber(first, numberEnd);

  // Eisel and Lemire's method with one product: its leading 53 bits decide, unless the rest is close to a half.
  const zeros = clz(digits);
  const product = upperProduct(digits << zeros, load<u64>((<usize>(power + MAX_POWER)) << 3, WIDE_POWERS));
  const dropped = 10 + (product >> 63);
  const half: u64 = (<u64>1) << (dropped - 1);
  const rest = product & (2 * half - 1);
  if (half - rest <= slack) return exactNumber(first, numberEnd);
  // 217706 / 2^16 is log2(10).
  const exponent = <i64>((217706 * power) >> 16) + 1 - <i64>zeros + <i64>dropped;
  return <f64>(<i64>((product >> dropped) + <u64>(rest > half))) * reinterpret<f64>((exponent + 1023) << 52);
}

/** The upper 64 bits of a × b. */
function upperProduct(a: u64, b: u64): u64 {
  const low: u64 = 0xffffffff;
  const first = (a >> 32) * (b & low) + (((a & low) * (b & low)) >> 32);
  const second = (a & low) * (b >> 32) + (first & low);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}
