// The questions that are settled. What settles one comes right after the record of the action that gave it.
import type { RecordOf } from '../records.ts';
import { blockOn, type StepState, type TaskState } from '../task-state.ts';

const ANSWERS_KEPT = 50;

export function noteAnswer(
  state: TaskState,
  step: StepState,
  { name, result, why }: Pick<RecordOf<'ended'>, 'name' | 'result' | 'why'>,
  at: string,
  { by, note }: { by?: string; note?: string } = (why === undefined && state.actions.at(-1)) || {},
): void {
  const { id, what = name, votes } = blockOn(step, name) ?? {};
  const voters = votes?.length ? { votes: votes.map((vote) => vote.by) } : {};
  const answered = { step: step.id, name, block: id, what, result, why, by, note, at, ...voters };
  state.answered = [...(state.answered ?? []).slice(1 - ANSWERS_KEPT), answered];
}

export function noteOverride(state: TaskState, step: StepState, { result }: RecordOf<'done'>, at: string): void {
  const action = state.actions.at(-1);
  for (const { reason, name = '' } of action?.override ? (step.blocks ?? []) : []) {
    const why = `${action?.by ?? 'an admin'} overrode it`;
    if (reason === 'question') noteAnswer(state, step, { name, result, why }, at, action);
  }
}
