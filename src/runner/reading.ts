// A task's journal on its way into a runner.
import { join } from 'node:path';
import { foldIn } from '../checkpoint/fold/fold.ts';
import type { Commit } from '../checkpoint/records.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import { type Anchor, StateSnapshot } from '../checkpoint/store/state-snapshot.ts';
import type { TaskState } from '../checkpoint/task-state.ts';
import { Spill } from './spill.ts';

/** A snapshot has results in place, so there is none for a task that has more of them than this on disk. */
const LARGEST_SNAPSHOT = 32 * 2 ** 20;

export class Reading {
  readonly spill: Spill;
  snapshot: StateSnapshot | undefined;
  #state: TaskState | undefined;
  #last: Commit | undefined;

  constructor(
    private readonly disk: Disk,
    home: string,
  ) {
    this.spill = new Spill(join(home, 'state'));
  }

  /** Begins with the snapshot in the task's folder, if there is one. */
  restore(folder: string): Anchor | undefined {
    this.snapshot = new StateSnapshot(this.disk, folder);
    const found = this.snapshot.read();
    this.#state = found?.state;
    return found?.anchor;
  }

  add(commits: readonly Commit[]): TaskState {
    for (const commit of commits) {
      this.#state = foldIn(this.#state, commit);
      this.#last = commit;
      this.spill.take(this.#state, commit);
    }
    return this.#state as TaskState;
  }

  /** The state to run the task on. It leaves a later snapshot in `folder`, if the task's loops have gone on enough. */
  finish(commits: readonly Commit[], folder: string | undefined): TaskState {
    const state = this.add(commits);
    const last = this.#last;
    this.#state = this.#last = undefined;
    if (folder === undefined || !last || this.spill.size > LARGEST_SNAPSHOT) return state;
    this.snapshot ??= new StateSnapshot(this.disk, folder);
    return this.snapshot.update(state, last);
  }
}
