/** A WebAssembly module, embedded at build time. It imports the shared memory and must have no static data. */
export interface Program<Exports> {
  name: string;
  /**
   * The bytes in printable ASCII, which survives any page's charset and gzips far better than base64. A byte plus 3 is a
   * digit in base 92, counted from `#`. A space before it adds 92, and `!` adds 184.
   */
  text: string;
  /** Never set: it carries the type of the module's exports. */
  exports?: Exports;
}

export function compile({ text }: Program<unknown>): WebAssembly.Module {
  const bytes = new TextEncoder().encode(text);
  let length = 0;
  for (let at = 0, end = bytes.length; at < end; at++) {
    const code = bytes[at];
    bytes[length++] = (code < 35 ? 92 * (code - 31) + bytes[++at] : code) - 35 - 3;
  }
  return new WebAssembly.Module(bytes.subarray(0, length));
}
