// From a request to a task's first commit. All that can be wrong with the request is found here, before anything is stored.
import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import { iso } from '../../base/clock.ts';
import { parseDuration } from '../../base/duration.ts';
import { invalid, messageOf, Refusal } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { apply, foldIn } from '../../checkpoint/fold/fold.ts';
import { copyOf, fingerprint, toJson } from '../../checkpoint/json.ts';
import { ledgerOf, SHOWN } from '../../checkpoint/ledger/ledger-of.ts';
import type { NewTask } from '../../checkpoint/new-task.ts';
import { type Commit, FORMAT, type JournalRecord, type Json, type RecordOf } from '../../checkpoint/records.ts';
import type { Snapshot } from '../../checkpoint/store/store.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import { guardFor, PATIENT } from '../calls/guard.ts';
import type { Host } from '../calls/host.ts';
import type { TaskDefinition } from '../define/definition.ts';
import { Agenda } from '../plan/agenda.ts';
import { versionOf } from '../plan/code-change.ts';
import { laneOf } from '../plan/lane.ts';
import { pendingOf } from '../plan/pending.ts';
import type { Guard } from '../plan/recorder.ts';
import type { TaskView } from '../views/schema.ts';
import { viewOf } from '../views/task-view.ts';

export interface Origin {
  key?: string;
  by?: string;
  schedule?: string;
  slot?: string;
  /** The schedule's own, if it names one. */
  timezone?: string;
  parent?: string;
  /** The parent's. */
  deadline?: number;
}

/** Equal for two requests that ask for the same task. */
export function requestHash(request: NewTask): string {
  const { type, input = {}, goal, stallAfter, priority = 0, startAt, deadline, tags } = request;
  // Hashes are stored, so a request with none of the later fields must keep the one that it had.
  const later = startAt || deadline || tags?.length ? [{ startAt, deadline, tags }] : [];
  return fingerprint([type, input, goal, stallAfter, priority, ...later]);
}

export function newId(type: string, now: number): string {
  return `${type.slice(0, 50)}-${iso(now).slice(0, 10).replaceAll('-', '')}-${randomBytes(4).toString('hex')}`;
}

/** An agenda for reading: what it works out is applied to this copy of the state, and stored nowhere. */
export function agendaToRead(state: TaskState, definition: TaskDefinition, host: Host): Agenda {
  const agenda = new Agenda(definition, {
    state,
    now: () => host.clock.now(),
    guard: guardFor(host, state.created.id),
    record: (record) => apply(state, record, state.updatedAt),
  });
  if (state.phase !== 'done' && !state.halt) agenda.advance();
  return agenda;
}

export async function pin(host: Host, definition: TaskDefinition, request: NewTask, origin: Origin, now: number) {
  const remedy = `GET /task-types shows the input that "${definition.name}" takes.`;
  const guard: Guard = (what, run, limit) => guardFor(host, request.id)(`${what} of "${definition.name}"`, run, limit);
  const { goal = definition.name, prepare, concurrencyKey } = definition;
  try {
    const given = request.input === undefined ? {} : copyOf(request.input);
    const parsed = await guard('the input schema', () => definition.input.safeParseAsync(given), PATIENT);
    if (!parsed.success) throw invalid(parsed.error.issues, remedy, 'input');
    const { slot, timezone = host.surroundings.timezone } = origin;
    const context = { ...host.surroundings, timezone, now, slot, goal: request.goal };
    const input: Json = toJson(
      prepare ? await guard('prepare()', () => prepare(parsed.data, context), PATIENT) : parsed.data,
      'input',
    );
    return {
      input,
      goal:
        request.goal ??
        clip(typeof goal === 'string' ? goal : guard('goal()', () => String(goal(copyOf(input)))), 20_000),
      concurrencyKey: concurrencyKey && guard('concurrencyKey()', () => String(concurrencyKey(copyOf(input)))),
    };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw invalid(
      (error as Error)?.name === 'ZodError'
        ? (error as z.ZodError).issues
        : [{ path: [], message: host.secrets.mask(messageOf(error)) }],
      remedy,
      'input',
    );
  }
}

export interface Draft {
  commit: Commit;
  snapshot: Snapshot;
  view: TaskView;
}

export async function draftTask(
  host: Host,
  definition: TaskDefinition,
  request: NewTask & { id: string },
  origin: Origin,
  code: string,
): Promise<Draft> {
  const now = host.clock.now();
  const start = Math.max(now, request.startAt === undefined ? now : Date.parse(request.startAt));
  const created: RecordOf<'created'> = {
    t: 'created',
    format: FORMAT,
    id: request.id,
    type: definition.name,
    version: versionOf(definition),
    ...(await pin(host, definition, request, origin, now)),
    seed: randomBytes(16).toString('hex'),
    request: requestHash(request),
    requestKey: origin.key,
    by: origin.by,
    priority: request.priority ?? 0,
    stallAfter: request.stallAfter === undefined ? undefined : parseDuration(request.stallAfter),
    schedule: origin.schedule,
    slot: origin.slot,
    parent: origin.parent,
    tags: request.tags?.length ? [...new Set(request.tags)] : undefined,
    startAt: start > now ? start : undefined,
    deadline: request.deadline === undefined ? origin.deadline : start + parseDuration(request.deadline),
  };
  const records: JournalRecord[] = start > now ? [created, { t: 'phase', phase: 'waiting' }] : [created];
  const commit = { seq: 1, at: iso(now), records };
  const state = foldIn(undefined, commit);
  const agenda = agendaToRead(state, definition, host);
  // A task that begins with a worker's step needs no slot, only a first look.
  const runnable = start === now && agenda.outside?.open !== true;
  const cue = {
    runnable,
    wakeAt: runnable ? (created.deadline ?? null) : start,
    lane: laneOf(state, definition),
    code,
  };
  const pending = pendingOf(state, agenda, SHOWN);
  return {
    commit,
    snapshot: { ledger: ledgerOf(state, pending), cue },
    view: viewOf(state, pending, agenda.outside !== undefined),
  };
}
