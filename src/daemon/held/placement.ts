// Puts held tasks into runners, and moves them when a runner ends, is replaced, or goes silent.
import { Damaged, messageOf } from '../../base/errors.ts';
import type { Jobs } from '../../base/jobs.ts';
import type { Log } from '../../base/log.ts';
import type { Commit } from '../../checkpoint/records.ts';
import type { Disk } from '../../checkpoint/store/disk.ts';
import { scanLightly } from '../../checkpoint/store/read-state.ts';
import { snapshotOf } from '../../checkpoint/store/state-snapshot.ts';
import type { Store } from '../../checkpoint/store/store.ts';
import type { AwakeTime } from '../../heartbeat/awake-time.ts';
import type { Done, Job } from '../../runner/messages.ts';
import { isHeldBack } from '../../steps/plan/blocks.ts';
import type { Terms } from '../../steps/run/life.ts';
import type { Routing } from '../routing.ts';
import { feed } from '../runners/feed.ts';
import type { Pool } from '../runners/pool.ts';
import type { Ending, Runner } from '../runners/runner.ts';
import { blame } from './blame.ts';
import type { Holding, Place, Stay } from './holding.ts';
import type { Holdings } from './holdings.ts';

/** How many tasks of a dead runner resume at a time, each in a runner of its own. */
const ON_TRIAL_AT_ONCE = 4;

interface Parts {
  store: Store;
  disk: Disk;
  log: Log;
  jobs: Jobs;
  awake: AwakeTime;
  pool: Pool;
  holdings: Holdings;
  routing: Routing | undefined;
  /** A runner in this process that has no task types. */
  withoutCode(): Runner;
  stopping(): boolean;
}

/** `leftTo` is the daemon whose code fits the task. */
export type Opened = { stay: Stay; done: Promise<Done> } | { leftTo: string } | 'missing' | 'moved';

export class Placement {
  readonly #byTicket = new Map<number, Holding>();
  #tickets = 0;

  constructor(private readonly parts: Parts) {}

  ticket(): number {
    return ++this.#tickets;
  }

  holdingOf(ticket: number): Holding | undefined {
    return this.#byTicket.get(ticket);
  }

  /** For a task that is `waiting`. Unless it is placed or `moved`, it has been released. */
  async open(holding: Holding, job: Job | null): Promise<Opened> {
    const { log } = this.parts;
    let finish = (): void => {};
    const over = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const place: Place = { kind: 'opening', over };
    holding.place = place;
    try {
      const opened = await this.#open(holding, place, job);
      if (holding.place === place) this.release(holding, { avoid: opened !== 'missing' });
      return opened;
    } catch (error) {
      if (holding.place !== place) return 'moved';
      const { id, after } = holding;
      if (!(error instanceof Damaged))
        log.error({ task: id }, `${id} could not be read, and will be tried again: ${messageOf(error)}`);
      this.release(holding, { avoid: true, dropped: after !== undefined });
      throw error;
    } finally {
      finish();
    }
  }

  /** Places the task with nobody waiting for it. What goes wrong has been logged, and is tried again. */
  resume(holding: Holding, job: Job | null): void {
    if (holding.place.kind !== 'waiting') return;
    this.open(holding, job)
      .then((opened) => (typeof opened === 'object' && 'done' in opened ? opened.done : undefined))
      .catch(() => {});
  }

  /** The task has come to rest in its runner, or could not be stored. */
  rested(holding: Holding, error: { lost: boolean; message: string } | null): void {
    const { id, slot, head, stay } = holding;
    const { log, stopping } = this.parts;
    if (error?.lost) log.warn({ task: id }, `${id} is no longer this daemon's: ${error.message}`);
    else if (error)
      log.error({ task: id }, `${id} could not be stored, and will go on from its last commit: ${error.message}`);
    else if (slot && head.cue.runnable && stay?.runner.state === 'retired' && !stopping()) {
      holding.after = { why: 'its runner was replaced' };
      this.#putBack(holding);
      return;
    }
    this.release(holding, error && !error.lost ? { avoid: true, dropped: slot } : {});
  }

  release(holding: Holding, how?: Parameters<Holdings['release']>[1]): void {
    this.#leave(holding);
    this.parts.holdings.release(holding, how);
    this.parts.pool.tidy();
  }

  /** The runner can commit nothing more to it. */
  takeAway(holding: Holding, why: string): void {
    const { stay } = holding;
    this.release(holding);
    stay?.runner.withdraw(stay.ticket, why);
  }

  /** Another daemon has it now. */
  lost(holding: Holding, why: string): void {
    this.parts.log.warn({ task: holding.id }, `${holding.id} is no longer this daemon's: ${why}`);
    this.takeAway(holding, why);
  }

  finishedStep(holding: Holding): void {
    const { suspicion, stay } = holding;
    if (suspicion.level === 'none') return;
    holding.suspicion = {
      ...suspicion,
      level: suspicion.level === 'maybe' ? 'none' : 'likely',
      crashes: 0,
      onTrial: false,
    };
    if (suspicion.level === 'maybe' && stay?.runner.role === 'suspect') stay.runner.retire();
    this.resumeWaiting();
  }

  runnerEnded(runner: Runner, ending: Ending): void {
    const inIt = this.#tasksIn(runner);
    if (inIt.length > 0 || ending.died) {
      this.parts.log.warn(
        { runner: runner.pid, tasks: inIt.slice(0, 20).map(({ id }) => id) },
        `Runner ${runner.pid} has ended with ${inIt.length} task(s) in it: ${ending.why}`,
      );
    }
    for (const holding of inIt) {
      Object.assign(holding, blame(holding, ending, inIt.length === 1));
      this.#putBack(holding);
    }
  }

  /** Tasks that have started no step in a runner that has gone silent need not wait for it. */
  runnerBusy(runner: Runner): void {
    for (const holding of runner.role === 'shared' ? this.#tasksIn(runner) : []) {
      const { stay } = holding;
      if (!stay || stay.started || runner.inCallback === holding.id) continue;
      // Twice may be no coincidence: a very long journal keeps any runner busy for a while.
      if (holding.withdrawn) holding.suspicion = { ...holding.suspicion, level: 'likely' };
      holding.withdrawn = true;
      this.#putBack(holding);
      runner.withdraw(stay.ticket, 'It went to a runner that is not busy.');
    }
  }

  resumeWaiting(): void {
    const { jobs, holdings, stopping } = this.parts;
    // In a later turn, so that the request for which a runner was killed reaches its task before any step starts.
    jobs.run('Resuming tasks', async () => {
      const all = [...holdings.all.values()];
      let room =
        ON_TRIAL_AT_ONCE - all.filter(({ suspicion, place }) => suspicion.onTrial && place.kind !== 'waiting').length;
      for (const holding of all.filter(({ place }) => place.kind === 'waiting')) {
        const { onTrial, crashLoop } = holding.suspicion;
        if (stopping() && holding.running.size === 0) this.release(holding);
        else if (!onTrial || crashLoop || stopping() || room-- > 0) this.resume(holding, { kind: 'look' });
      }
    });
  }

  async #open(holding: Holding, place: Extract<Place, { kind: 'opening' }>, job: Job | null): Promise<Opened> {
    const { store, disk, routing, awake, stopping } = this.parts;
    const { id, head, suspicion } = holding;
    await holding.written();
    const leftTo = await routing?.leftTo(head);
    if (leftTo !== undefined) return { leftTo };
    if (holding.place !== place) return 'moved';
    const bare =
      suspicion.crashLoop !== undefined || isHeldBack(head.summary) || (stopping() && job?.kind !== 'request');
    const runner = bare ? this.parts.withoutCode() : this.#runnerFor(holding);
    const stay = { runner, ticket: this.ticket(), started: false };
    place.stay = stay;
    runner.give(id, bare ? undefined : this.parts.pool.pulseWithin);
    this.#byTicket.set(stay.ticket, holding);
    await runner.ask(runner.loaded, undefined, stay.ticket);
    const snapshot = bare ? undefined : snapshotOf(store, disk, head);
    const commits = await (bare ? this.#readLightly(id) : feed(store, id, runner, stay.ticket, undefined, snapshot));
    const withoutCode = bare && {
      ledger: (await store.snapshot(id))?.ledger,
      cue: head.cue,
      crashLoop: suspicion.crashLoop,
    };
    if (holding.place !== place) return 'moved';
    if (!commits) return 'missing';
    holding.place = { kind: 'placed', stay };
    holding.beats.moves = 0;
    const terms: Terms = {
      slot: holding.slot,
      folder: snapshot?.taskFolder,
      after: holding.after,
      awake: awake.now,
      withoutCode: withoutCode || undefined,
    };
    return { stay, done: runner.calls.open(stay.ticket, commits, terms, job) };
  }

  #runnerFor({ suspicion, head, slot }: Holding): Runner {
    const { pool } = this.parts;
    const { type } = head.summary;
    if (suspicion.level !== 'none') return pool.apart('suspect', type);
    return pool.code.types.get(type)?.isolate && (slot || head.cue.runnable) ? pool.apart('own', type) : pool.shared();
  }

  async #readLightly(id: string): Promise<Commit[] | undefined> {
    const commits: Commit[] = [];
    return (await scanLightly(this.parts.store, id, (commit) => commits.push(commit))) ? commits : undefined;
  }

  #tasksIn(runner: Runner): Holding[] {
    return [...runner.tasks].flatMap((id) => this.parts.holdings.all.get(id) ?? []);
  }

  #putBack(holding: Holding): void {
    this.#leave(holding);
    holding.place = { kind: 'waiting' };
    this.resumeWaiting();
  }

  #leave({ id, stay, suspicion }: Holding): void {
    if (suspicion.onTrial) this.resumeWaiting();
    if (!stay) return;
    stay.runner.tasks.delete(id);
    this.#byTicket.delete(stay.ticket);
  }
}
