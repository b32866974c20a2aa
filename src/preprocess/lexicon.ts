import { withRoom } from '../data/column-builder.ts';

/** A term that first occurs after this many others is too rare to be kept, and would only fill the memory. */
const MAX_TERMS = 4_000_000;

/** Numbers terms in the order of their first occurrence. Unlike a Map, it finds a term without cutting it out of its text. */
export class Lexicon {
  readonly terms: string[] = [];
  /** The characters of all terms, each from its place in `starts`. */
  private characters = new Uint16Array(1024);
  private starts = new Int32Array(256);
  private hashes = new Int32Array(256);
  /** Open addressing, at most half full. A slot holds a term's number plus 1. */
  private slots = new Int32Array(1024);
  /** Only the layout of the slots depends on it. Without it, a text could be written to make its words collide. */
  private readonly seed = (Math.random() * 2 ** 32) | 0;

  /** The number of the term that stands in the text from `from` up to `to`, or −1 if there is no room for it. */
  numberOf(text: string, from: number, to: number): number {
    const { slots, starts, characters } = this;
    let hash = this.seed;
    for (let at = from; at < to; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    hash ^= hash >>> 15;
    for (let slot = hash & (slots.length - 1); slots[slot] > 0; slot = (slot + 1) & (slots.length - 1)) {
      const term = slots[slot] - 1;
      const shift = starts[term] - from;
      if (starts[term + 1] !== to + shift) continue;
      let at = from;
      while (at < to && characters[at + shift] === text.charCodeAt(at)) at++;
      if (at === to) return term;
    }
    return this.terms.length < MAX_TERMS ? this.add(text.slice(from, to), hash) : -1;
  }

  private add(written: string, hash: number): number {
    const term = this.terms.push(written) - 1;
    const start = this.starts[term];
    this.characters = withRoom(this.characters, start + written.length);
    for (let at = 0; at < written.length; at++) this.characters[start + at] = written.charCodeAt(at);
    this.starts = withRoom(this.starts, term + 2);
    this.starts[term + 1] = start + written.length;
    this.hashes = withRoom(this.hashes, term + 1);
    this.hashes[term] = hash;
    if (2 * term === this.slots.length) {
      this.slots = new Int32Array(2 * this.slots.length);
      for (let earlier = 0; earlier < term; earlier++) this.place(earlier);
    }
    this.place(term);
    return term;
  }

  private place(term: number): void {
    const { slots } = this;
    let slot = this.hashes[term] & (slots.length - 1);
    while (slots[slot] > 0) slot = (slot + 1) & (slots.length - 1);
    slots[slot] = term + 1;
  }
}
