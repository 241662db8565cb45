// The part of making a fork that takes the type's code, or the home's files.
import { randomBytes } from 'node:crypto';
import { Refusal } from '../../base/errors.ts';
import { copyOf, fingerprint } from '../../checkpoint/json.ts';
import type { Cue } from '../../checkpoint/ledger/schema.ts';
import type { Fork } from '../../checkpoint/new-task.ts';
import { FORMAT, type JournalRecord, type RecordOf } from '../../checkpoint/records.ts';
import { writeDurably } from '../../checkpoint/store/durable.ts';
import {
  evidenceOf,
  isFinished,
  type StepState,
  type TaskState,
  UNDO,
  wasUndone,
} from '../../checkpoint/task-state.ts';
import { guardFor } from '../calls/guard.ts';
import type { Host } from '../calls/host.ts';
import type { TaskDefinition } from '../define/definition.ts';
import { HomeFiles } from '../evidence/home-files.ts';
import { Agenda } from '../plan/agenda.ts';
import { versionOf } from '../plan/code-change.ts';
import { listChanges, stepsAnew, undoneSteps } from '../plan/fork.ts';
import { laneOf } from '../plan/lane.ts';
import type { Recorder } from '../plan/recorder.ts';
import { pin } from './new-task.ts';

export interface ForkPlan {
  /** The source's last commit, as it was read. */
  seq: number;
  created: RecordOf<'created'>;
  /** The steps whose records are not copied. */
  anew: string[];
  newInput: boolean;
  /** The finished steps that a new input does not make ask again. */
  answered: string[];
  /** These follow the copies. */
  changes: JournalRecord[];
  cue: Cue;
}

export type ForkRequest = Fork & Pick<RecordOf<'created'>, 'id' | 'request' | 'requestKey' | 'by'>;

function mustBeSettled({ created: { id }, phase, steps }: TaskState): void {
  if (!isFinished(phase)) {
    const remedy = `Wait for it to end, or end it with: stepledger cancel ${id}`;
    throw new Refusal(409, `${id} is ${phase}, and only a task that has ended can be forked`, remedy);
  }
  for (const { id: name, cleanup, status, effects } of steps.values()) {
    if (cleanup && name.startsWith(UNDO) && status !== 'done') {
      const remedy = `Retry, complete or skip that step first, if that fits: stepledger status ${id}. Or start a new task.`;
      throw new Refusal(409, `${id} cannot be forked, since "${name}" has not finished`, remedy);
    }
    for (const { status, name, step, key } of effects?.values() ?? []) {
      if (status !== 'intent') continue;
      const message = `${id} cannot be forked, since whether the effect "${name}" of "${step}" (key ${key}) happened is not known`;
      throw new Refusal(
        409,
        message,
        `Resolve or retry it first, if that fits: stepledger status ${id}. Or start a new task.`,
      );
    }
  }
}

/** A goal that the type made of the old input would misdescribe the new. */
function givenGoal({ state: { created }, guard }: Recorder, { goal }: TaskDefinition): string | undefined {
  try {
    const made = typeof goal === 'function' && guard('goal()', () => String(goal(copyOf(created.input))));
    return made === created.goal ? undefined : created.goal;
  } catch {
    return created.goal;
  }
}

/** Later steps look for earlier ones' files in `out/<id>/`, by the fork's id. Nothing that is there is replaced. */
async function copyFiles(host: Host, { id, sources = [] }: RecordOf<'created'>, copied: StepState[]): Promise<void> {
  const files = new HomeFiles(host.surroundings.home, host.disk);
  for (const piece of copied.flatMap(evidenceOf)) {
    if (!('file' in piece)) continue;
    const from = sources.map(([source]) => `out/${source}/`).find((folder) => piece.file.startsWith(folder));
    const to = from && `out/${id}/${piece.file.slice(from.length)}`;
    if (!to || files.stat(to)) continue;
    const found = await files.hash(piece.file, piece);
    if (!found || (found.sha256 !== piece.sha256 && piece.origin !== 'editable')) continue;
    const options = { root: files.home, mode: files.stat(piece.file)?.mode };
    await writeDurably(host.disk, files.absolute(to), await host.disk.read(files.absolute(piece.file)), options);
  }
}

/** What a step that runs anew left in a copied step's file is not a person's edit: the copied step writes it again. */
const overwritten = ({ files }: TaskState, anew: ReadonlySet<string>): JournalRecord[] =>
  [...files].flatMap(([file, { left }]) => {
    const step = [...left.keys()].find((id) => !anew.has(id));
    return [...left].flatMap(([id, sha256]) =>
      step !== undefined && anew.has(id) && sha256 ? { t: 'edit' as const, step, file, sha256, keep: false } : [],
    );
  });

export async function planFork(
  host: Host,
  { definition, code }: { definition: TaskDefinition; code: string },
  state: TaskState,
  { id, step, input, goal, request, requestKey, by }: ForkRequest,
): Promise<ForkPlan> {
  mustBeSettled(state);
  const now = host.clock.now();
  const old = state.created;
  const source: Recorder = { state, now: () => now, guard: guardFor(host, old.id), record() {} };
  const agenda = new Agenda(definition, source);
  const anew = stepsAnew(source, agenda, step);
  const copied = [...state.steps.values()].filter(
    (each) => each.status === 'done' && !anew.has(each.id) && !wasUndone(state, each.id),
  );
  const { type, priority, stallAfter, slot, tags } = old;
  const pinned =
    input === undefined
      ? { input: old.input, goal: goal ?? old.goal, concurrencyKey: old.concurrencyKey }
      : await pin(host, definition, { type, id, input, goal: goal ?? givenGoal(source, definition) }, { slot }, now);
  const created: RecordOf<'created'> = {
    t: 'created',
    format: FORMAT,
    ...{ id, type, ...pinned, request, requestKey, by, priority, stallAfter, slot, tags },
    // Results that another version made are not trusted unasked.
    version: copied.length > 0 ? state.version : versionOf(definition),
    seed: randomBytes(16).toString('hex'),
    sources: [[old.id, old.seed], ...(old.sources ?? [])],
  };
  const newInput = fingerprint(created.input) !== fingerprint(old.input);
  const lists = newInput
    ? listChanges(source, agenda, new Agenda(definition, { ...source, state: { ...state, created } }))
    : [];
  await copyFiles(host, created, copied);
  return {
    seq: state.seq,
    created,
    anew: [...anew],
    newInput,
    answered: copied.flatMap((each) => (agenda.find(each.id)?.node.definition.keepAnswers ? each.id : [])),
    changes: [
      ...[...undoneSteps(source), ...lists].filter((change) => !anew.has(change.step)),
      ...overwritten(state, anew),
    ],
    // Its first look makes its ledger exact.
    cue: { runnable: false, wakeAt: now, lane: laneOf({ ...state, created }, definition), code },
  };
}
