// Translates the kernels' formulas from AssemblyScript, where a vector has lanes of any type, to WGSL's vec4f.

const OPERATIONS = {
  'v128.add': '(a: vec4f, b: vec4f) -> vec4f { return a + b; }',
  'v128.sub': '(a: vec4f, b: vec4f) -> vec4f { return a - b; }',
  'v128.mul': '(a: vec4f, b: vec4f) -> vec4f { return a * b; }',
  'v128.div': '(a: vec4f, b: vec4f) -> vec4f { return a / b; }',
  'v128.pmin': '(a: vec4f, b: vec4f) -> vec4f { return min(a, b); }',
  'v128.abs': '(a: vec4f) -> vec4f { return abs(a); }',
  'v128.sqrt': '(a: vec4f) -> vec4f { return sqrt(a); }',
  multiplyAdd: '(a: vec4f, b: vec4f, c: vec4f) -> vec4f { return fma(a, b, c); }',
  splat: '(a: f32) -> vec4f { return vec4f(a); }',
};

export function wgslOf(source) {
  const functions = source
    .replace(/^(import|\/\/|\/\*\*).*\n/gm, '')
    .replaceAll('<T>', '')
    .replaceAll('export function', 'fn')
    .replaceAll('const ', 'let ')
    .replaceAll('): v128', ') -> vec4f')
    .replaceAll(': v128', ': vec4f');
  const operations = Object.entries(OPERATIONS).map(([name, rest]) => `fn ${name}${rest}`);
  return [...operations, functions].join('\n').replaceAll('v128.', 'lanes_');
}
