// The script of a worker that helps with passes and holds no solver.
import { helperOn } from './helper.ts';
import { parentPort } from './thread.ts';

const port = parentPort();
port.listen(helperOn(port));
