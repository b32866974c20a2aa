import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../../src/predict.ts';
import { useBrowser } from '../support/browser.ts';
import { scratchFolder } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { servePlayground } from './served.ts';

const chromium = needs('chromium');
const csvOf = (header, row) => [header, ...Array.from({ length: 60 }, (_, k) => row(k))].join('\n');

describe.skipIf(!chromium)("the playground's table in Chromium", () => {
  const url = servePlayground();
  const folder = scratchFolder();
  const open = useBrowser(chromium);
  const message = async (page) => {
    await page.waitForSelector('#working', { state: 'hidden' });
    return page.locator('#message').textContent();
  };
  const drop = async (page, text, on = 'body') => {
    const dataTransfer = await page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], 'fruit.csv'));
      return transfer;
    }, text);
    await page.dispatchEvent(on, 'drop', { dataTransfer });
    return message(page);
  };
  const choose = async (page, path) => {
    await page.getByLabel('Choose a file').setInputFiles(path);
    return message(page);
  };
  const train = async (page) => {
    await page.getByRole('button', { name: 'Train' }).click();
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download the model').click()]);
    return loadModel(readFileSync(await download.path()));
  };

  test('a dropped table gives a report and a model, and nothing is sent', async () => {
    const page = await open(url.href);
    const requests: string[] = [];
    page.on('request', (request) => requests.push(`${request.method()} ${request.url()}`));
    await drop(
      page,
      csvOf('kind,weight,<i>colour</i>', (k) => (k % 2 ? `<b>melon</b>,${900 + k},green` : `plum,${40 + k},green`)),
    );
    await page.getByLabel('Column to predict').selectOption('kind');
    await page.getByLabel('Search for the best').check();
    const model = await train(page);
    expect(model.predict([{ weight: 920 }, { weight: 60 }])).toEqual(['<b>melon</b>', 'plum']);
    expect(await page.locator('#report dd').first().textContent()).toBe('100.00%');
    expect(await page.getByRole('rowheader', { name: /<b>melon<.?\/.?b>|<i>colour/ }).count()).toBe(4);
    expect(
      requests.filter((request) => !/^GET (blob:\S+|http:\/\/127\.0\.0\.1:\d+\/[\w-]+\.js)$/.test(request)),
    ).toEqual([]);

    expect(await drop(page, 'kind,weight\n', '#report dd')).toContain('no rows');
    expect(await page.locator('#result').isHidden()).toBe(true);
  });

  test('a table of numbers that fills several blocks is read', async () => {
    const page = await open(url.href);
    const rows = Array.from({ length: 10_000 }, (_, k) => `${Math.sin(k)},${k % 2 ? 'a' : 'b'}`);
    expect(await drop(page, ['size,kind', ...rows].join('\n'))).toMatch(/^Read 10,000 rows/);
    expect(await page.locator('#columns option:checked').first().textContent()).toBe('number (auto)');
  });

  test('a last column that is empty or has a stray word does not lock the file out', async () => {
    const page = await open(url.href);
    const row = (k) => `${k % 2 ? 'a' : 'b'},${100 + (k % 3)},${k === 7 ? 'oops' : (k % 2) + k / 100},`;
    expect(await drop(page, csvOf('kind,zip,size,remark', row))).toMatch(
      /Line 9, column "size": "oops" is not a number/,
    );
    expect(await page.locator('#columns option:checked').allTextContents()).toEqual(
      ['category', 'number', 'number', 'empty'].map((type) => `${type} (auto)`),
    );
    await page.getByLabel('Column to predict').selectOption('remark');
    expect(await message(page)).toContain('"remark" is empty');

    await page.getByLabel('Column to predict').selectOption('kind');
    await page.getByLabel('Positive class').selectOption('a');
    await page.getByLabel('Type of zip').selectOption('category');
    await page.getByLabel('Balance the classes').check();
    const { data } = await train(page);
    expect([data.positive, data.encoder.columns[0].type, data.classWeights]).toEqual([
      'a',
      'category',
      expect.anything(),
    ]);

    await page.getByLabel('Column to predict').selectOption('zip');
    await page.getByLabel('Type of zip').selectOption('number');
    await page.getByLabel('Task').selectOption('regress');
    expect((await train(page)).task).toBe('regress');
  });

  test('the encoding and the sheet can be chosen, and a file may be edited after it was read', async () => {
    const page = await open(url.href);
    const path = join(folder, 'old.csv');
    writeFileSync(
      path,
      csvOf('size,drink', (k) => `${(k % 2) + k / 100},${k % 2 ? 'café' : 'thé'}`),
      'latin1',
    );
    expect(await choose(page, path)).toMatch(/not valid UTF-8\. Choose its encoding under Reading/);
    writeFileSync(
      path,
      csvOf('size,drink', (k) => `${k / 7},${k % 2 ? 'milk' : 'tea'}`),
    );
    await page.getByLabel('Encoding').selectOption('windows-1252');
    expect((await train(page)).classes).toEqual(['café', 'thé']);
    await choose(page, path);
    expect((await train(page)).classes).toEqual(['milk', 'tea']);

    const before = await choose(page, 'test/fixtures/tables/x_hidden.xlsx');
    await page.getByLabel('Sheet').selectOption('lookup');
    expect(await message(page)).toMatch(/^Read \d+ rows/);
    expect(await message(page)).not.toBe(before);
  });

  test('a letter and a program are not taken for tables', async () => {
    const page = await open(url.href);
    const letter =
      'Dear neighbour,\n\nThank you for the plums. They were ripe, and we ate them all.\n\nYours,\nNext door\n';
    for (const text of [letter, readFileSync('LICENSE', 'utf8'), readFileSync('src/core/statistics.ts', 'utf8')]) {
      expect(await drop(page, text)).toMatch(/^Could not read fruit\.csv as a table\./);
      expect(await page.getByRole('button', { name: 'Train' }).count()).toBe(0);
    }
  });

  test('on a phone the bar never fills early, and the report comes into sight and can be read', async () => {
    const page = await open(url.href, { viewport: { width: 390, height: 844 } });
    const row = (k) =>
      `${k / 7},${(k * k) % 11},${['Unremarkable', 'International', 'Acknowledgement'][Math.floor(k / 20)]}`;
    await drop(page, csvOf('size,count,kind', row));
    await page.getByLabel('Search for the best').check();
    const stages = await page.evaluateHandle(() => {
      const [bar, seen] = [document.querySelector('progress'), {}];
      const note = () =>
        bar.position > 0 && Object.assign(seen, { [document.querySelector('#message').textContent]: bar.position });
      new MutationObserver(note).observe(bar, { attributes: true });
      return seen;
    });
    await page.getByRole('button', { name: 'Train' }).click();
    await page.waitForSelector('#result');
    const ends = await stages.jsonValue();
    expect(ends['Searching…']).toBeLessThan(0.75);
    expect(ends['Finding the columns that matter…']).toBeGreaterThan(ends['Searching…']);
    expect((await page.locator('#report-title').boundingBox()).y).toBeLessThan(100);

    const sizes = await page
      .locator('#report svg text')
      .evaluateAll((texts) =>
        texts.map((text) => Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a),
      );
    expect(sizes.length).toBeGreaterThan(20);
    expect(Math.min(...sizes)).toBeGreaterThan(11);
    const words = await page.locator('#report tbody th', { hasText: /^Acknowledgement$/ }).evaluate((cell) => {
      const range = new Range();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    });
    expect(words).toBe(1);
    const scrolls = await page
      .locator('#report .scroll')
      .evaluateAll((boxes) =>
        boxes.map(
          (box) => `${box.scrollWidth > box.clientWidth} ${getComputedStyle(box, '::before').height !== '0px'}`,
        ),
      );
    expect([...new Set(scrolls)].sort()).toEqual(['false false', 'true true']);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});
