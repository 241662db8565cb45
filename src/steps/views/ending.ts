// How a task ended, as its parent is told.
import { errorOf } from '../../checkpoint/ledger/ledger-of.ts';
import type { Json } from '../../checkpoint/records.ts';
import { isFinished, type TaskState } from '../../checkpoint/task-state.ts';

export type ChildEnding = {
  child: string;
  result: Json;
  failure?: string;
  cancelled?: boolean;
  /** It was cancelled after it may have had effects. */
  acted?: boolean;
  details?: Record<string, Json>;
};

/** Whether it, or a child of it, may have had an effect. */
export const hasActed = ({ steps }: TaskState): boolean =>
  [...steps.values()].some(
    ({ effects, hadChild }) =>
      [...(effects?.values() ?? [])].some(({ status, generation }) => status !== 'unsent' || generation > 0) ||
      hadChild,
  );

export function endingOf(state: TaskState): ChildEnding | undefined {
  const child = state.created.id;
  if (!isFinished(state.phase)) return undefined;
  if (state.phase === 'done') return { child, result: state.result };
  const failed = state.phase === 'failed' ? errorOf(state) : undefined;
  const details = Object.fromEntries(state.details);
  if (!failed)
    return {
      child,
      result: null,
      details,
      failure: 'was cancelled',
      cancelled: true,
      acted: hasActed(state) || undefined,
    };
  return { child, result: null, details, failure: `failed at "${failed.step}": ${failed.message}` };
}
