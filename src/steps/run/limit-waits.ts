// A held task's requests for room in shared limits. It has one at a time in each limit, so tasks take turns.
import { Fatal } from '../../base/errors.ts';
import type { PermitReply, Permits } from '../calls/limit.ts';
import type { Task } from './life.ts';

/** After a longer wait, the evidence is checked again before the step starts. */
const BRIEF_WAIT = 5000;
/** How long a body that was cut short, and goes on all the same, keeps its permit. */
const LONGEST_OVERSTAY = 30_000;

/** What lets one attempt start. With a `fault`, the attempt fails with that. */
export interface Permit {
  fault?: Error;
  /** Gives it back, once `body` has ended if that is given. */
  end(body?: Promise<unknown>): void;
}

type Request = { key: number; step: string } & (
  | { state: 'asking' | 'queued' }
  | { state: 'later'; at: number }
  | { state: 'answered'; fault?: Error }
);

export class LimitWaits {
  readonly #requests = new Map<string, Request>();
  #keys = 0;

  constructor(
    private readonly task: Task & { evidence: { doubt(): void } },
    private readonly permits: Permits,
  ) {}

  get inUse(): boolean {
    return this.#requests.size > 0 || this.task.state.limited.size > 0;
  }

  has(state: Request['state']): boolean {
    if (this.#requests.size > 0)
      for (const request of this.#requests.values()) if (request.state === state) return true;
    return false;
  }

  /** When a request that has no place in the queue is next to be made. */
  get nextTry(): number | null {
    const times = [...this.#requests.values()].flatMap((request) => (request.state === 'later' ? request.at : []));
    return times.length > 0 ? Math.min(...times) : null;
  }

  /** Whether steps of this limit must wait. */
  holdsBack(limit: string): boolean {
    const request = this.#requests.get(limit);
    if (request?.state === 'later') return request.at > this.task.now();
    return request !== undefined && request.state !== 'answered';
  }

  /** The permit, if it has come. Otherwise it is asked for, and the task moves on at the answer. */
  take(limit: string, step: string): Permit | undefined {
    const request = this.#requests.get(limit);
    if (request?.state !== 'answered') {
      this.#ask(limit, step).catch((error) => this.task.journal.abandon(error));
      return undefined;
    }
    this.#requests.delete(limit);
    const giveBack = (): void => this.permits.returnPermit(request.key, true);
    const end = (body?: Promise<unknown>): void => {
      if (!body) return void giveBack();
      const cancel = this.task.host.clock.after(LONGEST_OVERSTAY, giveBack);
      void body
        .catch(() => {})
        .then(giveBack)
        .then(cancel);
    };
    return { fault: request.fault, end };
  }

  /** Withdraws what no step wants any more. `started`: all that could start has. */
  tidy(started: boolean): void {
    const { task } = this;
    for (const [limit, { state, step }] of this.#requests) {
      const unwanted = state === 'answered' ? started : state !== 'asking' && !task.state.limited.has(step);
      if (unwanted || !task.mayStart()) this.#withdraw(limit);
    }
    for (const { step, limit = '' } of started && task.mayStart() ? [...task.state.limited.values()] : [])
      if (!this.#requests.has(limit)) task.record({ t: 'limited', step });
  }

  close(): void {
    for (const limit of this.#requests.keys()) this.#withdraw(limit);
  }

  #withdraw(limit: string): void {
    this.permits.returnPermit((this.#requests.get(limit) as Request).key, false);
    this.#requests.delete(limit);
  }

  async #ask(limit: string, step: string): Promise<void> {
    const { task, permits } = this;
    const asked = { key: ++this.#keys, step };
    const stands = (): boolean => this.#requests.get(limit)?.key === asked.key;
    this.#requests.set(limit, { ...asked, state: 'asking' });
    const reply = await permits.askForPermit(asked.key, limit);
    if (!stands()) return;
    this.#requests.set(limit, this.#heard(asked, limit, reply));
    task.moveOn();
    if (reply.kind !== 'queued') return;
    const since = task.now();
    const granted = await permits.awaitPermit(asked.key);
    if (!stands()) return;
    if (granted) this.#requests.set(limit, { ...asked, state: 'answered' });
    else this.#requests.delete(limit);
    if (task.now() - since > BRIEF_WAIT && !task.activity().running) task.evidence.doubt();
    task.moveOn();
  }

  #heard(asked: { key: number; step: string }, limit: string, reply: PermitReply): Request {
    const { task } = this;
    if (reply.kind === 'granted') return { ...asked, state: 'answered' };
    if (reply.kind === 'unknown') {
      const known = reply.names.length > 0 ? ` (it has: ${reply.names.join(', ')})` : '';
      const message = `The config has no limit "${limit}"${known}. Add it under "limits", reload, and retry.`;
      return { ...asked, state: 'answered', fault: new Fatal(message) };
    }
    const { step } = asked;
    const before = task.state.limited.get(step);
    if (before?.limit !== limit || before.until !== reply.until)
      task.record({ t: 'limited', step, limit, until: reply.until });
    if (reply.kind === 'queued') return { ...asked, state: 'queued' };
    this.permits.returnPermit(asked.key, false);
    // The longer it has waited, the less a little more matters.
    const waited = before ? task.now() - Date.parse(before.since) : 0;
    const pause = Math.round(Math.min(300_000, Math.max(1000, waited / 4)) * (1 + Math.random() / 4));
    return { ...asked, state: 'later', at: Math.max(reply.until ?? 0, task.now() + pause) };
  }
}
