// What the daemon does for a task beyond that task's own journal.
import { Damaged } from '../base/errors.ts';
import { readState } from '../checkpoint/store/read-state.ts';
import type { Store } from '../checkpoint/store/store.ts';
import type { TaskState } from '../checkpoint/task-state.ts';
import type { OtherTasks } from '../steps/calls/host.ts';
import { endingOf } from '../steps/views/ending.ts';

/** A result that a step has had is kept through any redo, but for one that asks for a new child. */
const hasResultOf = ({ steps }: TaskState, child: string): boolean =>
  [...steps.values()].some(({ waits }) =>
    [...(waits?.values() ?? [])].some(
      ({ subject, ended }) => subject === child && ended && (!ended.failed || ended.acted),
    ),
  );

export function otherTasksIn(store: Store): Omit<OtherTasks, 'createChild' | 'send' | 'notify'> {
  return {
    list: (query) => store.list(query),
    getEntry: (space, key) => store.entries.get(space, key),
    putEntry: (space, key, value, expected) => store.entries.put(space, key, value, expected),
    async endingOf(id) {
      const state = await readState(store, id);
      return state && endingOf(state);
    },
    async outcomeOf(id) {
      const state = await readState(store, id).catch((error) =>
        error instanceof Damaged ? undefined : Promise.reject(error),
      );
      return state && { id, createdAt: state.createdAt, input: state.created.input, result: state.result };
    },
    async mayAskFor(parent, child) {
      const state = await readState(store, parent);
      return state !== undefined && state.control !== 'cancelled' && !hasResultOf(state, child);
    },
  };
}
