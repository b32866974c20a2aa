// Times one fit in Node and in Chromium, with and without isolation, and then the playground's redraws.
// usage: node bench/browser.mjs DATA COST GAMMA
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { build } from 'esbuild';
import * as maxmargin from 'maxmargin';
import { chromium } from 'playwright-core';

const [path, cost, gamma] = process.argv.slice(2);
const options = { cost: Number(cost), kernel: { type: 'rbf', gamma: Number(gamma) } };
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };
const ROUNDS = 5;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs in Node and in a page alike. */
async function secondsToFit([url, options]) {
  const data = await mm.parseDataset(await (await fetch(url)).arrayBuffer());
  return (await mm.trainClassifier(data, options)).training.seconds;
}

async function timeFits(browser) {
  const bundle = await build({
    entryPoints: ['dist/index.js'],
    bundle: true,
    globalName: 'mm',
    write: false,
    logLevel: 'error',
  });
  const server = createServer(({ url }, response) => {
    response.writeHead(200, url === '/isolated' ? ISOLATION : {}).end(url === '/data' ? readFileSync(path) : '<html>');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const job = [`${origin}/data`, options];
  globalThis.mm = maxmargin;
  const places = { node: () => secondsToFit(job) };
  for (const kind of ['isolated', 'plain']) {
    const page = await browser.newPage();
    await page.goto(`${origin}/${kind}`);
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    places[kind] = () => page.evaluate(secondsToFit, job);
  }
  const times = { node: [], isolated: [], plain: [] };
  for (let round = 0; round < ROUNDS; round++) for (const place in places) times[place].push(await places[place]());
  for (const [place, seconds] of Object.entries(times)) {
    console.log(`${place}: first fit ${seconds[0].toFixed(2)} s, median ${median(seconds).toFixed(2)} s`);
  }
  server.close().closeAllConnections();
}

/** In the playground: from each move of the cost, between 0.1 and 10, until the frame that shows it has been made. */
async function redrawTimes() {
  const form = document.querySelector('#problem');
  const times = [];
  for (let step = -10; step <= 10; step++) {
    const began = performance.now();
    form.elements.cost.value = step / 10;
    form.elements.cost.dispatchEvent(new Event('input', { bubbles: true }));
    while (form.ariaBusy === 'true') await new Promise(requestAnimationFrame);
    await new Promise(setTimeout);
    times.push(Math.round(performance.now() - began));
  }
  return times;
}

async function timeRedraws(browser) {
  const server = spawn(process.execPath, ['dist/bin/maxmargin.js', 'playground']);
  const page = await browser.newPage();
  await page.goto(/http\S+/.exec(await once(server.stdout, 'data'))[0]);
  await page.getByLabel('Points').selectOption('500');
  for (const [sample, kernel, solver] of [
    ['moons', 'rbf', 'smo'],
    ['linear', 'linear', 'gradient-descent'],
  ]) {
    await page.getByLabel('Sample').selectOption(sample);
    await page.getByLabel('Kernel').selectOption(kernel);
    await page.getByLabel('Solver').first().selectOption(solver);
    await page.waitForSelector('#problem[aria-busy=false]');
    const times = await page.evaluate(redrawTimes);
    console.log(
      `redraw, ${kernel}, ${solver} and platt-smo: median ${median(times)} ms, most ${Math.max(...times)} ms`,
    );
  }
  server.kill();
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
if (path) await timeFits(browser);
await timeRedraws(browser);
await browser.close();
