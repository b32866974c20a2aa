import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';

// The web page is run with the other tests that need a browser.
const PRINTS = {
  'table.mjs': /Accuracy: (0\.9\d*|1)\nMatters least: region\nA newcomer: leaves/,
  'text.mjs': /there: English\n.*Hund: German\n.*casa: Spanish/,
  'embeddings.mjs': /Accuracy: 0\.9[5-9].*'billing', 'delivery', 'returns' \] \[\s*0\.9/s,
  'anomalies.mjs': /0, 3: normal\n0, 0: anomaly\n9, 9: anomaly/,
};

test.each(readdirSync('examples').filter((file) => file.endsWith('.mjs')))('examples/%s', (file) => {
  expect(execFileSync(process.execPath, [`examples/${file}`], { encoding: 'utf8' })).toMatch(PRINTS[file]);
});
