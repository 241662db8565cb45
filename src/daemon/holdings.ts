// The tasks that this daemon holds, and the slots that they take.

import { Damaged, HoldLost, messageOf } from '../base/errors.ts';
import { fold } from '../checkpoint/fold/fold.ts';
import type { Hold } from '../checkpoint/store/store.ts';
import type { Host } from '../steps/calls/host.ts';
import { HeldTask } from '../steps/run/held-task.ts';
import { pickUp } from '../steps/run/pick-up.ts';
import { laneOf } from '../steps/run/publisher.ts';

const AVOID_MS = 1000;

export interface HoldingsOptions {
  concurrency: number;
  /** The hash of each type's code. */
  codes: Record<string, string>;
  /** Whether steps of this task may run here, and whether it may do so without its lane being asked. */
  allows(task: HeldTask): 'no' | 'yes' | 'regardless';
  /** A task was given back, so there may be a slot or a new time to wake at. */
  onRest(): void;
}

export class Holdings {
  readonly live = new Map<string, HeldTask>();
  /** Slots in use, counting those that a claim in flight may fill. */
  working = 0;
  /** Tasks may be queued, so a freed slot goes through the store, which knows whose turn it is. */
  backlog = false;
  /** Tasks being loaded or released. */
  readonly moving = new Map<string, Promise<unknown>>();
  /** Tasks that just failed to load or commit, and until when they are left alone. It is real time, like the fault. */
  readonly #avoided = new Map<string, number>();
  readonly #dropped = new Set<string>();
  readonly #spans = new WeakMap<HeldTask, (((phase: string) => void) | undefined)[]>();

  constructor(
    private readonly host: Host,
    private readonly options: HoldingsOptions,
  ) {}

  get free(): number {
    return this.options.concurrency - this.working;
  }

  avoided(): string[] {
    for (const [id, until] of this.#avoided) if (until <= performance.now()) this.#avoided.delete(id);
    return [...this.#avoided.keys()];
  }

  /** Runs `use` on the task, holding it first if need be. */
  async visit<T>(id: string, use: (task: HeldTask) => Promise<T> | T): Promise<{ value: T } | 'held' | 'missing'> {
    for (;;) {
      const task = this.live.get(id);
      if (task && !task.closed) return { value: await task.use(() => use(task)) };
      if (task || this.moving.has(id)) {
        await (this.moving.get(id)?.catch(() => {}) ?? new Promise(setImmediate));
        continue;
      }
      const loaded = await this.#track(id, async () => {
        const hold = await this.host.store.hold(id);
        return typeof hold === 'string' ? hold : this.#load(hold, false, use);
      });
      return typeof loaded === 'string' ? loaded : { value: await loaded.using };
    }
  }

  /** Takes on a task that the store gave for a slot. The slot is already counted in `working`. */
  async adopt(hold: Hold): Promise<void> {
    while (this.moving.has(hold.id)) await this.moving.get(hold.id)?.catch(() => {});
    const loaded = await this.#track(hold.id, () => this.#load(hold, true, () => {})).catch(() => 'missing' as const);
    if (loaded !== 'missing') return;
    this.working--;
    this.options.onRest();
  }

  #track<T>(id: string, move: () => Promise<T>): Promise<T> {
    const moved: Promise<T> = move().finally(() => {
      if (this.moving.get(id) === moved) this.moving.delete(id);
    });
    this.moving.set(id, moved);
    return moved;
  }

  async #load<T>(
    hold: Hold,
    hasSlot: boolean,
    use: (task: HeldTask) => Promise<T> | T,
  ): Promise<{ using: Promise<T> } | 'missing'> {
    const { id } = hold;
    let task: HeldTask;
    try {
      const commits = await this.host.store.read(id);
      if (!commits) {
        await hold.release();
        return 'missing';
      }
      const state = fold(commits);
      const keeper = {
        admit: (asker: HeldTask) => this.#admit(asker),
        rest: (done: HeldTask, error?: unknown) => this.#rest(done, error),
      };
      task = new HeldTask(state, hold, this.host, this.options.codes[state.created.type] ?? '', keeper);
      pickUp(task, this.#dropped.has(id));
    } catch (error) {
      if (!(error instanceof Damaged))
        this.host.log.error({ task: id }, `${id} could not be read, and will be tried again: ${messageOf(error)}`);
      this.#avoided.set(id, performance.now() + AVOID_MS);
      await hold.release();
      throw error;
    }
    this.#dropped.delete(id);
    this.live.set(id, task);
    if (hasSlot) this.#seat(task);
    // It is put to use at once: with nothing to do, it would be given back before its visitor arrived.
    return { using: task.use(() => use(task)) };
  }

  #admit(task: HeldTask): boolean {
    const allowed = this.options.allows(task);
    if (allowed === 'no' || this.free <= 0) return false;
    if (allowed === 'yes' && (this.backlog || laneOf(task.state, task.agenda?.definition))) return false;
    this.working++;
    this.#seat(task);
    return true;
  }

  #seat(task: HeldTask): void {
    task.hasSlot = true;
    this.#spans.set(
      task,
      this.host.observers.map((observer) => observer.task?.(task.state.created)),
    );
  }

  #rest(task: HeldTask, error?: unknown): void {
    const { id } = task;
    this.live.delete(id);
    if (error instanceof HoldLost)
      this.host.log.warn({ task: id }, `${id} is no longer this daemon's: ${error.message}`);
    else if (error !== undefined) {
      this.host.log.error(
        { task: id },
        `${id} could not be stored, and will go on from its last commit: ${messageOf(error)}`,
      );
      this.#avoided.set(id, performance.now() + AVOID_MS);
      if (task.hasSlot) this.#dropped.add(id);
    }
    for (const end of this.#spans.get(task) ?? []) end?.(task.state.phase);
    void this.#track(id, () => task.hold.release()).then(() => {
      if (task.hasSlot) this.working--;
      this.options.onRest();
    });
  }
}
