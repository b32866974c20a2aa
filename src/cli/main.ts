import type { Run } from './process.ts';

interface Entry {
  summary: string;
  /** Only the command that runs is loaded. */
  load: () => Promise<{ run: Run }>;
}

export const COMMANDS: Record<string, Entry> = {};

export const run: Run = async (args, signal) => {
  const [name, ...rest] = args[0] === 'help' && args[1] ? [args[1], '--help'] : args;
  if (Object.hasOwn(COMMANDS, name)) return (await COMMANDS[name].load()).run(rest, signal);
  const { showOverview } = await import('./overview.ts');
  showOverview(name === undefined ? [] : [name], COMMANDS);
};
