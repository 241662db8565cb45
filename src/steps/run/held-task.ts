// A task while this daemon holds it. It stays in memory only for as long as something is happening to it.

import { messageOf } from '../../base/errors.ts';
import type { JournalRecord } from '../../checkpoint/records.ts';
import type { Hold } from '../../checkpoint/store/store.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import type { Host } from '../calls/host.ts';
import { HomeFiles } from '../evidence/home-files.ts';
import { revalidate } from '../evidence/revalidate.ts';
import { Agenda } from '../plan/agenda.ts';
import { blockPoison, blockUnfinishedEffects } from '../plan/blocks.ts';
import type { Node } from '../plan/nodes.ts';
import { pendingOf } from '../plan/pending.ts';
import type { Activity } from '../plan/phase.ts';
import { JournalWriter } from './journal-writer.ts';
import { Publisher } from './publisher.ts';
import { StepRun } from './step-run.ts';

export interface Keeper {
  /** Gives the task a slot, if one is free for it. */
  admit(task: HeldTask): boolean;
  /** The task wants nothing more of this daemon; with an error, because it could not commit. */
  rest(task: HeldTask, error?: unknown): void;
}

const PROGRESS: ReadonlySet<JournalRecord['t']> = new Set(['started', 'done', 'checkpoint', 'effect', 'progress']);

export class HeldTask {
  readonly id: string;
  readonly agenda: Agenda | undefined;
  readonly files: HomeFiles;
  readonly journal: JournalWriter;
  readonly publisher: Publisher;
  readonly running = new Map<string, StepRun>();
  hasSlot = false;
  /** A step's body has run, so memory may know something that the journal does not. */
  hasWorked = false;
  /** It has been given back, and must not be used. */
  closed = false;
  /** A done task is left exactly as it is, whatever the code has become, until a person reopens it. */
  dormant: boolean;
  /** It was last run before this daemon started, or by one that went away mid-task. */
  restarted = false;
  resultMayDiffer = false;
  #trusted = false;
  #checks: Promise<void> = Promise.resolve();
  #checking = 0;
  #users = 0;
  #onErrands = false;
  #cancelPace: (() => void) | undefined;
  #revision: number;
  readonly #busy = new Map<Node, number>();

  constructor(
    readonly state: TaskState,
    readonly hold: Hold,
    readonly host: Host,
    /** The hash of the type's code, or empty. */
    readonly code: string,
    private readonly keeper: Keeper,
  ) {
    this.id = state.created.id;
    this.dormant = state.phase === 'done' || state.phase === 'cancelled';
    this.#revision = state.revision;
    this.files = new HomeFiles(host.surroundings.home, host.disk);
    const definition = host.definitionOf(state.created.type);
    this.agenda = definition && new Agenda(definition, this);
    this.publisher = new Publisher(this);
    this.journal = new JournalWriter(state, hold, host, {
      seal: (records) => this.publisher.seal(records),
      patient: () => this.hasWorked,
      drained: () => this.#rest(),
      broke: (error) => this.#close(error),
    });
  }

  now = (): number => this.host.clock.now();

  record = (record: JournalRecord): void => {
    if (record.t === 'reopened' || record.t === 'dropped') this.abort(record.step, record.why);
    else if (PROGRESS.has(record.t)) this.publisher.moved();
    // Whatever ends a wait picks the task up again, and its evidence may have aged meanwhile.
    const woken = record.t === 'woke' || record.t === 'ended';
    if (woken && !this.running.has(record.step)) this.#trusted = false;
    this.journal.record(record);
    if (record.t === 'dropped' && this.state.phase === 'done') this.resultMayDiffer = true;
    if (record.t === 'reopened') {
      const step = this.state.steps.get(record.step);
      if (step) blockUnfinishedEffects(this, step, 'its step was reopened');
    }
  };

  /** Keeps the task in memory while `run` uses it, and then lets it go on. */
  async use<T>(run: () => Promise<T> | T): Promise<T> {
    this.#users++;
    try {
      return await run();
    } finally {
      this.#users--;
      this.moveOn();
    }
  }

  /** Settles what is finished, starts what can start, and commits. Call it after recording anything. */
  moveOn(): void {
    if (this.closed) return;
    this.advance();
    const endsUnchecked = this.agenda?.complete && !this.#trusted && this.state.phase !== 'done';
    if (endsUnchecked && this.#moving() && !this.checking) this.#checkFirst();
    else if (this.mayStart() && this.#startable()) {
      this.hasSlot ||= this.keeper.admit(this);
      if (this.hasSlot && this.#checking === 0 && !this.#cancelPace) this.#start();
    }
    this.journal.commit().catch(() => {});
  }

  advance(): void {
    const { agenda, state } = this;
    if (!agenda || this.dormant || state.halt || state.control === 'cancelled') return;
    agenda.advance();
    if (this.#revision === state.revision) return;
    this.#revision = state.revision;
    for (const { unit } of [...this.running.values()]) {
      if (!agenda.supports(unit)) this.abort(unit.id, 'a step that it needs is being redone');
    }
  }

  mayStart(): boolean {
    return this.#moving() && !this.host.stopping.aborted;
  }

  activity(): Activity {
    let running = false;
    for (const runner of this.running.values()) running ||= !runner.backingOff;
    return { running, startable: !running && this.#moving() && this.#startable(), hasSlot: this.hasSlot };
  }

  /** Whether it is doing anything but waiting on the clock. */
  get busy(): boolean {
    return this.#users > 0 || this.#checking > 0 || this.#onErrands || !this.journal.idle || this.activity().running;
  }

  get checking(): boolean {
    return this.#checking > 0;
  }

  /** Revalidates. No step starts meanwhile. */
  check(): Promise<void> {
    this.#checking++;
    const check = this.#checks.then(() => this.#revalidate()).finally(() => this.#checking--);
    this.#checks = check.catch(() => {});
    return check;
  }

  /** Ends the step's attempt, if one is running. With `effects`, those that it leaves under way block. */
  abort(id: string, why: string, effects = true): void {
    this.running.get(id)?.abort(why);
    const step = this.state.steps.get(id);
    if (step?.status !== 'running') return;
    this.journal.record({ t: 'interrupted', step: id, why });
    if (effects) blockUnfinishedEffects(this, step, `its step was stopped (${why})`);
  }

  /** Deletes the task from the store. */
  async remove(): Promise<void> {
    this.closed = true;
    this.publisher.stop();
    try {
      await this.hold.remove();
    } finally {
      this.keeper.rest(this);
    }
  }

  left({ unit }: StepRun): void {
    this.running.delete(unit.id);
    this.#busy.set(unit.node, (this.#busy.get(unit.node) ?? 1) - 1);
  }

  pace(): void {
    if (this.host.pace <= 0 || this.#cancelPace) return;
    this.#cancelPace = this.host.clock.after(this.host.pace, () => {
      this.#cancelPace = undefined;
      this.moveOn();
    });
  }

  #moving(): boolean {
    return !this.closed && !this.dormant && this.state.control === 'running' && !this.state.halt;
  }

  #units() {
    return this.agenda?.startable((node) => this.#busy.get(node) ?? 0) ?? [];
  }

  #startable(): boolean {
    for (const unit of this.#units()) if (!this.running.has(unit.id)) return true;
    return false;
  }

  #checkFirst(): void {
    this.use(() => this.check()).catch((error) => this.journal.abandon(error));
  }

  #start(): void {
    const { agenda, state } = this;
    if (!this.#trusted && (state.doneCount > 0 || this.restarted)) {
      this.#checkFirst();
      return;
    }
    this.#trusted = true;
    for (const unit of this.#units()) {
      const step = state.steps.get(unit.id);
      if (!agenda || this.running.has(unit.id) || (step && blockPoison(this, step))) continue;
      const runner = new StepRun(this, agenda, unit);
      this.running.set(unit.id, runner);
      this.#busy.set(unit.node, (this.#busy.get(unit.node) ?? 0) + 1);
      void runner.run();
    }
  }

  async #revalidate(): Promise<void> {
    const { agenda, state, restarted } = this;
    if (!agenda || state.halt || this.closed) return;
    const { line, redone } = await revalidate(this, agenda, this.files, restarted);
    this.#trusted = true;
    this.restarted = false;
    this.advance();
    const [next] = pendingOf({ ...state, phase: 'working' }, agenda, 1).first;
    const message = `Resuming ${this.id}: ${line}; ${next === undefined ? 'nothing is left to do' : `going on at ${next}`}`;
    this.host.log[restarted || redone > 0 ? 'info' : 'debug']({ task: this.id }, message);
  }

  /** Called when all that was recorded is durable. */
  #rest(): void {
    if (this.closed || !this.journal.idle) return;
    if (this.publisher.errands.length > 0 && !this.#onErrands) void this.#runErrands();
    if (this.#users > 0 || this.#checking > 0 || this.#onErrands || this.running.size > 0) return;
    if (this.hasSlot && this.mayStart() && this.#startable()) return;
    if (!this.publisher.behind && !this.journal.dirty) {
      this.#close();
      return;
    }
    this.publisher.wanted = true;
    this.journal.commit().catch(() => {});
  }

  async #runErrands(): Promise<void> {
    const { errands } = this.publisher;
    this.#onErrands = true;
    let failed = false;
    for (const { key, run } of errands) {
      try {
        await run();
        if (!this.closed) this.record({ t: 'told', key });
      } catch (error) {
        failed = true;
        this.host.log.warn({ task: this.id }, `${this.id}: ${key} will be tried again: ${messageOf(error)}`);
      }
    }
    // Snapshots taken meanwhile list these same errands. What is still owed comes back with the next one.
    this.publisher.errands = [];
    this.#onErrands = false;
    if (!failed || this.journal.dirty) this.publisher.wanted = true;
    if (this.publisher.wanted) this.moveOn();
    else this.#rest();
  }

  #close(error?: unknown): void {
    if (this.closed) return;
    this.closed = true;
    for (const runner of [...this.running.values()]) runner.abort(messageOf(error));
    this.#cancelPace?.();
    this.publisher.stop();
    this.keeper.rest(this, error);
  }
}
