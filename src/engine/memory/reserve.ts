import { MaxMarginError } from '../../core/errors.ts';

/** A shared memory reserves its `maximum` of pages at once, which a phone may refuse. It then gets a smaller one. */
export function reserveMemory(initial: number, maximum: number): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial, maximum, shared: true });
  } catch {
    if (maximum > 4096) return reserveMemory(initial, maximum >> 1);
    throw new MaxMarginError(
      'too-large',
      'WebAssembly got no memory. Lift ulimit -v, or set NODE_OPTIONS=--disable-wasm-trap-handler.',
    );
  }
}
