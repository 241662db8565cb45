// Hands out permits in the config's `limits` to the tasks in this daemon's runners.
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Clock } from '../../base/clock.ts';
import type { Jobs } from '../../base/jobs.ts';
import { LIMITS, type Store } from '../../checkpoint/store/store.ts';
import type { Limit, PermitReply } from '../../steps/calls/limit.ts';
import type { Runner } from '../runners/runner.ts';
import { LimitQueue, type Waiter } from './queue.ts';

/** A task in the queue stays in its runner's memory, so further ones rest and ask again. */
const LONGEST_QUEUE = 500;
/** The death of another daemon, and a new config, come with no word. */
const LOOK_EVERY = 1000;

interface Request extends Waiter {
  name: string;
  runner: Runner;
  turn: Promise<boolean>;
  withdraw(): void;
}

interface Parts {
  store: Store;
  clock: Clock;
  jobs: Jobs;
  daemonId: string;
  config(): Record<string, Limit> | undefined;
}

export class Limits {
  readonly #queues = new Map<string, { queue: LimitQueue; cancelLook?: () => void }>();
  readonly #requests = new Map<string, Request>();
  readonly #self: string;

  constructor(private readonly parts: Parts) {
    this.#self = `${parts.daemonId} ${randomUUID()}`;
  }

  ask(id: string, name: string, runner: Runner): Promise<PermitReply> {
    const { store, clock } = this.parts;
    if (!this.#limit(name)) return Promise.resolve({ kind: 'unknown', names: Object.keys(this.parts.config() ?? {}) });
    const sharing = { entries: store.entries, space: LIMITS, clock, self: this.#self, dead: this.#dead };
    const { queue } = this.#queues.get(name) ?? { queue: new LimitQueue(name, sharing) };
    if (!this.#queues.has(name)) this.#queues.set(name, { queue });
    let decide: (granted: boolean) => void;
    const turn = new Promise<boolean>((resolve) => {
      decide = resolve;
    });
    return new Promise((reply) => {
      const answer = (given: PermitReply): void => {
        reply(given);
        if (given.kind !== 'queued') decide(given.kind === 'granted');
      };
      // A runner that is one task's own is too dear to keep for a wait.
      const patient = runner.role === 'shared' && queue.waiting.size < LONGEST_QUEUE;
      const withdraw = (): void => answer({ kind: 'later' });
      const request = { name, runner, since: clock.now(), patient, answer, turn, withdraw };
      this.#requests.set(id, request);
      queue.waiting.add(request);
      this.#look(name);
    });
  }

  async turnOf(id: string): Promise<boolean> {
    return this.#requests.get(id)?.turn ?? false;
  }

  end(id: string, how: 'used' | 'unused' | 'died'): void {
    const request = this.#requests.get(id);
    if (!request) return;
    this.#requests.delete(id);
    request.withdraw();
    this.#queues.get(request.name)?.queue.leave(request, how);
    this.#look(request.name);
  }

  runnerEnded(runner: Runner): void {
    for (const [id, request] of this.#requests) if (request.runner === runner) this.end(id, 'died');
  }

  /** Another daemon may have made room. */
  changed(): void {
    for (const [name, { queue }] of this.#queues) if (queue.waiting.size > 0) this.#look(name);
  }

  /** Permits that came back in the drain are stored first, or the next daemon would take them for a dead one's. */
  async stop(): Promise<void> {
    if (this.#queues.size > 0) await Promise.race([this.parts.jobs.idle(), delay(500, undefined, { ref: false })]);
    for (const { cancelLook } of this.#queues.values()) cancelLook?.();
    this.#queues.clear();
  }

  #limit(name: string): Limit | undefined {
    const config = this.parts.config() ?? {};
    return Object.hasOwn(config, name) ? config[name] : undefined;
  }

  #dead = async (runs: string[]): Promise<string[]> => {
    const { store, daemonId } = this.parts;
    const live = runs.length > 0 ? ((await store.relay?.daemons()) ?? []) : [];
    return runs.filter((run) => !live.some(({ id }) => id !== daemonId && run.startsWith(`${id} `)));
  };

  #look(name: string): void {
    const { clock, jobs } = this.parts;
    jobs.run(`Sharing the limit "${name}"`, async () => {
      const kept = this.#queues.get(name);
      if (!kept) return;
      kept.cancelLook?.();
      const limit = this.#limit(name);
      for (const [id, request] of limit ? [] : this.#requests)
        if (kept.queue.waiting.has(request)) this.end(id, 'unused');
      let next: number | undefined = LOOK_EVERY;
      try {
        const until = await kept.queue.settle(limit ?? {});
        if (kept.queue.waiting.size === 0) next = undefined;
        else if (until !== undefined) next = Math.min(LOOK_EVERY, until - clock.now());
      } finally {
        if (next !== undefined && this.#queues.has(name))
          kept.cancelLook = clock.after(Math.max(0, next), () => this.#look(name));
      }
    });
  }
}
