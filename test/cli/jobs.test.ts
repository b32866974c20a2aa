import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { runCli, runJson, scratchFolder } from '../support/cli.ts';
import { csvOf, makeRecords } from '../support/tables.ts';

const cwd = scratchFolder();
const run = (line, input?) => runCli(line.split(' '), { cwd, input });
const json = (line) => runJson(line.split(' '), { cwd });
const save = (name, records) => writeFileSync(join(cwd, name), csvOf(records));
const points = makeRecords(400, (_, random) => ({ a: random.normal(), b: random.normal(), noise: random.normal() }));
const labelled = (cells) => points.map((point) => ({ a: point.a, b: point.b, ...cells(point) }));

describe.concurrent('the command line', () => {
  test('chooses a threshold, and draws it on the precision–recall curve', async ({ expect }) => {
    save(
      'rare.csv',
      labelled(({ a, noise }) => ({ y: a + noise > 1.2 ? 'fraud' : 'legit' })),
    );
    const { recall } = await json('cv rare.csv --threshold recall=0.9');
    expect(Math.abs(recall - 0.9)).toBeLessThan(0.07);
    const { stdout } = await run('train rare.csv --threshold recall=0.9 --test 0.3 -o rare.model --report rare.html');
    expect(stdout).toMatch(/Threshold +recall 0\.9/);
    expect(readFileSync(join(cwd, 'rare.html'), 'utf8')).toMatch(/Precision and recall/);
    expect((await run('train rare.csv --threshold recall=90 -o x.model')).stderr).toMatch(
      /--threshold must be a recall .* at most 1/,
    );
  });

  test('trains, scores and predicts lists of labels', async ({ expect }) => {
    save(
      'lists.csv',
      labelled(({ a, b }) => ({ tags: [a > 0 && 'east', b > 0 && 'north'].filter(Boolean).join('|') })),
    );
    save(
      'marks.csv',
      labelled(({ a, b }) => ({ east: Number(a > 0), north: Number(b > 0) })),
    );
    for (const [name, target] of Object.entries({ lists: 'tags', marks: 'east,north' })) {
      const data = `${name}.csv --task multi-label --target ${target}`;
      expect((await run(`cv ${data}`)).stdout).toMatch(/Macro F1.*\neast .*\nnorth /s);
      expect((await run(`tune ${data} -o ${name}.model --report ${name}.html`)).status).toBe(0);
      expect((await json(`evaluate ${name}.model ${name}.csv`)).f1).toBeGreaterThan(0.97);
      const { stdout } = await run(`predict ${name}.model -`, 'a,b\n1,1\n-1,1\n-1,-1\n');
      expect(stdout.split('\n').slice(1, 4)).toEqual(['east|north', 'north', '""']);
    }
  });

  test('updates a model without its first file', async ({ expect }) => {
    const rows = labelled(({ a, b }) => ({ y: a < 0 ? 'west' : b > 0 ? 'north' : 'south' }));
    save(
      'old.csv',
      rows.slice(0, 200).filter(({ y }) => y !== 'south'),
    );
    save('new.csv', rows.slice(200));
    await run('train old.csv -o old.model');
    expect((await json('update old.model new.csv -o new.model')).classes).toEqual(['north', 'south', 'west']);
    expect((await run('predict new.model -', 'a,b\n1,-1\n')).stdout).toMatch(/\nsouth\n$/);
    const { stderr } = await run('update old.model - -o none.model', 'a,y\n1,west\n');
    expect([stderr, existsSync(join(cwd, 'none.model'))]).toEqual([expect.stringMatching(/"b"/), false]);
  });
});
