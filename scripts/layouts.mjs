// Describes the structs, enums and constants of assembly/ to TypeScript, so that each is defined once.

const upperSnake = (name) => name.replace(/\B[A-Z]/g, '_$&').toUpperCase();
const lowerCamel = (name) => name[0].toLowerCase() + name.slice(1);

/** AssemblyScript puts fields in their order, each at a multiple of its size. Whatever is not an f64 has four bytes. */
function struct(body) {
  const layout = { bytes: 0, doubles: {}, words: {} };
  for (const [, name, type] of body.matchAll(/^ {2}(\w+): (\w+);/gm)) {
    if (/^(bool|f32|v128|[iu](8|16|64))$/.test(type)) throw new Error(`The field ${name} cannot be of type ${type}.`);
    const size = type === 'f64' ? 8 : 4;
    const index = Math.ceil(layout.bytes / size);
    layout[size === 8 ? 'doubles' : 'words'][name] = index;
    layout.bytes = (index + 1) * size;
  }
  return layout;
}

function* definitions(source) {
  for (const [, name, body] of source.matchAll(/^@unmanaged\nexport class (\w+) {(.*?)^}/gms))
    yield [upperSnake(name), JSON.stringify(struct(body))];
  for (const [, name, body] of source.matchAll(/^export enum (\w+) {(.*?)^}/gms)) {
    const members = Array.from(body.matchAll(/(\w+) = (\d+),/g), ([, member, value]) => [lowerCamel(member), +value]);
    yield [upperSnake(name), JSON.stringify(Object.fromEntries(members))];
  }
  const constants = {};
  for (const [, name, formula] of source.matchAll(/^(?:export )?const (\w+)(?:: \w+)? = (.*);$/gm)) {
    constants[name] = new Function(...Object.keys(constants), `return ${formula}`)(...Object.values(constants));
    yield [name, constants[name]];
  }
}

/** A module of all that is defined in the sources that export a struct. */
export function layoutsOf(sources) {
  const lines = sources
    .filter((source) => source.includes('@unmanaged\nexport class'))
    .flatMap((source) => [...definitions(source)])
    .map(([name, value]) => `export const ${name} = ${value};\n`);
  return lines.join('');
}
