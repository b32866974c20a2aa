import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/main.ts';
import { checkOptions } from '../../src/train/settings.ts';
import { runCli } from '../support/cli.ts';

const page = readFileSync('docs/cli.md', 'utf8');
const flagsIn = (text) => new Set<string>(text.match(/(?<![\w-])--[a-z][\w-]*/g));

const ours = Object.keys(COMMANDS).filter((name) => !name.startsWith('svm-'));
const helps = Object.fromEntries(
  await Promise.all(ours.map(async (name) => [name, (await runCli(['help', name])).stdout])),
);

test('every command is in the reference, and has examples in its help', () => {
  expect(Object.keys(COMMANDS).filter((name) => !page.includes(`\`${name}`))).toEqual([]);
  for (const name of ours) expect(helps[name]).toContain(`Examples:\n  maxmargin ${name}`);
});

test('the reference has every flag, and no other', () => {
  expect(flagsIn(page)).toEqual(flagsIn(`${Object.values(helps).join()} --version`));
});

test.each(['classify', 'regress', 'one-class'] as const)('every option to %s has a flag', (task) => {
  let options = [];
  try {
    checkOptions(task, { zzz: 1 });
  } catch ({ message }) {
    options = message.match(/It takes (.*)\./)[1].split(', ');
  }
  const forProgramsOnly = ['signal', 'onProgress', 'runner'];
  const flags = flagsIn(helps.train.replaceAll('--no-', '--'));
  expect(options.filter((name) => !flags.has(`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`))).toEqual(
    forProgramsOnly,
  );
});
