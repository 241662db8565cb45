// Actions that take one step out of the machine's hands: complete, skip and redo.

import { resolve } from 'node:path';
import { invalid, messageOf } from '../../base/errors.ts';
import { within } from '../../base/paths.ts';
import type { Evidence, Json } from '../../checkpoint/records.ts';
import { type Block, evidenceOf, type StepState } from '../../checkpoint/task-state.ts';
import { factOf } from '../evidence/home-files.ts';
import { pathsIn } from '../evidence/question-files.ts';
import { evidenceNow } from '../evidence/revalidate.ts';
import { finish, outdate, statesOf } from '../plan/invalidate.ts';
import type { Unit } from '../plan/nodes.ts';
import type { HeldTask } from '../run/held-task.ts';
import { summaryOf } from '../run/step-run.ts';
import type { ActionBody } from '../views/action-table.ts';
import { isYesOrNo, yieldsItsAnswer } from '../views/question.ts';
import type { Change } from './change.ts';
import { mustBeAsSeen } from './question.ts';
import { agendaOf, notWhile, refuse, unitOf } from './refusals.ts';

const evidenceBlock = (step: StepState | undefined): Block | undefined =>
  [...(step?.blocks ?? [])].find(({ reason }) => reason === 'evidence');

/** The step, or every step of an `each` or `loop` that is named as a whole. */
function statesNamed(task: HeldTask, unit: Unit): StepState[] {
  const whole = unit.id === unit.node.definition.name && unit.node.definition.kind !== 'outside';
  const own = task.state.steps.get(unit.id);
  return (whole ? statesOf(task, unit.node) : own ? [own] : []).filter(({ status }) => status !== 'dropped');
}

/** Evidence that comes through the API gives away hashes and listings, so it may name only what its type allows. */
function confine(home: string, path: string, folders: readonly string[] = ['.']): string {
  if (folders.some((folder) => within(resolve(home, folder), resolve(home, path)))) return path;
  const allowed = folders.map((folder) => (folder === '.' ? 'the home' : `${folder}/`)).join(' and ');
  throw new Error(`${path} is outside ${allowed}, where this type takes evidence from`);
}

async function gather(task: HeldTask, given: NonNullable<ActionBody<'complete'>['evidence']>): Promise<Evidence[]> {
  const { files } = task;
  const stored = (path: string): string => confine(files.home, files.stored(path), task.agenda?.definition.evidenceIn);
  const pieces: Evidence[] = [];
  for (const [index, piece] of given.entries()) {
    try {
      if ('file' in piece) {
        const found = await files.file(stored(piece.file));
        if (piece.sha256 !== undefined && piece.sha256 !== found.sha256)
          throw new Error(`${found.file} has the hash ${found.sha256}`);
        pieces.push(found);
      } else if ('folder' in piece) pieces.push(files.folder(stored(piece.folder)));
      else if ('gone' in piece) pieces.push(files.gone(stored(piece.gone)));
      else pieces.push(factOf(piece.fact, piece.value === undefined ? true : piece.value, piece.validFor, task.now()));
    } catch (error) {
      const remedy = 'Give evidence that holds now. Paths are relative to the home.';
      throw invalid([{ path: [index], message: messageOf(error) }], remedy, 'evidence');
    }
  }
  return pieces;
}

function mustBeUnfinished(task: HeldTask, action: string, unit: Unit): void {
  const { state } = task;
  notWhile(task, action, (task.life !== 'dormant' || state.tolerated.size > 0) && state.control !== 'cancelled');
  const steps = statesNamed(task, unit);
  const own = state.steps.get(unit.id);
  const settled =
    own?.status === 'done'
      ? !evidenceBlock(own) && !state.tolerated.has(own)
      : unit.id === unit.node.definition.name && unit.node.settled;
  if (settled) refuse(task, `"${unit.id}" is already done; redo reopens it`);
  const unknown = steps.flatMap((step) => [...(step.blocks ?? [])]).find(({ reason }) => reason === 'effect-unknown');
  if (unknown)
    refuse(
      task,
      `First resolve ${unknown.id}: whether the effect "${unknown.name}" of "${unknown.step}" happened is not known`,
    );
  const unreached = unit.turn !== undefined ? unit.turn > unit.node.finishedTo + 1 && !own : own?.status === 'dropped';
  if (unreached) refuse(task, `"${unit.id}" is not a step that the task has come to`);
}

const questionsOf = (task: HeldTask, unit: Unit): Block[] =>
  statesNamed(task, unit).flatMap(({ blocks = [] }) => [...blocks].filter(({ reason }) => reason === 'question'));

/** An override with no result must not pass for a yes, nor count as a no unsaid. */
function outcomeOf(task: HeldTask, unit: Unit, result: Json): string | undefined {
  const asked = questionsOf(task, unit).filter((block) => yieldsItsAnswer(task.state, block));
  if (asked.length === 0) return undefined;
  if (!asked.some(isYesOrNo)) return result === null ? 'overridden with no answer, so it yields null' : 'overridden';
  if (result === null) return 'overridden with no answer, which counts as no';
  return result === true ? 'overridden with a yes' : result === false ? 'overridden with a no' : 'overridden';
}

/** `shown` is the file that its question showed, which a yes covers only as it is now. */
function finishByHand(
  task: HeldTask,
  unit: Unit,
  how: 'hand' | 'skipped',
  given: Json,
  { evidence = [], shown = [], summary }: { evidence?: Evidence[]; shown?: Evidence[]; summary?: string } = {},
): void {
  const { node } = unit;
  const stated = [outcomeOf(task, unit, given), summary].filter((text) => text !== undefined);
  // Its effects under way stay unknown on record, and block if the step is ever run again.
  for (const { id } of statesNamed(task, unit))
    task.steps.abort(id, `a person ${how === 'hand' ? 'completed' : 'skipped'} it`, false);
  const isTurn = given !== null && typeof given === 'object' && ('again' in given || 'done' in given);
  const result = unit.turn === undefined || isTurn ? given : { done: given };
  for (const piece of evidence) {
    // The person's work on a file makes no earlier step stale.
    if ('file' in piece)
      task.record({ t: 'touched', step: unit.id, file: piece.file, sha256: piece.sha256, byHand: true });
    if ('gone' in piece) task.record({ t: 'touched', step: unit.id, file: piece.gone });
  }
  const described =
    stated.length > 0
      ? stated.join('; ')
      : node.definition.kind === 'outside' && how === 'hand'
        ? summaryOf(task, node.definition, result)
        : undefined;
  finish(task, agendaOf(task), unit, { result, evidence: [...evidence, ...shown], summary: described, how });
}

export async function complete(task: HeldTask, body: ActionBody<'complete'>): Promise<() => Change> {
  mustBeUnfinished(task, 'complete', unitOf(task, body.step));
  const given = body.evidence && (await gather(task, body.evidence));
  const before = task.state.steps.get(body.step);
  const current = before?.status === 'done' ? await evidenceNow(before, task.files, task.now()) : [];
  const file = body.result === true && questionsOf(task, unitOf(task, body.step)).find((each) => each.file)?.file;
  const found = file && !pathsIn(given ?? []).includes(file) && (await task.files.hash(file));
  return () => {
    const unit = unitOf(task, body.step);
    mustBeUnfinished(task, 'complete', unit);
    const step = task.state.steps.get(unit.id);
    const block = evidenceBlock(step);
    const questions = questionsOf(task, unit);
    if (body.digest !== undefined) mustBeAsSeen(task, questions, body.digest);
    const apply = (): void => {
      if (!block || !step || body.result !== undefined) {
        finishByHand(task, unit, 'hand', body.result ?? null, {
          evidence: given ?? current,
          shown: found ? [found] : [],
          summary: body.summary,
        });
      } else if (step.status === 'done') {
        task.record({
          t: 'accepted',
          step: unit.id,
          item: unit.hash,
          evidence: given ?? current,
          why: block.found === 'needs' ? block.what : (block.found ?? ''),
        });
      } else {
        // It was about to write over a person's edit: it runs again, and leaves that file alone.
        task.record({ t: 'edit', step: unit.id, file: block.name ?? '', sha256: block.found ?? '', keep: true });
        task.record({ t: 'unblocked', id: block.id });
      }
    };
    return { step: unit.id, check: true, override: questions.length > 0 || undefined, apply };
  };
}

export function skip(task: HeldTask, body: ActionBody<'skip'>): Change {
  const unit = unitOf(task, body.step);
  mustBeUnfinished(task, 'skip', unit);
  const override = questionsOf(task, unit).length > 0 || undefined;
  return {
    step: unit.id,
    check: true,
    override,
    apply: () => finishByHand(task, unit, 'skipped', body.result ?? null),
  };
}

export async function redo(task: HeldTask, body: ActionBody<'redo'>): Promise<() => Change> {
  // Asking for a step again is asking for its files again, so what is in them now may be written over.
  const edits: { step: string; file: string; sha256: string }[] = [];
  for (const step of statesNamed(task, unitOf(task, body.step))) {
    for (const piece of evidenceOf(step)) {
      const found = 'file' in piece && piece.origin ? await task.files.hash(piece.file, piece) : undefined;
      const own = found && task.state.files.get(found.file)?.own?.includes(found.sha256);
      if (found && !own) edits.push({ step: step.id, file: found.file, sha256: found.sha256 });
    }
  }
  return () => {
    notWhile(task, 'redo', task.state.control !== 'cancelled');
    const unit = unitOf(task, body.step);
    const steps = statesNamed(task, unit);
    if (steps.every(({ status, blockers }) => status === 'open' && blockers === 0)) {
      refuse(task, `"${unit.id}" is still to do, so there is nothing to redo`);
    }
    const why = `${body.by ?? 'a person'} asked for it`;
    const apply = (): void => {
      for (const edit of edits) task.record({ t: 'edit', ...edit, keep: false });
      for (const step of steps) {
        const block = evidenceBlock(step);
        const aboutToWrite = block?.name !== undefined;
        if (block?.name !== undefined)
          task.record({ t: 'edit', step: step.id, file: block.name, sha256: block.found ?? '', keep: false });
        if (block?.found === 'needs') {
          task.record({ t: 'reopened', step: step.id, why, cause: 'person' });
          outdate(task, unit.node, step, 'its needs have changed');
        }
        const cause = aboutToWrite ? 'output' : 'person';
        if (block?.found !== 'needs' || body.effects)
          task.record({ t: 'reopened', step: step.id, why, cause, effects: body.effects || undefined });
      }
    };
    return { step: unit.id, check: true, apply };
  };
}
