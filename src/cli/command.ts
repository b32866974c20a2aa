import { Command } from 'commander';
import { EXIT } from './process.ts';
import { say } from './terminal.ts';

/** Gives a command our help and our way of failing. */
export function conventional(command: Command, examples: string[]): Command {
  return command
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`)
    .showHelpAfterError(`Run "${command.name()} --help" for the flags and examples.`)
    .configureOutput({ outputError: (message) => say('error', message.replace(/^error: /, '').trimEnd()) })
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage));
}

/** A command to add arguments and flags to. */
export function defineCommand(name: string, description: string, examples: string[]): Command {
  return conventional(new Command(`maxmargin ${name}`), examples)
    .description(description)
    .helpOption(true);
}

/** Adds each group of flags, parses the arguments, and gives the operands and the flags' values. */
export function parse<Flags>(
  command: Command,
  args: string[],
  ...groups: ((command: Command) => unknown)[]
): { operands: string[]; flags: Flags } {
  for (const add of groups) add(command);
  command.parse(args, { from: 'user' });
  return { operands: command.args, flags: command.opts() as Flags };
}
