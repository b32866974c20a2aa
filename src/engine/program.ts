/** A WebAssembly module, embedded at build time. It imports the shared memory and must have no static data. */
export interface Program<Exports> {
  name: string;
  base64: string;
  /** Never set: it carries the type of the module's exports. */
  exports?: Exports;
}

export function compile(program: Program<unknown>): WebAssembly.Module {
  const text = atob(program.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new WebAssembly.Module(bytes);
}
