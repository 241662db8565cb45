// The tasks that this daemon holds, and the slots that they take.
import type { Hold, Store } from '../../checkpoint/store/store.ts';
import type { AwakeTime } from '../../heartbeat/awake-time.ts';
import { Holding } from './holding.ts';

const AVOID_MS = 1000;

export class Holdings {
  readonly all = new Map<string, Holding>();
  /** Slots in use, counting those that a claim in flight may fill. */
  working = 0;
  /** Tasks may be queued, so a freed slot goes through the store, which knows whose turn it is. */
  backlog = false;
  /** Tasks being taken or released. */
  readonly moving = new Map<string, Promise<unknown>>();
  /** Tasks that just failed to load or commit, and until when they are left alone. It is real time, like the fault. */
  readonly #avoided = new Map<string, number>();
  /** Tasks that this daemon let go of unfinished, because its store failed. Nothing crashed. */
  readonly #dropped = new Set<string>();

  constructor(
    private readonly parts: { store: Store; awake: AwakeTime },
    public concurrency: number,
    /** There may be a slot, or a new time to wake at. */
    private readonly onRelease: () => void,
  ) {}

  get free(): number {
    return this.concurrency - this.working;
  }

  get empty(): boolean {
    return this.all.size === 0 && this.moving.size === 0 && this.working === 0;
  }

  avoided(): string[] {
    for (const [id, until] of this.#avoided) if (until <= performance.now()) this.#avoided.delete(id);
    return [...this.#avoided.keys()];
  }

  /** Holds the task, with no slot, unless this daemon does already. `held`: another does. */
  async take(id: string): Promise<Holding | 'held' | 'missing'> {
    while (this.moving.has(id)) await this.moving.get(id)?.catch(() => {});
    return (
      this.all.get(id) ??
      this.#track(id, async () => {
        const hold = await this.parts.store.hold(id);
        return typeof hold === 'string' ? hold : this.#add(hold, false);
      })
    );
  }

  /** Takes on a task that the store gave for a slot. The slot is already counted in `working`. */
  async adopt(hold: Hold): Promise<Holding | undefined> {
    while (this.moving.has(hold.id)) await this.moving.get(hold.id)?.catch(() => {});
    const added = await this.#track(hold.id, () => this.#add(hold, true)).catch(() => 'missing' as const);
    if (added !== 'missing') return added;
    this.working--;
    this.onRelease();
    return undefined;
  }

  freeSlot(holding: Holding): void {
    if (holding.slot) this.working--;
    holding.slot = false;
    this.onRelease();
  }

  /** With `avoid`, it is not taken again for a moment. With `dropped`, steps that were running have been aborted. */
  release(holding: Holding, { avoid = false, dropped = false } = {}): void {
    const { id } = holding;
    if (holding.place.kind === 'releasing') return;
    holding.place = { kind: 'releasing' };
    this.all.delete(id);
    if (avoid) this.#avoided.set(id, performance.now() + AVOID_MS);
    if (dropped) this.#dropped.add(id);
    const release = (): Promise<void> => holding.written().then(() => holding.hold.release());
    void this.#track(id, release).then(() => this.freeSlot(holding));
  }

  async #add(hold: Hold, slot: boolean): Promise<Holding | 'missing'> {
    const { id } = hold;
    const { store, awake } = this.parts;
    let holding: Holding | undefined;
    try {
      const [head] = (await store.list({ id, limit: 1 })).heads;
      holding = head && new Holding(hold, head, slot, awake.read());
    } finally {
      if (!holding) await hold.release();
    }
    if (!holding) return 'missing';
    if (this.#dropped.delete(id)) holding.after = { why: 'its records could not be stored' };
    this.all.set(id, holding);
    return holding;
  }

  #track<T>(id: string, move: () => Promise<T>): Promise<T> {
    const moved: Promise<T> = move().finally(() => {
      if (this.moving.get(id) === moved) this.moving.delete(id);
    });
    this.moving.set(id, moved);
    return moved;
  }
}
