// What is used of the package, which has no types.
declare module 'saxen' {
  type Decode = (written: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      listener: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): this;
    on(event: 'closeTag' | 'cdata', listener: (text: string) => void): this;
    on(event: 'text', listener: (text: string, decode: Decode) => void): this;
    parse(xml: string): void;
  }
}
