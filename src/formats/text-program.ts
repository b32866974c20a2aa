import { reserveMemory } from '../engine/memory/reserve.ts';
import { compile } from '../engine/wasm/program.ts';
import { type Exports, program } from '../generated/text.ts';

/** The memory's layout, as assembly/text reads it. */
const EXACT_POWERS = 64;
const WIDE_POWERS = 256;
const MAX_POWER = 64;
export const TEXT_START = 2048;

const PAGE = 65_536;
const MAX_PAGES = 24_576;

/** The parser, in a memory of its own, so that reading never grows the one that training needs. */
class TextProgram {
  readonly exports: Exports;
  private readonly memory = reserveMemory(1, MAX_PAGES);

  constructor() {
    const decoder = new TextDecoder();
    const exactNumber = (start: number, end: number): number =>
      Number(decoder.decode(new Uint8Array(this.memory.buffer, start, end - start).slice()));
    const imports = { env: { memory: this.memory }, host: { exactNumber } };
    this.exports = new WebAssembly.Instance(compile(program), imports).exports as unknown as Exports;

    const exact = new Float64Array(this.memory.buffer, EXACT_POWERS, 23);
    for (let power = 0; power < exact.length; power++) exact[power] = Number(`1e${power}`);
    const wide = new BigUint64Array(this.memory.buffer, WIDE_POWERS, 2 * MAX_POWER + 1);
    for (let power = 0, ten = 1n; power <= MAX_POWER; power++, ten *= 10n) {
      const bits = BigInt(ten.toString(2).length);
      wide[MAX_POWER - power] = (1n << (bits + 63n)) / ten;
      wide[MAX_POWER + power] = (ten << 64n) >> bits;
    }
  }

  /** The memory, at least this long. */
  buffer(bytes: number): ArrayBufferLike {
    const lacking = bytes - this.memory.buffer.byteLength;
    if (lacking > 0) this.memory.grow(Math.ceil(lacking / PAGE));
    return this.memory.buffer;
  }
}

let shared: TextProgram | undefined;

export function textProgram(): TextProgram {
  shared ??= new TextProgram();
  return shared;
}
