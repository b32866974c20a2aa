import { MaxMarginError } from '../../core/errors.ts';
import type { Reply } from './message.ts';
import type { Helper, Workers } from './workers.ts';

/** Those who wait for a helper's reply, oldest first. */
type Waiting = ((reply: Reply) => void)[];

const waitingFor = new WeakMap<Helper, Waiting>();

function listenTo(helper: Helper): Waiting {
  const waiting: Waiting = [];
  waitingFor.set(helper, waiting);
  helper.thread.listen((reply: Reply) => {
    waiting.shift()?.(reply);
    helper.thread.hold(waiting.length > 0);
  });
  helper.onFailure = (error) => {
    for (const answer of waiting.splice(0)) answer({ error });
  };
  return waiting;
}

/** Gives one helper work of its own. Prediction never does, so this is kept out of `Workers` and its bundle. */
export function request<Result>(workers: Workers, number: number, work: unknown): Promise<Result> {
  workers.prepare(number);
  const helper = workers.helpers[number - 1];
  const waiting = waitingFor.get(helper) ?? listenTo(helper);
  return new Promise((resolve, reject) => {
    workers.send(number, work);
    helper.thread.hold(true);
    waiting.push((reply) => {
      if ('result' in reply) resolve(reply.result as Result);
      else reject(new MaxMarginError(reply.error.code, reply.error.message));
    });
  });
}
