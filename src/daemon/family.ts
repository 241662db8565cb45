import type { Store } from '../checkpoint/store/store.ts';
import { isFinished } from '../checkpoint/task-state.ts';

/** One task and its descendants: all that `stepledger run` may move when it opens a home by itself. */
export class Family {
  #ids: Set<string>;

  constructor(
    private readonly store: Store,
    private readonly root: string,
    private readonly hashes: () => Record<string, string>,
  ) {
    this.#ids = new Set([root]);
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  /** Like the store's `due`. With `room`, a task that only wants a slot is due too. */
  async due(
    { now, except }: { now: number; except: string[] },
    room: boolean,
  ): Promise<{ ids: string[]; next: number | null }> {
    const { heads } = await this.store.list({ id: this.root, limit: 1 });
    const ids: string[] = [];
    let next: number | null = null;
    for (const { summary, cue, holder } of heads) {
      const { id, type, phase } = summary;
      this.#ids.add(id);
      const damaged = summary.blocked.some(({ reason }) => reason === 'damaged');
      const recoded = !isFinished(phase) && !damaged && cue.code !== (this.hashes()[type] ?? '');
      const due = (cue.runnable && room) || recoded || (cue.wakeAt !== null && cue.wakeAt <= now);
      if (due && !holder && !except.includes(id)) ids.push(id);
      else if (cue.wakeAt !== null && cue.wakeAt > now) next = Math.min(next ?? cue.wakeAt, cue.wakeAt);
      if (phase === 'done' && id !== this.root) continue;
      let cursor: string | undefined;
      do {
        const page = await this.store.list({ parent: id, limit: 1000, cursor });
        heads.push(...page.heads);
        cursor = page.cursor ?? undefined;
      } while (cursor);
    }
    return { ids, next };
  }
}
