// Gets a request to its task, whichever daemon holds it.
import { setTimeout as delay } from 'node:timers/promises';
import { Damaged, HoldLost, messageOf, Refusal, StoreUnavailable, unlessRefused } from '../base/errors.ts';
import type { Json } from '../checkpoint/records.ts';
import type { Store } from '../checkpoint/store/store.ts';
import type { Request } from '../steps/calls/host.ts';
import type { TaskView } from '../steps/views/schema.ts';
import type { Visits } from './held/visits.ts';

type Reply =
  | { view: TaskView | null }
  | { refusal: Pick<Refusal, 'status' | 'message' | 'remedy' | 'details'> }
  | { unavailable: string };

export const noSuchTask = (id: string): Refusal =>
  new Refusal(
    404,
    `There is no task ${JSON.stringify(id)}`,
    'GET /tasks, or `stepledger list`, shows those that exist.',
  );

export function damagedRefusal(id: string, error: Damaged): Refusal {
  const remedy = `Restore its files, or set them aside with: stepledger delete ${id}`;
  return new Refusal(409, `${id} is damaged: ${error.message}`, remedy, { actions: ['delete'] });
}

export const undamaged = <T>(id: string, reading: Promise<T>): Promise<T> =>
  reading.catch((error) => Promise.reject(error instanceof Damaged ? damagedRefusal(id, error) : error));

export class Requests {
  constructor(
    private readonly store: Store,
    private readonly visits: Visits,
    private readonly closed: () => boolean,
  ) {
    store.relay?.serve((id, request) => this.#serve(id, request as Request));
  }

  async send(id: string, request: Request): Promise<TaskView | null> {
    for (let tries = 0; ; tries++) {
      if (this.closed()) throw new StoreUnavailable('The daemon has stopped. Start it again, and repeat the request.');
      try {
        const visited = await this.visits.visit(id, { kind: 'request', request });
        if (visited === 'missing') throw noSuchTask(id);
        if (visited !== 'held' && !('leftTo' in visited)) return visited.view ?? null;
        const answered = await this.store.relay?.send(
          id,
          request as Json,
          visited === 'held' ? undefined : visited.leftTo,
        );
        if (answered) return this.#unwrap(answered.reply as Reply);
      } catch (error) {
        if (error instanceof Damaged && request.kind !== 'remove') throw damagedRefusal(id, error);
        if (error instanceof Damaged && (await this.#setAside(id))) return null;
        if (!(error instanceof HoldLost) && !(error instanceof Damaged)) throw error;
      }
      // It is changing hands, perhaps into our own.
      await delay(Math.min(2 ** tries, 100));
    }
  }

  async #setAside(id: string): Promise<boolean> {
    const parent = (await this.store.list({ id, limit: 1 })).heads[0]?.summary.parent;
    if (parent !== undefined) {
      const ending = {
        child: id,
        result: null,
        failure: 'was damaged, and has been deleted',
        cancelled: true,
        acted: true,
      };
      await this.send(parent, { kind: 'child-ended', ...ending }).catch(unlessRefused);
    }
    const hold = await this.store.hold(id);
    if (typeof hold === 'string') return hold === 'missing';
    await hold.remove().finally(() => hold.release());
    return true;
  }

  async #serve(id: string, request: Request): Promise<{ reply: Json } | undefined> {
    if (this.closed()) return undefined;
    let reply: Reply;
    try {
      const visited = await this.visits.visit(id, { kind: 'request', request });
      if (typeof visited === 'string' || 'leftTo' in visited) return undefined;
      reply = { view: visited.view ?? null };
    } catch (error) {
      if (error instanceof HoldLost || error instanceof Damaged) return undefined;
      reply =
        error instanceof Refusal
          ? { refusal: { status: error.status, message: error.message, remedy: error.remedy, details: error.details } }
          : { unavailable: messageOf(error) };
    }
    return { reply: reply as Json };
  }

  #unwrap(reply: Reply): TaskView | null {
    if ('view' in reply) return reply.view;
    if ('unavailable' in reply) throw new StoreUnavailable(reply.unavailable);
    const { status, message, remedy, details } = reply.refusal;
    throw new Refusal(status, message, remedy, details);
  }
}
