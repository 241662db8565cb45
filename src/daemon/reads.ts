// Reading tasks. Nothing here holds or changes one, and nothing is shown before it is durable.

import { Damaged, invalid, messageOf } from '../base/errors.ts';
import { fold } from '../checkpoint/fold/fold.ts';
import type { Commit, Phase } from '../checkpoint/records.ts';
import type { Head, TaskQuery } from '../checkpoint/store/store.ts';
import type { TaskState } from '../checkpoint/task-state.ts';
import type { Host } from '../steps/calls/host.ts';
import { HomeFiles } from '../steps/evidence/home-files.ts';
import { inspect, reasonOf } from '../steps/evidence/staleness.ts';
import type { Agenda } from '../steps/plan/agenda.ts';
import { agendaToRead } from '../steps/run/new-task.ts';
import { historyOf } from '../steps/views/history.ts';
import type { Page, TaskView } from '../steps/views/schema.ts';
import { stepNames, stepView } from '../steps/views/step-views.ts';
import { damagedView, viewOf } from '../steps/views/task-view.ts';
import type { Engine } from './engine-api.ts';
import type { Holdings } from './holdings.ts';
import { damagedRefusal, noSuchTask } from './requests.ts';

const AT_REST: ReadonlySet<Phase> = new Set(['done', 'failed', 'cancelled', 'paused', 'blocked']);
const badCursor = (message: string): Error =>
  invalid([{ path: ['cursor'], message }], 'Pass the cursor of the page before, or none.');

/** The cursor is a place in the whole list, so that it stays good while the list grows at its end. */
function pageOf<T>(all: T[], { limit, cursor }: Page, reverse = false): { items: T[]; cursor: string | null } {
  if (cursor !== undefined && !/^\d{1,9}$/.test(cursor)) throw badCursor('It is not one that this route gave');
  const at = cursor === undefined ? (reverse ? all.length : 0) : Number(cursor);
  if (!reverse)
    return { items: all.slice(at, at + limit), cursor: at + limit < all.length ? String(at + limit) : null };
  return { items: all.slice(Math.max(0, at - limit), at).reverse(), cursor: at > limit ? String(at - limit) : null };
}

export class Reads {
  /** By task id; the empty key is for those who watch all. */
  readonly #watchers = new Map<string, Set<(id?: string) => void>>();

  constructor(
    private readonly host: Host,
    private readonly holdings: Holdings,
  ) {}

  changed(id?: string): void {
    const sets = id === undefined ? [...this.#watchers.values()] : [this.#watchers.get(''), this.#watchers.get(id)];
    for (const listeners of sets) for (const listener of listeners ?? []) listener(id);
  }

  watch(listener: (id?: string) => void, id = ''): () => void {
    const listeners = this.#watchers.get(id) ?? new Set();
    this.#watchers.set(id, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#watchers.delete(id);
    };
  }

  async get(id: string): Promise<TaskView> {
    try {
      const view = await this.#look(id, viewOf);
      const head = this.host.store.relay && (await this.#head(id));
      if (!head) return view;
      // The holder's heartbeats move the index, but not the journal.
      const { updatedAt, progress } = head.summary;
      return { ...view, holder: head.holder, ...(updatedAt > view.updatedAt && { updatedAt, progress }) };
    } catch (error) {
      if (!(error instanceof Damaged)) throw error;
      const head = await this.#head(id);
      if (!head) throw damagedRefusal(id, error);
      return damagedView(head.summary);
    }
  }

  async wait(id: string, ms: number, signal?: AbortSignal): Promise<TaskView> {
    const deadline = performance.now() + ms;
    let wake = (): void => {};
    const rouse = (): void => wake();
    const unwatch = this.watch(rouse, id);
    signal?.addEventListener('abort', rouse);
    let timer: NodeJS.Timeout | undefined;
    try {
      for (;;) {
        const roused = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const left = deadline - performance.now();
        if (left <= 0 || signal?.aborted) return await this.get(id);
        const held = this.holdings.live.get(id)?.state.phase;
        const phase = held && !AT_REST.has(held) ? held : (await this.#head(id))?.summary.phase;
        const view = phase === undefined || AT_REST.has(phase) ? await this.get(id) : undefined;
        if (view && AT_REST.has(view.phase)) return view;
        clearTimeout(timer);
        timer = setTimeout(rouse, Math.min(left, 5000));
        await roused;
      }
    } finally {
      clearTimeout(timer);
      unwatch();
      signal?.removeEventListener('abort', rouse);
    }
  }

  async list(query: TaskQuery): ReturnType<Engine['list']> {
    const { store } = this.host;
    const page = await store
      .list(query)
      .catch((error) => Promise.reject(error instanceof RangeError ? badCursor(messageOf(error)) : error));
    const tasks = page.heads.map(({ summary, holder }) => (holder && store.relay ? { ...summary, holder } : summary));
    return { tasks, cursor: page.cursor };
  }

  steps(id: string, page: Page): ReturnType<Engine['steps']> {
    const steps = this.#look(id, (state, agenda) => {
      const { items, cursor } = pageOf(stepNames(state, agenda), page);
      return { steps: items.map((name) => stepView(state, name)), cursor };
    });
    return this.#undamaged(id, steps);
  }

  async history(id: string, page: Page & { reverse?: boolean }): ReturnType<Engine['history']> {
    const { items, cursor } = pageOf(historyOf(await this.#undamaged(id, this.commits(id))), page, page.reverse);
    return { history: items, cursor };
  }

  async audit(id: string): ReturnType<Engine['audit']> {
    const { state, agenda } = await this.#undamaged(id, this.#stored(id));
    const files = new HomeFiles(this.host.surroundings.home, this.host.disk);
    const findings = agenda ? await inspect({ state, agenda, files, now: this.host.clock.now() }) : [];
    return findings
      .filter(({ definition, complaints }) => definition.ifStale !== 'keep' && complaints.length > 0)
      .map(({ step, complaints }) => ({ step: step.id, reason: reasonOf(complaints) }));
  }

  async commits(id: string): Promise<Commit[]> {
    const commits = await this.host.store.read(id);
    if (!commits) throw noSuchTask(id);
    return commits;
  }

  async #stored(id: string): Promise<{ state: TaskState; agenda: Agenda | undefined }> {
    const state = fold(await this.commits(id));
    return {
      state,
      agenda: agendaToRead(state, this.host.definitionOf(state.created.type), () => this.host.clock.now()),
    };
  }

  /** From memory if the task is held here and that much gets committed; otherwise from the store. */
  async #look<T>(id: string, show: (state: TaskState, agenda: Agenda | undefined) => T): Promise<T> {
    const task = this.holdings.live.get(id);
    if (task && !task.closed && !task.journal.fault) {
      task.publisher.settle();
      const shown = show(task.state, task.agenda);
      const durable = task.journal.commitOrFail().then(
        () => true,
        () => false,
      );
      if (await durable) return shown;
    }
    const { state, agenda } = await this.#stored(id);
    return show(state, agenda);
  }

  async #head(id: string): Promise<Head | undefined> {
    return (await this.host.store.list({ id, limit: 1 })).heads[0];
  }

  #undamaged<T>(id: string, reading: Promise<T>): Promise<T> {
    return reading.catch((error) => Promise.reject(error instanceof Damaged ? damagedRefusal(id, error) : error));
  }
}
