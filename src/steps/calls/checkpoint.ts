import { copyOf, fingerprint, toJson } from '../../checkpoint/json.ts';
import type { Evidence, Json } from '../../checkpoint/records.ts';
import { keyOf } from '../evidence/home-files.ts';
import { checkPiece } from '../evidence/staleness.ts';
import { timeless } from '../plan/invalidate.ts';
import type { Attempt } from './attempt.ts';

async function stillHolds({ task, agenda, step, seen }: Attempt, evidence: readonly Evidence[]): Promise<boolean> {
  const look = { state: task.state, agenda, files: task.files, now: task.now(), guard: task.guard };
  for (const piece of evidence) {
    // A fact that this attempt has found afresh is judged by its value, not by its age.
    const afresh = 'fact' in piece ? seen.findLast((other) => keyOf(other) === keyOf(piece)) : undefined;
    if (afresh && fingerprint(timeless(afresh)) !== fingerprint(timeless(piece))) return false;
    if (afresh) continue;
    const complaint = await checkPiece(look, step, piece);
    // A file that the step itself wrote is not what the checkpoint was worked out from.
    if (complaint && (complaint.kind === 'changed' || complaint.kind === 'output')) return false;
  }
  return true;
}

/** Adds evidence that was recorded inside a call which is not being run again. What this attempt saw itself is newer. */
export function replayEvidence(attempt: Attempt, evidence: readonly Evidence[] = []): void {
  if (evidence.length === 0) return;
  const fresh = new Set(attempt.seen.filter((piece) => !attempt.replayed.has(piece)).map(keyOf));
  for (const piece of evidence) {
    if (fresh.has(keyOf(piece))) continue;
    attempt.seen.push(piece);
    attempt.replayed.add(piece);
  }
}

/**
 * A checkpoint is stored with the evidence that the step had gathered by then. If that has changed when the step starts
 * again, the result was worked out from something that is no longer so, and it is worked out anew.
 */
export function checkpoint(attempt: Attempt, name: string, run: () => unknown): Promise<Json> {
  return attempt.call(false, async () => {
    const { task, step } = attempt;
    attempt.claimName(name);
    const known = step.checkpoints?.get(name);
    if (known && !attempt.diverged && (await stillHolds(attempt, known.evidence ?? []))) {
      replayEvidence(attempt, known.evidence);
      attempt.checkpointed = attempt.seen.length;
      return copyOf(known.result);
    }
    if (known) attempt.diverged = true;
    const from = attempt.checkpointed;
    const before = attempt.seen.length;
    const result = toJson(await run(), `The result of checkpoint "${name}"`);
    attempt.mustBeAlive();
    // Files written before the checkpoint began are written again by the step, and are no input of it.
    const evidence = attempt.seen
      .slice(from)
      .filter((piece, at) => from + at >= before || !('origin' in piece && piece.origin));
    attempt.checkpointed = attempt.seen.length;
    task.record({ t: 'checkpoint', step: step.id, name, result, evidence: evidence.length > 0 ? evidence : undefined });
    await task.journal.commit();
    return copyOf(result);
  });
}
