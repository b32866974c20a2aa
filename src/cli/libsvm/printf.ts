/** C's %g, or %.17g with 17 digits: the shorter of fixed and exponent notation, without trailing zeros. */
export function general(value: number, digits = 6): string {
  if (Number.isInteger(value) && Math.abs(value) < 10 ** digits) return String(value);
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  const [mantissa, power] = value.toExponential(digits - 1).split('e');
  const exponent = Number(power);
  const trimmed = (text: string): string => (text.includes('.') ? text.replace(/\.?0+$/, '') : text);
  if (exponent >= -4 && exponent < digits) return trimmed(value.toFixed(digits - 1 - exponent));
  return `${trimmed(mantissa)}e${power[0]}${power.slice(1).padStart(2, '0')}`;
}

/** C's %f. JavaScript would turn to an exponent from 1e21. */
export function fixed(value: number): string {
  return Number.isFinite(value) && Math.abs(value) >= 1e21 ? `${BigInt(value)}.000000` : value.toFixed(6);
}
