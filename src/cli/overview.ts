import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { conventional } from './command.ts';

const EXAMPLES = [
  'maxmargin generate moons | maxmargin train - --test 0.2',
  'maxmargin tune titanic.csv --target Survived -o titanic.model --report report.html',
  'maxmargin predict titanic.model passengers.csv --keep Name',
  'maxmargin help train',
];

/** Answers arguments that name no command: with the help, the version, or the nearest command's name. */
export function showOverview(args: string[], commands: Record<string, { summary: string }>): void {
  const program = conventional(new Command('maxmargin'), EXAMPLES)
    .description('Support vector machines: train, tune, explain and use them.')
    .version(manifest.version);
  for (const [name, { summary }] of Object.entries(commands)) program.command(name).summary(summary);
  program.parse(args, { from: 'user' });
}
