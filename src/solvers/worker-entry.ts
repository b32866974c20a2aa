// The script of a worker that helps with passes and also runs whole tasks.
import { helperOn } from '../engine/helper.ts';
import { parentPort } from '../engine/thread.ts';
import { helpWith } from './queue.ts';

const port = parentPort();
port.listen(helperOn(port, helpWith));
