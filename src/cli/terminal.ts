import { inFlags } from './flags/wording.ts';

const COLOURS = { bold: 1, dim: 2, red: 31, yellow: 33, cyan: 36 } as const;
const KINDS = { error: 'red', warning: 'yellow', note: 'dim' } as const;

/** Control characters but the line feed, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\n]|\p{Bidi_Control}/gu;

/** Spells out whatever a terminal would obey, as in JSON, so that text from a file stays text. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The text in a style, where the stream shows styles. */
export function styled(style: keyof typeof COLOURS, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? `\x1b[${COLOURS[style]}m${text}\x1b[0m` : text;
}

/** Writes a message to standard error, over the progress bar if there is one. */
export function say(kind: keyof typeof KINDS, message: string): void {
  const clearLine = process.stderr.isTTY ? '\r\x1b[K' : '';
  // A mistyped flag is quoted whole, and may hold a URL with a password.
  const text = harmless(message.replace(/:\/\/.*@/g, '://…@'));
  process.stderr.write(`${clearLine}${styled(KINDS[kind], `${kind}:`, process.stderr)} ${text}\n`);
}

const MOST_NOTES = 30;
const noted = new Set<string>();

/** Says each note once. The batches of a long file could otherwise fill the screen with them. */
export function note(message: string): void {
  if (noted.has(message) || noted.size > MOST_NOTES) return;
  noted.add(message);
  say('note', noted.size > MOST_NOTES ? 'Further notes are not shown.' : message);
}

export function tell({ notes = [], warnings = [] }: { notes?: readonly string[]; warnings?: readonly string[] }): void {
  for (const message of notes) note(message);
  for (const message of warnings) say('warning', inFlags(message));
}

/** Writes a result to standard output, as paragraphs. Users' text in them must be harmless already. */
export function print(...paragraphs: (string | undefined | false)[]): void {
  process.stdout.write(`${paragraphs.filter(Boolean).join('\n\n')}\n`);
}

export function printJson(result: unknown): void {
  const plain = (_key: string, value: unknown) => (ArrayBuffer.isView(value) ? Array.from(value as Uint8Array) : value);
  print(harmless(JSON.stringify(result, plain, 2)));
}
