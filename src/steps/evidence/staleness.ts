// Whether a finished step still holds. Nothing here changes the task.

import { setTimeout as delay } from 'node:timers/promises';
import { parseDuration } from '../../base/duration.ts';
import { isOutOfFiles, messageOf, StrayError, TimedOut } from '../../base/errors.ts';
import { copyOf } from '../../checkpoint/json.ts';
import type { Evidence } from '../../checkpoint/records.ts';
import { evidenceOf, type StepState, type TaskState } from '../../checkpoint/task-state.ts';
import type { StepDefinition } from '../define/definition.ts';
import type { Agenda } from '../plan/agenda.ts';
import type { Guard } from '../plan/recorder.ts';
import type { FileEvidence, HomeFiles } from './home-files.ts';

const VERIFY_TIMEOUT = 60_000;
const YIELD_AFTER = 20;

export interface Complaint {
  /** `output`: a written file is missing. `edited`, `welcome`: a person changed one, as was not, or was, expected. */
  kind: 'changed' | 'output' | 'edited' | 'welcome' | 'unchecked';
  why: string;
}

export interface Inspection {
  state: TaskState;
  agenda: Agenda;
  files: HomeFiles;
  now: number;
  guard: Guard;
}

/** What this step and those after it left at the path. */
function leftSince(
  { state, agenda }: Inspection,
  step: StepState,
  path: string,
  itself: boolean,
): [StepState, string | null][] {
  return [...(state.files.get(path)?.left ?? [])].flatMap(([id, left]) => {
    const other = state.steps.get(id);
    return other && (agenda.isLater(other, step) || (itself && other === step)) ? [[other, left]] : [];
  });
}

const amends = (step: StepState, path: string): boolean =>
  evidenceOf(step).some((piece) => 'file' in piece && piece.file === path && (piece.amends || !piece.origin));

async function checkFile(look: Inspection, step: StepState, piece: FileEvidence): Promise<Complaint | undefined> {
  const { file, origin } = piece;
  const found = (await look.files.hash(file, piece))?.sha256 ?? null;
  if (found === piece.sha256) return undefined;
  const later = leftSince(look, step, file, step.status !== 'done');
  if (later.some(([, left]) => left === found)) return undefined;
  if (!origin) return { kind: 'changed', why: `${file} ${found ? 'has changed' : 'is missing'}` };
  // A later writer answers for the file, unless it is missing and that writer needs this version to start from.
  const writers = later.filter(([other, left]) => left !== null && other.status === 'done');
  if (writers.length > 0 && (found || !writers.some(([other]) => amends(other, file)))) return undefined;
  if (!found) return { kind: 'output', why: `${file} is missing` };
  if (look.state.files.get(file)?.own?.includes(found)) {
    return later.length > 0 ? undefined : { kind: 'output', why: `${file} was written over by another step` };
  }
  return { kind: origin === 'editable' ? 'welcome' : 'edited', why: `${file} was edited after the step wrote it` };
}

function checkFolder(
  look: Inspection,
  step: StepState,
  folder: string,
  listed: readonly string[],
): Complaint | undefined {
  if (look.files.stat(folder)?.kind !== 'folder') {
    const emptied =
      listed.length > 0 && listed.every((path) => leftSince(look, step, path, true).some(([, left]) => !left));
    return emptied ? undefined : { kind: 'changed', why: `the folder ${folder} is missing` };
  }
  const before = new Set(listed);
  const now = new Set(look.files.folder(folder).files);
  const ours = (path: string, there: boolean): boolean =>
    leftSince(look, step, path, true).some(([, left]) => (left !== null) === there);
  const changes = [
    ...[...now].filter((path) => !before.has(path) && !ours(path, true)).map((path) => `${path} was added`),
    ...listed.filter((path) => !now.has(path) && !ours(path, false)).map((path) => `${path} was removed`),
  ];
  const more = changes.length > 3 ? `, and ${changes.length - 3} more` : '';
  return changes.length > 0 ? { kind: 'changed', why: changes.slice(0, 3).join(', ') + more } : undefined;
}

export async function checkPiece(
  look: Inspection,
  step: StepState,
  piece: Evidence,
  tries = 3,
): Promise<Complaint | undefined> {
  try {
    if ('file' in piece) return await checkFile(look, step, piece);
    if ('folder' in piece) return checkFolder(look, step, piece.folder, piece.files ?? []);
    if ('gone' in piece) {
      const back = look.files.stat(piece.gone) && !leftSince(look, step, piece.gone, false).some(([, left]) => left);
      return back ? { kind: 'changed', why: `${piece.gone} is there again` } : undefined;
    }
    const expired = piece.until !== undefined && Date.parse(piece.until) <= look.now;
    return expired ? { kind: 'changed', why: `the fact "${piece.fact}" expired at ${piece.until}` } : undefined;
  } catch (error) {
    // That says nothing about the evidence, and passes.
    if (isOutOfFiles(error)) return delay(250).then(() => checkPiece(look, step, piece, tries));
    if (tries > 1) return checkPiece(look, step, piece, tries - 1);
    return { kind: 'unchecked', why: `it could not be checked: ${messageOf(error)}` };
  }
}

async function checkVerify(
  look: Inspection,
  step: StepState,
  definition: StepDefinition,
): Promise<Complaint | undefined> {
  const { verify, kind, timeout } = definition;
  const { outcome } = step;
  // A person's result need not have the shape that verify() expects.
  if (!verify || !outcome || outcome.how === 'skipped' || (outcome.how && kind !== 'outside')) return undefined;
  let why: string;
  let verdictKind: Complaint['kind'] = 'changed';
  try {
    const given = { result: copyOf(outcome.result), input: copyOf(look.state.created.input), home: look.files.home };
    const limit = Math.min(parseDuration(timeout ?? VERIFY_TIMEOUT), 60 * VERIFY_TIMEOUT);
    const verdict = await look.guard(`verify() of "${step.id}"`, () => verify(given), limit);
    if (verdict === true) return undefined;
    why = typeof verdict === 'string' && verdict ? verdict : `verify() returned ${verdict}`;
  } catch (error) {
    if (isOutOfFiles(error)) return delay(250).then(() => checkVerify(look, step, definition));
    // An error from the side is no verdict.
    if (error instanceof StrayError) verdictKind = 'unchecked';
    why = error instanceof TimedOut ? 'verify() did not answer in time' : `verify() threw: ${messageOf(error)}`;
  }
  return step.accepted?.why.includes(why) ? undefined : { kind: verdictKind, why };
}

export interface Finding {
  step: StepState;
  definition: StepDefinition;
  /** Where the step stood in `finished` when it was checked. */
  place: number;
  complaints: Complaint[];
}

/** Checks every finished step. Those that hold are left out, unless something is on record against them. */
export async function inspect(look: Inspection): Promise<Finding[]> {
  const findings: Finding[] = [];
  let yieldedAt = performance.now();
  // Turns that are set aside have no evidence that can go stale.
  const verifiesTurns = look.agenda.composites.some(
    ({ definition }) => definition.kind === 'loop' && definition.verify,
  );
  const { steps } = look.state;
  for (const step of [...(verifiesTurns ? steps : steps.atHand).values()]) {
    const definition = step.status === 'done' && !step.cleanup ? look.agenda.find(step.id)?.node.definition : undefined;
    if (!definition) continue;
    const { place } = step;
    const complaints: Complaint[] = [];
    for (const piece of evidenceOf(step)) {
      const complaint = await checkPiece(look, step, piece);
      if (complaint) complaints.push(complaint);
      if (performance.now() - yieldedAt < YIELD_AFTER) continue;
      await new Promise(setImmediate);
      yieldedAt = performance.now();
    }
    const complaint = definition.verify && (await checkVerify(look, step, definition));
    if (complaint) complaints.push(complaint);
    if (complaints.length > 0 || step.blockers > 0 || look.state.stale.has(step.id)) {
      findings.push({ step, definition, place, complaints });
    }
  }
  return findings;
}

export function reasonOf(complaints: readonly Complaint[]): string {
  const more = complaints.length > 3 ? [`and ${complaints.length - 3} more`] : [];
  // verify()'s own reason comes last, and is always kept, because accepting the step overrules it by its text.
  const shown = more.length > 0 ? [...complaints.slice(0, 2), ...complaints.slice(-1)] : complaints;
  return [...shown.map(({ why }) => why), ...more].join('; ');
}
