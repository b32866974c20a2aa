import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { checkValue, invalidOption, wholeOption } from '../../core/options.ts';
import { defineCommand, parse } from '../command.ts';
import { number } from '../flags/values.ts';
import type { Run } from '../process.ts';
import { print } from '../terminal.ts';

const LOOPBACK = '127.0.0.1';
/** The built page lies beside the folder of this code's bundle. */
const FOLDER = new URL('../playground/', import.meta.url);
const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };
/** These let the page's threads share memory. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

export const run: Run = async (args, signal) => {
  const summary = 'Serves a page for trying the solvers and kernels, to this machine only.';
  const command = defineCommand('playground', summary, ['maxmargin playground', 'maxmargin playground --port 8080']);
  command.option('--port <number>', 'the port to listen on (default: any that is free)', number);
  const { port = 0 } = parse<{ port?: number }>(command, args).flags;
  checkValue('port', port, wholeOption(0, 65535));

  const server = pageServer().listen(port, LOOPBACK);
  await once(server, 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw invalidOption(`Cannot listen on port ${port} (${code}). Choose another, or leave --port out.`);
  });
  print(`The playground is at http://${LOOPBACK}:${(server.address() as AddressInfo).port}/ until you press Ctrl-C.`);
  if (!signal.aborted) await once(signal, 'abort');
  server.close().closeAllConnections();
};

/** A request can only pick one of the page's files, and never names a path on the disk. */
function pageServer(): Server {
  const files = new Map(readdirSync(FOLDER).map((name) => [name, readFileSync(new URL(name, FOLDER))]));
  return createServer(({ url = '/' }, response) => {
    const name = url.split('?')[0].slice(1) || 'index.html';
    if (!files.has(name)) return void response.writeHead(404).end('Not found');
    response
      .writeHead(200, { ...ISOLATION, 'Content-Type': `${TYPES[extname(name)]}; charset=utf-8` })
      .end(files.get(name));
  });
}
