// Resume checks before it trusts: the verdict on each finished step.
import type { Evidence } from '../../checkpoint/records.ts';
import { blockOn, evidenceOf, type StepState } from '../../checkpoint/task-state.ts';
import type { Agenda } from '../plan/agenda.ts';
import { openBlock } from '../plan/blocks.ts';
import type { Recorder } from '../plan/recorder.ts';
import type { HomeFiles } from './home-files.ts';
import { type Finding, inspect, reasonOf } from './staleness.ts';

/** The step's evidence as things stand now, for accepting them as they are. What is missing or expired is let go. */
export async function evidenceNow(step: StepState, files: HomeFiles, now: number): Promise<Evidence[]> {
  const pieces: Evidence[] = [];
  for (const piece of evidenceOf(step)) {
    if ('file' in piece) {
      const found = await files.hash(piece.file, piece);
      if (found) pieces.push({ ...piece, ...found });
    } else if ('folder' in piece) {
      if (files.stat(piece.folder)?.kind === 'folder') pieces.push(files.folder(piece.folder));
    } else if ('gone' in piece) {
      if (!files.stat(piece.gone)) pieces.push(piece);
    } else pieces.push(piece.until && Date.parse(piece.until) <= now ? { ...piece, until: undefined } : piece);
  }
  return pieces;
}

/** Returns the reason, if the step is to be redone. */
function decide(task: Recorder, { step, definition, complaints }: Finding): string | undefined {
  const why = complaints.length > 0 ? reasonOf(complaints) : undefined;
  const block = blockOn(step, undefined);
  const asked = block?.reason === 'evidence' ? block : undefined;
  // Its evidence says nothing about a block that a change of its needs raised.
  if (asked?.found === 'needs') return undefined;
  const ifStale = definition.ifStale ?? 'redo';
  if (why === undefined || ifStale === 'keep') {
    if (asked) task.record({ t: 'unblocked', id: asked.id });
    if (task.state.stale.get(step.id) !== why) task.record({ t: 'stale', step: step.id, why });
    return undefined;
  }
  // A finished step is never run again on a guess.
  if (ifStale === 'ask' || complaints.some(({ kind }) => kind === 'edited' || kind === 'unchecked')) {
    if (asked?.found === why) return undefined;
    if (asked) task.record({ t: 'unblocked', id: asked.id });
    openBlock(task, { step: step.id, reason: 'evidence', what: `"${step.id}" no longer holds: ${why}.`, found: why });
    return undefined;
  }
  const cause = complaints.every(({ kind }) => kind !== 'changed') ? 'output' : 'evidence';
  task.record({ t: 'reopened', step: step.id, why, cause });
  return why;
}

/** Checks the finished steps and records each verdict. Returns a line that says what was found. */
export async function revalidate(
  task: Recorder,
  agenda: Agenda,
  files: HomeFiles,
  restart: boolean,
): Promise<{ line: string; redone: number }> {
  const { state } = task;
  const steps = state.doneCount;
  const findings = await inspect({ state, agenda, files, now: task.now(), guard: task.guard });
  const accepted = new Map<Finding, Evidence[]>();
  for (const finding of findings) {
    const welcome = finding.complaints.length > 0 && finding.complaints.every(({ kind }) => kind === 'welcome');
    if (welcome) accepted.set(finding, await evidenceNow(finding.step, files, task.now()));
  }
  // From here on nothing is awaited, so that all the verdicts go into one commit.
  const redone: string[] = [];
  if (state.control !== 'cancelled' && !state.ending) {
    if (steps > 0 || restart) task.record({ t: 'checked', steps, restart: restart || undefined });
    for (const finding of findings) {
      const { step } = finding;
      if (step.status !== 'done' || step.place !== finding.place) continue;
      const evidence = accepted.get(finding);
      if (evidence) task.record({ t: 'accepted', step: step.id, evidence, why: reasonOf(finding.complaints) });
      const why = evidence ? undefined : decide(task, finding);
      if (why !== undefined) redone.push(`${step.id} (${why})`);
    }
  }
  const more = redone.length > 5 ? ` and ${redone.length - 5} more` : '';
  const redoing = redone.length > 0 ? `redoing ${redone.slice(0, 5).join(', ')}${more}` : 'nothing to redo';
  return { line: `checked ${steps} ${steps === 1 ? 'step' : 'steps'}, ${redoing}`, redone: redone.length };
}
