// Every step of a task, as `GET /tasks/:id/steps` shows them.
import { fitsIn, LeftOut } from '../../checkpoint/json.ts';
import { plainEvidence } from '../../checkpoint/ledger/ledger-of.ts';
import type { Json } from '../../checkpoint/records.ts';
import { evidenceOf, latestDone, type StepState, type TaskState } from '../../checkpoint/task-state.ts';
import type { StepQuery, StepView, WrittenFile } from './schema.ts';

export const RESULT_BYTES = 64 * 1024;

/** Finished steps in the order they finished, then the others in the order they will run. */
export function stepNames(state: TaskState, pending: string[]): string[] {
  const done = latestDone(state, Number.POSITIVE_INFINITY).map(({ id }) => id);
  const blocked = [...state.blocks.values()].map(({ step }) => step).filter((id) => state.steps.has(id));
  return [...new Set([...done, ...pending, ...blocked])];
}

function statusOf(step: StepState): StepView['status'] {
  if (step.status === 'done' && step.outcome?.how === 'tolerated') return 'failed';
  if (step.status === 'done') return step.outcome?.how === 'skipped' ? 'skipped' : 'done';
  if (step.status === 'running' || step.status === 'failed') return step.status;
  if (step.blocks?.size) return 'blocked';
  return step.status === 'parked' || step.status === 'retrying' ? 'waiting' : 'pending';
}

/** Tells the steps that a query asks for. */
export function stepFilter(state: TaskState, { step: only, status, search = '' }: StepQuery): (id: string) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (id) => {
    const step = state.steps.get(id);
    if ((only ?? id) !== id || (status && !status.includes(step ? statusOf(step) : 'pending'))) return false;
    const summary = step?.status === 'done' ? step.outcome?.summary : undefined;
    return words.every((word) => [id, summary, step?.error].some((text) => text?.toLowerCase().includes(word)));
  };
}

export const writtenFiles = ({ steps, files }: TaskState): WrittenFile[] =>
  [...steps.values()].flatMap((step) =>
    evidenceOf(step).flatMap((piece) =>
      'file' in piece && piece.origin ? { file: piece.file, step: step.id, own: files.get(piece.file)?.own ?? [] } : [],
    ),
  );

const sized = (result: Json): Pick<StepView, 'result' | 'resultBytes'> =>
  fitsIn(result, RESULT_BYTES)
    ? { result }
    : { resultBytes: result instanceof LeftOut ? result.bytes : Buffer.byteLength(JSON.stringify(result)) };

export function stepView(state: TaskState, id: string): StepView {
  const step = state.steps.get(id);
  if (!step) return { step: id, status: 'pending', attempts: 0, evidence: [], effects: [] };
  const outcome = step.status === 'done' ? step.outcome : undefined;
  return {
    step: id,
    status: statusOf(step),
    attempts: step.attempts,
    startedAt: step.startedAt,
    at: outcome?.at,
    summary: outcome?.summary,
    ...(outcome && sized(outcome.result)),
    evidence: outcome ? evidenceOf(step).map((piece) => ('file' in piece ? plainEvidence(piece) : piece)) : [],
    effects: [...(step.effects?.values() ?? [])].map(({ name, key, status, at, shown, result }) => ({
      name,
      key,
      at,
      shown,
      status: status !== 'intent' ? status : step.status === 'running' && step.blockers === 0 ? 'running' : 'unknown',
      result: status === 'done' ? sized(result).result : undefined,
    })),
    error: step.error,
    tolerated: state.tolerated.has(step) || undefined,
    redone: step.redone,
    stale: state.stale.get(id),
  };
}
