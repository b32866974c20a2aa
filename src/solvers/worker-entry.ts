// The script of a worker that helps with passes, runs whole tasks, or runs whole jobs for a page.
import { helperOn } from '../engine/threads/helper.ts';
import type { Message } from '../engine/threads/message.ts';
import { parentPort } from '../engine/threads/thread.ts';
import { coordinatorOn, type Order } from './page/coordinator.ts';
import { helpWith } from './queue.ts';

const port = parentPort();
const help = helperOn(port, helpWith);
const coordinate = coordinatorOn(port);
port.listen((message: Message | Order) => ('order' in message ? coordinate(message) : help(message)));
