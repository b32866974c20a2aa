// Builds the package after `npm install` in a clone, before `npm pack`, and when it is installed from a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const npm = (command) => execSync(`npm ${command}`, { stdio: ['ignore', process.stderr, process.stderr] });

// A global install leaves out the tools that the build needs.
if (!existsSync('node_modules/assemblyscript')) {
  npm('install --global=false --include=dev --ignore-scripts --no-save --prefix .');
}
npm('run build --global=false --prefix .');
