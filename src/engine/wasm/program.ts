/** A WebAssembly module, embedded at build time. It imports the shared memory and must have no static data. */
export interface Program<Exports> {
  name: string;
  /** A character for each byte, whose code is 40 more. Most are then printable, and gzip does far better than on base64. */
  text: string;
  /** Never set: it carries the type of the module's exports. */
  exports?: Exports;
}

export function compile({ text }: Program<unknown>): WebAssembly.Module {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at) - 40;
  return new WebAssembly.Module(bytes);
}
