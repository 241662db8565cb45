// Making tasks, once however often the request comes.
import { Damaged, invalid, Refusal } from '../base/errors.ts';
import { type NewTask, newTaskSchema } from '../checkpoint/new-task.ts';
import type { Host } from '../steps/calls/host.ts';
import type { TaskDefinition } from '../steps/define/definition.ts';
import { draftTask, newId, type Origin, requestHash } from '../steps/run/new-task.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { viewOf } from '../steps/views/task-view.ts';
import { damagedRefusal } from './requests.ts';

/** Idempotency keys, each with the id of its task. */
const KEYS = 'requests';

export class Creation {
  constructor(
    private readonly host: Host,
    private readonly codes: Record<string, string>,
  ) {}

  async check(given: NewTask): Promise<void> {
    const request = this.#parse(given);
    await draftTask(this.host, this.#definitionOf(request), { id: 'check', ...request }, {}, '');
  }

  /** `view` is set only if the task was made now. */
  async create(given: NewTask, origin: Origin): Promise<{ id: string; view?: TaskView; runnable?: boolean }> {
    const { store, clock } = this.host;
    const request = this.#parse(given);
    const known = origin.key === undefined ? undefined : await store.entries.get(KEYS, origin.key);
    const id = known ? String(known.value) : (request.id ?? newId(request.type, clock.now()));
    if (request.id !== undefined && request.id !== id) throw this.#conflict(id, origin);
    // A repeat is recognised before `prepare` runs, since what that checks may have changed since the first time.
    if ((known || request.id !== undefined) && (await this.#exists(id, request, origin))) return { id };
    const definition = this.#definitionOf(request);
    const { commit, snapshot, state, agenda } = await draftTask(
      this.host,
      definition,
      { ...request, id },
      origin,
      this.codes[request.type] ?? '',
    );
    // The key is stored first: a crash then leaves a key with no task, which the repeated request goes on to make.
    if (origin.key !== undefined && !known && !(await store.entries.put(KEYS, origin.key, id, 0)))
      return this.create(given, origin);
    if (await store.create(commit, snapshot))
      return { id, view: viewOf(state, agenda), runnable: snapshot.cue.runnable };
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
    const { store } = this.host;
    const first = (await store.read(id).catch(() => undefined))?.[0]?.records[0];
    const key = first?.t === 'created' ? first.requestKey : undefined;
    return async () => {
      const entry = key === undefined ? undefined : await store.entries.get(KEYS, key);
      return entry?.value === id && store.entries.put(KEYS, entry.key, undefined, entry.version);
    };
  }

  async #exists(id: string, request: NewTask, origin: Origin): Promise<boolean> {
    const commits = await this.host.store
      .read(id)
      .catch((error) => Promise.reject(error instanceof Damaged ? damagedRefusal(id, error) : error));
    const created = commits?.[0]?.records[0];
    if (created?.t !== 'created') return false;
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
    throw invalid(parsed.error.issues, 'A task is { type, input?, goal?, id?, stallAfter?, priority? }.');
  }

  #definitionOf({ type }: NewTask): TaskDefinition {
    const definition = this.host.definitionOf(type);
    if (definition) return definition;
    const remedy = `Use one of: ${Object.keys(this.codes).join(', ')}. Your own types go in the home's tasks/ folder.`;
    throw invalid([{ path: ['type'], message: `There is no task type ${JSON.stringify(type)}` }], remedy);
  }
}
