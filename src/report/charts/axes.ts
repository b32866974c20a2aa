// Axes with a few short ticks, whatever the size of the numbers.
import { significant } from '../../core/wording.ts';
import { compact } from './look.ts';

export interface Axis {
  type: 'linear' | 'log';
  label: string;
  domain: [number, number];
  ticks: number[];
  tickFormat: (tick: number) => string;
}

const MOST_STEPS = 6;
const MOST_DIGITS = 4;

/** What the ticks have in common goes into the label: a power of ten, or a large value that they all lie close to. */
export function linearAxis(name: string, [least, most]: readonly [number, number]): Axis {
  // Values that differ by rounding alone count as one.
  const padding = most - least > 1e-13 * Math.abs(most) ? 0 : Math.abs(most) / 10 || 1;
  const [low, high] = [least - padding, most + padding];
  const power = Math.floor(Math.log10((high - low) / MOST_STEPS));
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** power).find((size) => MOST_STEPS * size >= high - low) ?? 0;
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
  const origin = Math.abs(ticks[0]) >= 10 ** (power + MOST_DIGITS) ? Number(ticks[0].toPrecision(15)) : 0;
  const largest = Math.max(...ticks.map((tick) => Math.abs(tick - origin)));
  const exponent = largest >= 1e5 || step < 1e-3 ? 3 * Math.floor(Math.log10(largest) / 3) : 0;
  const changes = [origin && `from ${significant(origin, 15)}`, exponent && `× 1e${exponent}`].filter(Boolean);
  return {
    type: 'linear',
    label: changes.length > 0 ? `${name} (${changes.join(', ')})` : name,
    domain: [low, high],
    ticks,
    tickFormat: (tick) => significant((Math.round((tick - origin) / step) * step) / 10 ** exponent, MOST_DIGITS + 1),
  };
}

export function logAxis(label: string, [low, high]: readonly [number, number]): Axis {
  const decades = Math.log10(high / low);
  const stride = Math.ceil(decades / MOST_STEPS);
  const first = stride * Math.floor(Math.log10(low) / stride);
  const powers = Array.from({ length: MOST_STEPS + 2 }, (_, k) => Number(`1e${first + k * stride}`));
  const round = powers.flatMap((power) => (decades > 2 ? power : [power, 2 * power, 5 * power]));
  const ticks = round.filter((tick) => tick >= low && tick <= high);
  return { type: 'log', label, domain: [low, high], ticks, tickFormat: compact };
}
