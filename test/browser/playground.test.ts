import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadModel } from '../../src/predict.ts';
import { projectWithPackage, useBrowser } from '../support/browser.ts';
import { runCli } from '../support/cli.ts';
import { needs } from '../support/needs.ts';

const chromium = needs('chromium');
const project = projectWithPackage();
let server: ReturnType<typeof spawn>;
let url: URL;

beforeAll(async () => {
  server = spawn(process.execPath, [join(project, 'node_modules/maxmargin/dist/bin/maxmargin.js'), 'playground']);
  url = new URL(/http\S+/.exec(await once(server.stdout, 'data'))[0]);
});
afterAll(() => server.kill());

test("the command serves the page's files and nothing else, on loopback", async () => {
  expect(url.hostname).toBe('127.0.0.1');
  const paths = ['', '?from=readme', 'main.js', '..%2Findex.js', 'package.json'];
  const statuses = await Promise.all(paths.map(async (path) => (await fetch(url + path)).status));
  expect(statuses).toEqual([200, 200, 200, 404, 404]);
});

test('a port that is taken or is no port is refused', async () => {
  const refusal = (text) => ({ status: 2, stderr: expect.stringContaining(text) });
  expect(await runCli(['playground', '--port', url.port])).toMatchObject(refusal('EADDRINUSE'));
  expect(await runCli(['playground', '--port', '70000'])).toMatchObject(refusal('0 to 65535'));
});

describe.skipIf(!chromium)('in Chromium', () => {
  const open = useBrowser(chromium);
  const drawn = (page) => page.waitForSelector('#problem[aria-busy=false]');
  const outcomes = async (page) => (await drawn(page)) && page.locator('.outcome').allTextContents();
  const supportCounts = async (page) => (await outcomes(page)).map((text) => Number(/(\d+) support/.exec(text)[1]));

  test('two solvers follow the sliders, the kernel and the learning rate', async () => {
    const page = await open(url.href);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    const [left, right] = await supportCounts(page);
    expect(Math.abs(left - right)).toBeLessThan(3);
    expect((await page.locator('.support').first().getAttribute('d')).match(/M/g)).toHaveLength(left);
    expect(await page.locator('#curves h2').allTextContents()).toEqual(['Loss by iteration', 'Loss by time']);

    await page.getByRole('slider', { name: 'Cost' }).press('Home');
    expect(Math.min(...(await supportCounts(page)))).toBeGreaterThan(2 * left);

    await page.getByRole('slider', { name: 'Cost' }).fill('0');
    await page.getByLabel('Solver').first().selectOption('gradient-descent');
    expect((await outcomes(page))[0]).toContain('cannot use the rbf kernel');
    await page.getByLabel('Kernel').selectOption('linear');
    expect((await outcomes(page))[0]).toMatch(/^[89]\d\.\d\d% right/);
    await page.getByRole('slider', { name: 'Learning rate' }).first().press('End');
    expect((await outcomes(page))[0]).toMatch(/oscillat/);
  });

  test("points are drawn and erased by keyboard and pointer, at a phone's width", async () => {
    const page = await open(url.href, { viewport: { width: 360, height: 740 } });
    await page.getByLabel('Sample').selectOption('empty');
    expect((await outcomes(page))[0]).toBe('Draw some points of each class.');
    const board = page.getByRole('application').first();
    for (const key of ['ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'Space']) await board.press(key);
    await page.getByRole('radio', { name: 'A', exact: true }).press('ArrowRight');
    await board.click({ position: { x: 250, y: 60 } });
    expect(await supportCounts(page)).toEqual([2, 2]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

    const [outer, mark] = [
      await board.boundingBox(),
      await board.locator(`path[fill='var(--series-1)']`).boundingBox(),
    ];
    expect(Math.hypot(mark.x + mark.width / 2 - outer.x - 250, mark.y + mark.height / 2 - outer.y - 60)).toBeLessThan(
      3,
    );
    await page.getByRole('radio', { name: 'Erase' }).check();
    await board.click({ position: { x: 252, y: 62 } });
    await drawn(page);
    expect(await page.locator('#status').textContent()).toMatch(/^1 point,/);
  });

  test('a dropped table gives a report and a model, and nothing is sent', async () => {
    const page = await open(url.href);
    const requests: string[] = [];
    page.on('request', (request) => requests.push(`${request.method()} ${request.url()}`));
    const drop = async (text) => {
      const dataTransfer = await page.evaluateHandle((text) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], 'fruit.csv'));
        return transfer;
      }, text);
      await page.dispatchEvent('body', 'drop', { dataTransfer });
    };
    await drop('kind,weight\n');
    await page.getByText('no rows').waitFor();

    const rows = Array.from({ length: 60 }, (_, k) =>
      k % 2 ? `<b>melon</b>,${900 + k},green` : `plum,${40 + k},green`,
    );
    await drop(['kind,weight,colour', ...rows].join('\n'));
    await page.getByLabel('Column to predict').selectOption('kind');
    await page.getByLabel('Search for the best').check();
    await page.getByRole('button', { name: 'Train' }).click();
    const report = page.frameLocator('#report');
    expect(await report.locator('dd').first().textContent()).toBe('100.00%');
    expect(await report.getByRole('rowheader', { name: '<b>melon</b>' }).count()).toBe(1);

    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download the model').click()]);
    const model = await loadModel(readFileSync(await download.path()));
    expect(model.predict([{ weight: 920 }, { weight: 60 }])).toEqual(['<b>melon</b>', 'plum']);
    expect(
      requests.filter((request) => !/^GET (blob:\S+|http:\/\/127\.0\.0\.1:\d+\/[\w-]+\.js)$/.test(request)),
    ).toEqual([]);
  });
});
