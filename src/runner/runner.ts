// A runner: it has the task types, and holds the tasks that the daemon gives it. It writes no journal itself.

import { HoldLost, messageOf } from '../base/errors.ts';
import { packageVersion } from '../base/package.ts';
import type { Commit } from '../checkpoint/records.ts';
import type { TaskState } from '../checkpoint/task-state.ts';
import { handle } from '../steps/actions/act.ts';
import { guardFor } from '../steps/calls/guard.ts';
import type { Surroundings } from '../steps/define/context.ts';
import type { TaskDefinition } from '../steps/define/definition.ts';
import { HomeFiles } from '../steps/evidence/home-files.ts';
import { inspect, reasonOf } from '../steps/evidence/staleness.ts';
import { codeOf } from '../steps/plan/code-change.ts';
import { pendingOf } from '../steps/plan/pending.ts';
import type { Guard } from '../steps/plan/recorder.ts';
import { planFork } from '../steps/run/fork.ts';
import { HeldTask } from '../steps/run/held-task.ts';
import type { Holder } from '../steps/run/life.ts';
import { agendaToRead, draftTask } from '../steps/run/new-task.ts';
import { look, pickUp } from '../steps/run/pick-up.ts';
import { typeView } from '../steps/views/type-view.ts';
import { capturePrinting } from './capture.ts';
import { createHost, type Machine, type Scopes } from './host.ts';
import type { Found } from './load-types.ts';
import { type DaemonCalls, type Done, type Job, type RunnerCalls, type Settings, systemTime } from './messages.ts';
import type { Pin } from './pin.ts';
import { Reading } from './reading.ts';
import type { Spill } from './spill.ts';

export interface RunnerParts extends Machine {
  /** It is not in the daemon's process, which has the home's .env already. */
  ownsProcess?: boolean;
  /** What steps print goes to their logs. */
  captures?: boolean;
  surroundings(settings: Settings): Surroundings;
  types(
    settings: Settings,
    guard: Guard,
    pinned: DaemonCalls['pinned'],
  ): Promise<{ types: Found[]; pin?: Pin; warnings?: string[] }>;
}

const ALL = Number.POSITIVE_INFINITY;
/** `progress()` may be called in a tight loop, and the daemon need not hear of it more often than this. */
const PROGRESS_EVERY = 50;

async function perform(task: HeldTask, job: Job): Promise<Done> {
  if (job.kind === 'request') {
    if (job.until !== undefined && systemTime() > job.until) return undefined;
    return { view: await task.use(() => handle(task, job.request)) };
  }
  if (job.kind === 'look') {
    await task.use(async () => {
      if (job.check) await task.evidence.check();
      look(task);
      task.moveOn();
      await task.askForSlot();
      await task.journal.commitOrFail();
    });
    return {};
  }
  // Nothing is shown before it is durable.
  task.snapshots.settle();
  const shown = job.kind === 'view' ? { view: task.view() } : { pending: task.pending(ALL) };
  await task.journal.commitOrFail();
  return shown;
}

export function createRunner(daemon: DaemonCalls, scopes: Scopes, parts: RunnerParts): RunnerCalls {
  const types = new Map<string, { definition: TaskDefinition; code: string }>();
  const tasks = new Map<number, HeldTask>();
  const fed = new Map<number, Reading>();
  let host: ReturnType<typeof createHost>;
  let stopCapture: (() => void) | undefined;

  function readingOf(ticket: number): Reading {
    const reading = fed.get(ticket) ?? new Reading(host.disk, host.surroundings.home);
    fed.set(ticket, reading);
    return reading;
  }

  function forget(ticket: number): void {
    fed.get(ticket)?.spill.end();
    fed.delete(ticket);
  }

  /** For work that holds no task. */
  async function withState<T>(ticket: number, commits: Commit[], work: (state: TaskState) => T): Promise<Awaited<T>> {
    try {
      return await work(readingOf(ticket).add(commits));
    } finally {
      forget(ticket);
    }
  }

  function typeNamed(name: string): { definition: TaskDefinition; code: string } {
    const type = types.get(name);
    if (!type) throw new Error(`The task files gave this runner no type "${name}", as they did the first.`);
    return type;
  }

  function agendaOf(state: TaskState): ReturnType<typeof agendaToRead> | undefined {
    const definition = types.get(state.created.type)?.definition;
    return definition && agendaToRead(state, definition, host);
  }

  function holderOf(ticket: number, state: TaskState, spill: Spill): Holder {
    const { created } = state;
    let spans: (((phase: string) => void) | undefined)[] | undefined;
    let toldAt = Number.NEGATIVE_INFINITY;
    return {
      async save(save) {
        if (tasks.get(ticket)?.life === 'working') spans ??= host.observers.map((each) => each.task?.(created));
        await daemon.save(ticket, save);
        if (save.commit) spill.take(state, save.commit);
      },
      remove: () => daemon.remove(ticket),
      askForSlot: () => daemon.askForSlot(ticket),
      giveUpSlot: () => daemon.giveUpSlot(ticket),
      askForPermit: (key, limit) => scopes.run(undefined, () => daemon.askForPermit(ticket, key, limit)),
      awaitPermit: (key) => daemon.awaitPermit(ticket, key),
      returnPermit: (key, used) => scopes.run(undefined, () => daemon.returnPermit(ticket, key, used)),
      progressed() {
        if (host.clock.elapsed() - toldAt < PROGRESS_EVERY) return;
        toldAt = host.clock.elapsed();
        daemon.progressed(ticket);
      },
      rest(error) {
        for (const end of spans ?? []) end?.(tasks.get(ticket)?.state.phase ?? '');
        tasks.delete(ticket);
        spill.end();
        const fault = error === undefined ? null : { lost: error instanceof HoldLost, message: messageOf(error) };
        scopes.run(undefined, () => daemon.rest(ticket, fault));
      },
    };
  }

  return {
    async load(settings) {
      const { clock, disk, log } = parts;
      if (parts.ownsProcess) Object.assign(process.env, settings.env);
      host = createHost(daemon, scopes, { clock, disk, log }, parts.surroundings(settings), settings);
      if (parts.captures) stopCapture = capturePrinting(host);
      const guard = guardFor(host);
      const loaded = await parts.types(settings, guard, daemon.pinned);
      const described = loaded.types.map(({ type: { name, definition }, file, scheduleLines }) => {
        const { isolate = false, concurrency, concurrencyKey, schedule } = definition;
        const code = codeOf(definition);
        types.set(name, { definition, code });
        // Only the first runner on this code is asked to describe it.
        if (settings.pin) return [];
        const view = guard(`the input schema of "${name}"`, () => typeView(definition));
        return { view, code, file, schedule, scheduleLines, isolate, limited: Boolean(concurrency ?? concurrencyKey) };
      });
      return {
        types: described.flat(),
        pin: settings.pin ? undefined : loaded.pin,
        warnings: loaded.warnings,
        version: packageVersion(),
      };
    },
    async draft(request, origin) {
      const type = typeNamed(request.type);
      return draftTask(host, type.definition, request, origin, type.code);
    },
    fork: (ticket, commits, request) =>
      withState(ticket, commits, (state) => planFork(host, typeNamed(state.created.type), state, request)),
    restore: async (ticket, folder) => readingOf(ticket).restore(folder),
    feed: async (ticket, commits) => void readingOf(ticket).add(commits),
    async open(ticket, commits, terms, job) {
      const reading = readingOf(ticket);
      fed.delete(ticket);
      let task: HeldTask;
      try {
        const state = reading.finish(commits, terms.folder);
        task = new HeldTask(state, terms, host, holderOf(ticket, state, reading.spill), types.get(state.created.type));
        if (reading.snapshot) reading.snapshot.onLost = (error) => task.journal.abandon(error);
        pickUp(task);
      } catch (error) {
        reading.spill.end();
        daemon.rest(ticket, { lost: error instanceof HoldLost, message: messageOf(error) });
        throw error;
      }
      tasks.set(ticket, task);
      return task.use(() => (job ? perform(task, job) : {}));
    },
    async visit(ticket, job) {
      const task = tasks.get(ticket);
      return task && task.life !== 'closed' ? perform(task, job) : undefined;
    },
    audit: (ticket, commits) =>
      withState(ticket, commits, async (state) => {
        const agenda = agendaOf(state);
        const files = new HomeFiles(host.surroundings.home, host.disk);
        const guard = guardFor(host, state.created.id);
        return (agenda ? await inspect({ state, agenda, files, now: host.clock.now(), guard }) : [])
          .filter(({ definition, complaints }) => definition.ifStale !== 'keep' && complaints.length > 0)
          .map(({ step, complaints }) => ({ step: step.id, reason: reasonOf(complaints) }));
      }),
    pending: (ticket, commits) =>
      withState(ticket, commits, (state) => {
        const agenda = agendaOf(state);
        return agenda && pendingOf(state, agenda, ALL);
      }),
    idle: async () => ![...tasks.values()].some((task) => task.busy),
    stalled(ticket, moves) {
      const task = tasks.get(ticket);
      task?.standing.stalled(moves);
      task?.snapshots.want();
      task?.moveOn();
    },
    drop(ticket, why) {
      forget(ticket);
      tasks.get(ticket)?.journal.abandon(new HoldLost(why));
    },
    eventBase: (base) => void Object.assign(host.eventBase, base),
    retire() {
      host.retired = true;
      for (const task of tasks.values()) task.moveOn();
    },
    abortSteps(which) {
      for (const task of tasks.values()) {
        for (const [id, run] of task.steps.running) {
          if (run.backingOff || which === 'all') task.steps.abort(id, 'the daemon was stopped');
        }
        if (which === 'all') task.leaveEffects();
        task.moveOn();
      }
    },
    end() {
      for (const task of tasks.values()) task.journal.abandon(new HoldLost('Its runner has ended.'));
      stopCapture?.();
      scopes.end();
    },
  };
}
