import { describe, expect, test } from 'vitest';
import { FRAME, pointsOf } from '../../playground/boards/sketch.ts';
import { useBrowser } from '../support/browser.ts';
import { runCli } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { servePlayground } from './served.ts';

const chromium = needs('chromium');
const url = servePlayground();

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

test.each(['moons', 'circles', 'linear', 'blobs'])('every point of %s lies on the board', (sample) => {
  const points = [50, 200, 500].flatMap((rows) => pointsOf({ sample, touches: [] }, rows));
  expect(points).toHaveLength(750);
  expect(points.filter(({ x, y }) => Math.abs(x) >= FRAME.x[1] || Math.abs(y) >= FRAME.y[1])).toEqual([]);
});

describe.skipIf(!chromium)('the boards in Chromium', () => {
  const open = useBrowser(chromium);
  const drawn = (page) => page.waitForSelector('#problem[aria-busy=false]');
  const outcomes = async (page) => (await drawn(page)) && page.locator('.outcome').allTextContents();
  const supportCounts = async (page) => (await outcomes(page)).map((text) => Number(/(\d+) support/.exec(text)[1]));
  const pointCount = async (page) =>
    (await drawn(page)) && Number.parseInt(await page.locator('#status').textContent(), 10);

  test('two solvers follow the sliders, the kernel and the learning rate', async () => {
    const page = await open(url.href);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    const [left, right] = await supportCounts(page);
    expect(Math.abs(left - right)).toBeLessThan(3);
    expect((await page.locator('.support').first().getAttribute('d')).match(/M/g)).toHaveLength(left);
    expect(await page.locator('#comparison h2').allTextContents()).toEqual(['Loss by iteration', 'Loss by time']);

    await page.getByRole('slider', { name: 'Cost' }).press('Home');
    expect(Math.min(...(await supportCounts(page)))).toBeGreaterThan(2 * left);

    await page.getByRole('slider', { name: 'Cost' }).fill('0');
    await page.getByLabel('Solver').first().selectOption('gradient-descent');
    expect((await outcomes(page))[0]).toContain('cannot use the rbf kernel');
    await page.getByLabel('Kernel').selectOption('linear');
    expect((await outcomes(page))[0]).toMatch(/· converged.* [89]\d\.\d\d% right/);
    await page.getByRole('slider', { name: 'Learning rate' }).first().press('End');
    expect((await outcomes(page))[0]).toMatch(/not converged.*oscillat.*slide it to auto/);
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

  test('the sides are compared, and each keeps its colour when the other fails', async () => {
    const page = await open(url.href);
    await page.getByLabel('Solver').first().selectOption('newton');
    await drawn(page);
    const colours = await page
      .locator('.panel .key b, #comparison .legend b')
      .evaluateAll((keys) => keys.map((key) => key.style.color));
    expect(colours).toEqual(['var(--series-2)', 'var(--series-3)', 'var(--series-3)', 'var(--series-3)']);
    expect(await page.locator('#agreement').count()).toBe(0);

    await page.getByLabel('Kernel').selectOption('linear');
    const [newton, platt] = await outcomes(page);
    expect(await page.locator('#agreement').textContent()).toMatch(/agree on 200 of 200 points/);
    expect(newton.slice(0, 'Loss 225'.length)).toBe(platt.slice(0, 'Loss 225'.length));
    expect(Math.abs(/(\d+) on or inside/.exec(newton)[1] - /(\d+) support/.exec(platt)[1])).toBeLessThan(3);
  });

  test("each of a kernel's own settings is offered, and changes the fit", async () => {
    const page = await open(url.href);
    const losses = new Set();
    const note = async () => losses.add((await outcomes(page))[0].split('·')[0]);
    await page.getByLabel('Kernel').selectOption('polynomial');
    await note();
    for (const name of ['Degree', 'Coef0']) {
      await page.getByRole('slider', { name }).fill('2');
      await note();
    }
    await page.getByLabel('Kernel').selectOption('matern');
    await note();
    await page.getByLabel('Smoothness').selectOption('0.5');
    await note();
    expect(losses.size).toBe(5);
    expect(await page.getByRole('slider').count()).toBe(2);
  });

  test('a drawing outlives a change of Points, and Undo takes back a stroke, a sample and Clear', async () => {
    const page = await open(url.href, { viewport: { width: 1200, height: 900 } });
    await drawn(page);
    const { x, y } = await page.getByRole('application').first().boundingBox();
    const drag = async (from) => {
      await page.mouse.move(x + from, y + 30);
      await page.mouse.down();
      await page.mouse.move(x + from + 150, y + 30, { steps: 5 });
      await page.mouse.up();
    };
    await drag(-10);
    expect(await pointCount(page)).toBe(200);
    await drag(20);
    expect(await pointCount(page)).toBe(206);
    await page.getByLabel('Points').selectOption('50');
    expect(await pointCount(page)).toBe(56);
    await page.getByLabel('Sample').selectOption('circles');
    await page.getByRole('button', { name: 'Clear' }).click();
    expect(await pointCount(page)).toBe(0);
    for (const [sample, points] of [
      ['circles', 50],
      ['moons', 56],
      ['moons', 50],
    ]) {
      await page.getByRole('button', { name: 'Undo' }).click();
      expect([await page.getByLabel('Sample').inputValue(), await pointCount(page)]).toEqual([sample, points]);
    }
    expect(await page.getByRole('button', { name: 'Undo' }).isDisabled()).toBe(true);
  });

  test('a finger draws a line, and a pinch draws nothing', async () => {
    const page = await open(url.href, { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
    await drawn(page);
    const { x, y } = await page.getByRole('application').first().boundingBox();
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...offsets) =>
      session.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: offsets.map((offset, id) => ({ id, x: x + offset, y: y + offset })),
      });
    await touch('touchStart', 30);
    for (const offset of [60, 90, 120]) await touch('touchMove', offset);
    await touch('touchEnd');
    await expect.poll(() => pointCount(page)).toBe(204);

    await touch('touchStart', 100);
    await touch('touchStart', 100, 140);
    for (const spread of [20, 40, 60]) await touch('touchMove', 100 - spread, 140 + spread);
    await touch('touchEnd');
    await expect.poll(() => page.evaluate(() => visualViewport.scale)).toBeGreaterThan(1);
    expect(await pointCount(page)).toBe(204);
  });

  test('after Back, the controls and the picture belong together', async () => {
    const page = await open(url.href);
    const state = async () => [
      await supportCounts(page),
      await page
        .locator('#problem select, #problem [type=range], .panel select')
        .evaluateAll((controls) => controls.map(({ value }) => value)),
    ];
    const first = await state();
    await page.getByLabel('Sample').selectOption('circles');
    await page.getByLabel('Kernel').selectOption('linear');
    await page.getByRole('slider', { name: 'Cost' }).fill('2');
    await page.goto(`${url.href}style.css`);
    await page.goBack();
    expect(await state()).toEqual(first);
  });

  test("a slow fit does not leave the last problem's picture and scores", async () => {
    const page = await open(url.href);
    await page.getByLabel('Kernel').selectOption('polynomial');
    for (const name of ['Cost', 'Degree', 'Gamma']) await page.getByRole('slider', { name }).press('End');
    await page.locator('.panel').last().getByText('Training…').waitFor();
    expect(await page.locator('.panel:last-of-type [aria-label=contour], #comparison *').count()).toBe(0);
  });
});
