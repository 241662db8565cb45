// Making tasks, once however often the request comes.
import type { z } from 'zod';
import type { Clock } from '../base/clock.ts';
import { invalid, Refusal } from '../base/errors.ts';
import { isReservedName } from '../base/windows.ts';
import { fingerprint } from '../checkpoint/json.ts';
import { forkSchema, type NewTask, newTaskSchema } from '../checkpoint/new-task.ts';
import type { Commit } from '../checkpoint/records.ts';
import { readState } from '../checkpoint/store/read-state.ts';
import type { Store } from '../checkpoint/store/store.ts';
import type { ForkPlan } from '../steps/run/fork.ts';
import type { Draft } from '../steps/run/new-task.ts';
import { newId, type Origin, requestHash } from '../steps/run/new-task.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { forkJournal } from './fork-journal.ts';
import { noSuchTask, undamaged } from './requests.ts';
import { feed } from './runners/feed.ts';
import type { Code, Pool } from './runners/pool.ts';
import { type Runner, RunnerGone } from './runners/runner.ts';

/** Idempotency keys, each with the id of its task. */
const KEYS = 'requests';

export interface Made {
  id: string;
  created: boolean;
  /** Set if it was made now, and needs no first look. */
  view?: TaskView;
}

type Drafting = (id: string) => Promise<Omit<Draft, 'view'> & { later?: Commit[]; view?: TaskView }>;

function parse<Schema extends z.ZodObject>(schema: Schema, given: unknown): z.output<Schema> {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw invalid(parsed.error.issues, `The request takes: ${Object.keys(schema.shape).join(', ')}.`);
}

export class Creation {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly pool: Pool,
    private readonly ticket: () => number,
  ) {}

  async check(given: NewTask, code?: Code): Promise<void> {
    await this.#draft({ id: 'check', ...parse(newTaskSchema, given) }, {}, code);
  }

  async create(given: NewTask, origin: Origin): Promise<Made> {
    const request = parse(newTaskSchema, given);
    return this.#once({ ...request, hash: requestHash(request) }, origin, (id) =>
      this.#draft({ ...request, id }, origin),
    );
  }

  async fork(from: string, given: unknown, origin: Origin): Promise<Made> {
    const { store, clock } = this;
    const fork = parse(forkSchema, given);
    const { type } = (await store.list({ id: from, limit: 1 })).heads[0]?.summary ?? {};
    if (type === undefined) throw noSuchTask(from);
    const hash = fingerprint({ ...fork, id: undefined, from });
    const plan = (id: string): Promise<ForkPlan> =>
      this.#ask(type, async (runner, patience) => {
        const ticket = this.ticket();
        const commits = await runner.ask(feed(store, from, runner, ticket, patience));
        if (!commits) throw noSuchTask(from);
        const request = { ...fork, id, request: hash, requestKey: origin.key, by: origin.by };
        return runner.ask(runner.calls.fork(ticket, commits, request), patience);
      });
    return this.#once({ id: fork.id, type, hash }, origin, async (id) =>
      forkJournal(store, { from, step: fork.step, now: clock.now() }, await undamaged(from, plan(id))),
    );
  }

  /** Returns a function that forgets the task's Idempotency-Key, for once the task is deleted. */
  async forgetter(id: string): Promise<() => Promise<unknown>> {
    const { store } = this;
    const key = (await readState(store, id).catch(() => undefined))?.created.requestKey;
    return async () => {
      const entry = key === undefined ? undefined : await store.entries.get(KEYS, key);
      return entry?.value === id && store.entries.put(KEYS, entry.key, undefined, entry.version);
    };
  }

  async #once(request: { id?: string; type: string; hash: string }, origin: Origin, draft: Drafting): Promise<Made> {
    const { store, clock } = this;
    const known = origin.key === undefined ? undefined : await store.entries.get(KEYS, origin.key);
    const id = known ? String(known.value) : (request.id ?? newId(request.type, clock.now()));
    if (request.id !== undefined && request.id !== id) throw this.#conflict(id, origin);
    // A repeat is recognised before `prepare` runs, since what that checks may have changed since the first time.
    if ((known || request.id !== undefined) && (await this.#exists(id, request.hash, origin)))
      return { id, created: false };
    if (isReservedName(id)) {
      throw invalid([{ path: ['id'], message: `Windows cannot name a folder "${id}"` }], 'Choose another id.');
    }
    const { commit, later, snapshot, view } = await draft(id);
    // The key is stored first: a crash then leaves a key with no task, which the repeated request goes on to make.
    if (origin.key !== undefined && !known && !(await store.entries.put(KEYS, origin.key, id, 0)))
      return this.#once(request, origin, draft);
    const exact = snapshot.cue.runnable || snapshot.ledger.phase === 'waiting';
    if (await store.create(commit, snapshot, later)) return { id, created: true, view: exact ? view : undefined };
    if (request.id === undefined && origin.key === undefined) return this.#once(request, origin, draft);
    if (await this.#exists(id, request.hash, origin)) return { id, created: false };
    throw new Refusal(
      409,
      `id: "${id}" is taken, by a task that is being made or deleted or differs in letter case`,
      'Choose another id.',
    );
  }

  async #exists(id: string, hash: string, origin: Origin): Promise<boolean> {
    const { created } = (await undamaged(id, readState(this.store, id))) ?? {};
    if (!created) return false;
    if (created.request !== hash) throw this.#conflict(id, origin);
    return true;
  }

  #conflict(id: string, { key }: Origin): Refusal {
    const [field, what] =
      key === undefined ? ['id', `The id "${id}"`] : ['Idempotency-Key', `This Idempotency-Key or id`];
    const message = `${what} already belongs to a task that was made by a different request (${id})`;
    return new Refusal(409, message, `Repeat the first request exactly, or choose another ${field}.`, {
      errors: [{ field, message }],
      task: id,
    });
  }

  #draft(request: NewTask & { id: string }, origin: Origin, code?: Code): Promise<Draft> {
    return this.#ask(
      request.type,
      (runner, patience) => runner.ask(runner.calls.draft(request, origin), patience),
      code,
    );
  }

  async #ask<T>(
    type: string,
    work: (runner: Runner, patience?: number) => Promise<T>,
    code = this.pool.code,
  ): Promise<T> {
    if (!code.types.has(type)) {
      const remedy = `Use one of: ${[...code.types.keys()].join(', ')}. Your own types go in the home's tasks/ folder.`;
      throw invalid([{ path: ['type'], message: `There is no task type ${JSON.stringify(type)}` }], remedy);
    }
    return this.pool.ask(type, work, code).catch((error) => {
      if (!(error instanceof RunnerGone)) throw error;
      throw new Refusal(400, `No task was made, because ${error.message}`, `Mend the code of "${type}", and reload.`);
    });
  }
}
