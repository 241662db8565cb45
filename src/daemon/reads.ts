// Reading tasks. Nothing here holds or changes one, and nothing is shown before it is durable.

import { Damaged, messageOf, Refusal } from '../base/errors.ts';
import { LeftOut } from '../checkpoint/json.ts';
import { type Pending, SHOWN } from '../checkpoint/ledger/ledger-of.ts';
import type { Commit } from '../checkpoint/records.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import { RESULTS_KEPT, readState, scanLightly } from '../checkpoint/store/read-state.ts';
import { type StateSnapshot, snapshotOf } from '../checkpoint/store/state-snapshot.ts';
import type { Head, Store, TaskQuery } from '../checkpoint/store/store.ts';
import type { TaskState } from '../checkpoint/task-state.ts';
import type { Tasks } from '../http/tasks.ts';
import type { RunnerCalls } from '../runner/messages.ts';
import { isHeldBack } from '../steps/plan/blocks.ts';
import { historyOf } from '../steps/views/history.ts';
import { withRetry } from '../steps/views/offered.ts';
import { badCursor, pageOf } from '../steps/views/page.ts';
import type { HistoryEntry, Page, StepQuery, TaskView } from '../steps/views/schema.ts';
import { RESULT_BYTES, stepFilter, stepNames, stepView, writtenFiles } from '../steps/views/step-views.ts';
import { damagedView, viewOf } from '../steps/views/task-view.ts';
import type { EngineOptions } from './engine-api.ts';
import type { Holdings } from './held/holdings.ts';
import type { Placement } from './held/placement.ts';
import type { Visits } from './held/visits.ts';
import type { Questions } from './questions.ts';
import { damagedRefusal, noSuchTask, undamaged } from './requests.ts';
import type { Routing } from './routing.ts';
import { feed } from './runners/feed.ts';
import type { Pool } from './runners/pool.ts';
import { RunnerGone } from './runners/runner.ts';
import { type StoredTask, storedTask } from './stored-task.ts';

interface Parts {
  store: Store;
  disk: Disk;
  pool: Pool;
  holdings: Holdings;
  placement: Placement;
  visits: Visits;
  questions: Questions;
  routing: Routing | undefined;
  issuesOf: EngineOptions['issuesOf'];
}

/** The bytes of a step's results that were left in the store, and that its view would show. */
function leftOutOf({ steps }: TaskState, id: string): number {
  const { outcome, effects } = steps.get(id) ?? {};
  const results: unknown[] = [outcome, ...(effects?.values() ?? [])].map((holder) => holder?.result);
  return results.reduce<number>(
    (sum, result) => sum + (result instanceof LeftOut && result.bytes <= RESULT_BYTES ? result.bytes : 0),
    0,
  );
}

export class Reads {
  constructor(private readonly parts: Parts) {}

  async get(id: string): Promise<TaskView> {
    try {
      const shown = (await this.parts.visits.peek(id, 'view'))?.view;
      const head = await this.head(id);
      const view = this.#withNotes(this.parts.questions.inView(shown ?? (await this.#storedView(id, head))), head);
      const issues = await this.parts.issuesOf?.(view);
      return issues ? { ...view, issues } : view;
    } catch (error) {
      if (!(error instanceof Damaged)) throw error;
      const head = await this.head(id);
      if (!head) throw damagedRefusal(id, error);
      return damagedView(head.summary);
    }
  }

  async head(id: string): Promise<Head | undefined> {
    return (await this.parts.store.list({ id, limit: 1 })).heads[0];
  }

  async list(query: TaskQuery): ReturnType<Tasks['list']> {
    const { store } = this.parts;
    const page = await store
      .list(query)
      .catch((error) => Promise.reject(error instanceof RangeError ? badCursor(messageOf(error)) : error));
    const tasks = page.heads.map(({ summary, holder }) => (holder && store.relay ? { ...summary, holder } : summary));
    return { tasks, cursor: page.cursor };
  }

  async steps(id: string, page: StepQuery): ReturnType<Tasks['steps']> {
    const head = await this.head(id);
    const { state, pending, exact } = await undamaged(id, this.#stored(id, head));
    const whole =
      exact && pending.first.length === pending.count ? pending : ((await this.#pendingByCode(state, head)) ?? pending);
    const names = stepNames(state, whole.first).filter(stepFilter(state, page));
    // A page ends early rather than bring more results into memory than a reading may.
    let bytes = 0;
    const over = pageOf(names, page).items.findIndex((name, index) => {
      bytes += leftOutOf(state, name);
      return index > 0 && bytes > RESULTS_KEPT;
    });
    const { items, cursor } = pageOf(names, over < 0 ? page : { ...page, limit: over });
    const wanted = new Set(items.filter((name) => leftOutOf(state, name) > 0));
    const full = wanted.size > 0 ? await readState(this.parts.store, id, wanted) : state;
    return { steps: items.map((name) => stepView(full ?? state, name)), total: names.length, cursor };
  }

  async written(id: string): ReturnType<Tasks['written']> {
    return writtenFiles((await undamaged(id, this.#stored(id, await this.head(id)))).state);
  }

  async history(id: string, page: Page & { reverse?: boolean }): ReturnType<Tasks['history']> {
    const entries: HistoryEntry[] = [];
    const take = (commit: Commit): void => {
      for (const entry of historyOf(commit)) entries.push(entry);
    };
    if (!(await undamaged(id, scanLightly(this.parts.store, id, take)))) throw noSuchTask(id);
    const { items, cursor } = pageOf(entries, page, page.reverse);
    return { history: items, cursor };
  }

  /** It calls `verify`, so it takes a runner. */
  async audit(id: string): ReturnType<Tasks['audit']> {
    const type = (await this.head(id))?.summary.type ?? '';
    return undamaged(id, this.#examine(id, type, 'audit')).catch((error) => {
      if (!(error instanceof RunnerGone)) throw error;
      throw new Refusal(409, `${id} could not be checked, because ${error.message}`, 'Mend its code, and reload.');
    });
  }

  async #stored(id: string, head: Head | undefined, snapshot?: StateSnapshot): Promise<StoredTask> {
    const stored = await storedTask(this.parts.store, id, head, snapshot);
    if (!stored) throw noSuchTask(id);
    return stored;
  }

  async #storedView(id: string, head: Head | undefined): Promise<TaskView> {
    const { state, pending, exact } = await this.#stored(id, head, snapshotOf(this.parts.store, this.parts.disk, head));
    // With no holder, nobody is about to mend a ledger that is behind or spoilt.
    const all = exact || head?.holder ? undefined : await this.#pendingByCode(state, head);
    const steps = this.parts.pool.code.types.get(state.created.type)?.view.steps;
    return viewOf(
      state,
      all ? { ...all, first: all.first.slice(0, SHOWN) } : pending,
      steps?.some(({ kind }) => kind === 'outside') ?? false,
    );
  }

  /** Beyond what the ledger lists, only the code can name the steps to come. Undefined if no runner can say. */
  async #pendingByCode({ created: { id, type } }: TaskState, head: Head | undefined): Promise<Pending | undefined> {
    const { visits, pool } = this.parts;
    if (!pool.code.types.has(type) || (head && isHeldBack(head.summary))) return undefined;
    return (await visits.peek(id, 'pending'))?.pending ?? this.#examine(id, type, 'pending').catch(() => undefined);
  }

  #examine<Call extends 'audit' | 'pending'>(
    id: string,
    type: string,
    call: Call,
  ): Promise<Awaited<ReturnType<RunnerCalls[Call]>>> {
    const { store, pool, placement } = this.parts;
    return pool.ask(type, async (runner, patience) => {
      const ticket = placement.ticket();
      // Asking keeps the runner from being ended as idle while the journal is read.
      const commits = await runner.ask(feed(store, id, runner, ticket, patience));
      if (!commits) throw noSuchTask(id);
      return runner.ask<unknown>(runner.calls[call](ticket, commits), patience) as never;
    });
  }

  /** Adds what only the task's holder, or the list of daemons, can tell. */
  #withNotes(view: TaskView, head: Head | undefined): TaskView {
    const { store, holdings, routing } = this.parts;
    if (!head) return view;
    const { holder, summary } = head;
    const noted = holder !== undefined && holdings.all.get(view.id)?.shown !== undefined;
    const elsewhere = holder !== undefined && !holdings.all.has(view.id);
    const waiting = noted || elsewhere ? summary.waiting.filter(({ on }) => on === 'runner') : [];
    const what = view.phase === 'queued' && !holder && routing?.whyQueued(head);
    if (what) waiting.push({ step: view.next ?? view.type, on: 'daemon', what });
    const stalled = (noted || elsewhere) && summary.health === 'stalled' && view.phase === summary.phase;
    const flagged = stalled && view.health !== 'stalled' && { health: summary.health, actions: withRetry(view) };
    return { ...view, waiting: [...waiting, ...view.waiting], ...flagged, ...(store.relay && { holder }) };
  }
}
