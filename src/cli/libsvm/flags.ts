// LIBSVM's way with arguments: flags come first, and a flag's value is the next word, even one such as -1.

import { MaxMarginError } from '../../core/errors.ts';
import { invalidOption } from '../../core/options.ts';
import { EXIT, type Run } from '../process.ts';
import { print, say } from '../terminal.ts';

/** The words that are left on the command line. */
export class Words {
  private readonly words: string[];
  private flag = '';

  constructor(words: readonly string[]) {
    this.words = [...words];
  }

  /** Each flag in turn. Take its values before asking for the next. */
  *flags(): Generator<string> {
    while (/^-./.test(this.words[0] ?? '')) {
      this.flag = this.words.shift() as string;
      yield this.flag;
    }
  }

  text(): string {
    return this.words.shift() ?? this.refuse('needs a value. See --help');
  }

  number(wanted = 'a number', holds: (value: number) => boolean = () => true): number {
    const word = this.text();
    const value = word.trim() === '' ? Number.NaN : Number(word);
    return Number.isFinite(value) && holds(value) ? value : this.refuse(`must be ${wanted}, not "${word}"`);
  }

  positive(): number {
    return this.number('a number above 0', (value) => value > 0);
  }

  atLeastZero(): number {
    return this.number('a number of 0 or more', (value) => value >= 0);
  }

  whole(least: number, most = Infinity): number {
    const wanted = `a whole number ${most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`}`;
    return this.number(wanted, (value) => Number.isInteger(value) && value >= least && value <= most);
  }

  unknown(): never {
    return this.refuse('is not a flag of this program. See --help');
  }

  /** The names of the files, which follow the flags. `names` are as the usage line has them. */
  files(...names: string[]): string[] {
    const needed = names.filter((name) => !name.startsWith('[')).length;
    const { words } = this;
    if (words.length >= needed && words.length <= names.length && !words.some((word) => /^-./.test(word))) return words;
    throw invalidOption(`Give the flags first, and then ${names.join(' ')}. See --help.`);
  }

  private refuse(cause: string): never {
    throw invalidOption(`${this.flag} ${cause}.`);
  }
}

/** A command that fails as LIBSVM's programs do: with status 1 for any error, and with its usage when given nothing. */
export function libsvmProgram(usage: string, run: (words: Words, signal: AbortSignal) => Promise<void>): Run {
  return async (args, signal) => {
    if (args.length === 0) process.exitCode = EXIT.failed;
    if (args.length === 0 || args.includes('--help')) return print(usage);
    try {
      await run(new Words(args), signal);
    } catch (error) {
      if (signal.aborted || !(error instanceof MaxMarginError)) throw error;
      say('error', error.message);
      process.exitCode = EXIT.failed;
    }
  };
}
