// Making tasks, once however often the request comes.
import type { Clock } from '../base/clock.ts';
import { invalid, Refusal } from '../base/errors.ts';
import { type NewTask, newTaskSchema } from '../checkpoint/new-task.ts';
import { readState } from '../checkpoint/store/read-state.ts';
import type { Store } from '../checkpoint/store/store.ts';
import type { Draft } from '../steps/run/new-task.ts';
import { newId, type Origin, requestHash } from '../steps/run/new-task.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { undamaged } from './requests.ts';
import type { Code, Pool } from './runners/pool.ts';
import { RunnerGone } from './runners/runner.ts';

/** Idempotency keys, each with the id of its task. */
const KEYS = 'requests';

export class Creation {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly pool: Pool,
  ) {}

  async check(given: NewTask, code?: Code): Promise<void> {
    await this.#draft({ id: 'check', ...this.#parse(given) }, {}, code);
  }

  /** `view` is set only if the task was made now. */
  async create(given: NewTask, origin: Origin): Promise<{ id: string; view?: TaskView; runnable?: boolean }> {
    const { store, clock } = this;
    const request = this.#parse(given);
    const known = origin.key === undefined ? undefined : await store.entries.get(KEYS, origin.key);
    const id = known ? String(known.value) : (request.id ?? newId(request.type, clock.now()));
    if (request.id !== undefined && request.id !== id) throw this.#conflict(id, origin);
    // A repeat is recognised before `prepare` runs, since what that checks may have changed since the first time.
    if ((known || request.id !== undefined) && (await this.#exists(id, request, origin))) return { id };
    const { commit, snapshot, view } = await this.#draft({ ...request, id }, origin);
    // The key is stored first: a crash then leaves a key with no task, which the repeated request goes on to make.
    if (origin.key !== undefined && !known && !(await store.entries.put(KEYS, origin.key, id, 0)))
      return this.create(given, origin);
    if (await store.create(commit, snapshot)) return { id, view, runnable: snapshot.cue.runnable };
    if (request.id === undefined && origin.key === undefined) return this.create(given, origin);
    if (await this.#exists(id, request, origin)) return { id };
    throw new Refusal(
      409,
      `id: "${id}" is taken, by a task that is being made or deleted or differs in letter case`,
      'Choose another id.',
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

  async #exists(id: string, request: NewTask, origin: Origin): Promise<boolean> {
    const { created } = (await undamaged(id, readState(this.store, id))) ?? {};
    if (!created) return false;
    if (created.request !== requestHash(request)) throw this.#conflict(id, origin);
    return true;
  }

  #conflict(id: string, { key }: Origin): Refusal {
    const [field, what] =
      key === undefined ? ['id', `The id "${id}"`] : ['Idempotency-Key', `This Idempotency-Key or id`];
    const message = `${what} already belongs to a task that was made by a different request (${id})`;
    return new Refusal(409, message, `Repeat the first request exactly, or choose another ${field}.`, {
      errors: [{ field, message }],
    });
  }

  #parse(given: NewTask): NewTask {
    const parsed = newTaskSchema.safeParse(given);
    if (parsed.success) return parsed.data;
    throw invalid(parsed.error.issues, `A task takes: ${Object.keys(newTaskSchema.shape).join(', ')}.`);
  }

  async #draft(request: NewTask & { id: string }, origin: Origin, code = this.pool.code): Promise<Draft> {
    const { type } = request;
    if (!code.types.has(type)) {
      const remedy = `Use one of: ${[...code.types.keys()].join(', ')}. Your own types go in the home's tasks/ folder.`;
      throw invalid([{ path: ['type'], message: `There is no task type ${JSON.stringify(type)}` }], remedy);
    }
    return this.pool
      .ask(type, (runner, patience) => runner.ask(runner.calls.draft(request, origin), patience), code)
      .catch((error) => {
        if (!(error instanceof RunnerGone)) throw error;
        throw new Refusal(400, `No task was made, because ${error.message}`, `Mend the code of "${type}", and reload.`);
      });
  }
}
