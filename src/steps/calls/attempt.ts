// One run of a step's body, from its top until it returns, throws, parks or is aborted.

import { iso } from '../../base/clock.ts';
import { Fatal, messageOf } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import type { Evidence } from '../../checkpoint/records.ts';
import type { StepState } from '../../checkpoint/task-state.ts';
import { keyOf } from '../evidence/home-files.ts';
import type { Agenda } from '../plan/agenda.ts';
import type { Unit } from '../plan/nodes.ts';
import { AttemptLog } from './attempt-log.ts';
import type { Call, Scope, TaskInUse } from './host.ts';
import { AttemptReads } from './reads.ts';

export type Ending =
  { kind: 'done'; value: unknown } | { kind: 'failed'; error: unknown } | { kind: 'parked' } | { kind: 'aborted' };

/** A new one each time: a shared one would keep every parked step's closures alive. */
const never = (): Promise<never> => new Promise(() => {});

export class Attempt {
  readonly ended: Promise<Ending>;
  /** Real time, to compare with the times of files. */
  readonly beganAt: number;
  /** Every piece in the order it was recorded, so that a checkpoint can tell which are new. */
  readonly seen: Evidence[] = [];
  /** Those that came from the journal, with a call that was not run again. */
  readonly replayed = new Set<Evidence>();
  readonly reads: AttemptReads;
  /** The waits that it is parked on, by name, each with a test of whether it is still open. */
  readonly parkedOn = new Map<string, () => boolean>();
  /** Called however it ends. `signal` fires only if it is cut short. */
  readonly onEnd = new Set<() => void>();
  /** How much of `seen` is stored with checkpoints, and whether one of those has had to run again. */
  checkpointed = 0;
  diverged = false;
  ranProgram = false;
  #ending: Ending | undefined;
  /** How the body ended, while calls that it left behind are still landing. */
  #returned: Ending | undefined;
  #resolve!: (ending: Ending) => void;
  #controller: AbortController | undefined;
  #reason: unknown;
  #log: AttemptLog | undefined;
  readonly #number: number;
  readonly #names = new Set<string>();
  readonly #heard = new Set<string>();
  readonly #calls = new Set<Call>();
  #replays: { order: number; release: () => void }[] = [];

  constructor(
    readonly task: TaskInUse,
    readonly agenda: Agenda,
    readonly unit: Unit,
    readonly step: StepState,
  ) {
    this.#number = step.attempts;
    this.reads = new AttemptReads(task.state, step.id);
    this.beganAt = step.crashes > 0 && step.startedAt ? Date.parse(step.startedAt) : Date.now();
    this.ended = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  get over(): boolean {
    return this.#ending !== undefined;
  }

  get isBody(): boolean {
    return !this.over;
  }

  get #cutShort(): boolean {
    return this.#ending?.kind === 'aborted' || this.#ending?.kind === 'failed';
  }

  /** Made on first use, since most steps never look at it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#cutShort) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** Made on first use, so that a step which logs nothing pays nothing. */
  get log(): AttemptLog {
    this.#log ??= new AttemptLog(this.task.host, this.task.id, { step: this.step.id, attempt: this.#number });
    return this.#log;
  }

  get printer(): Scope['owner']['printer'] {
    return { id: this.task.id, print: (stream, text) => this.log.print(stream, text) };
  }

  /** A heartbeat is not worth a sync: it moves the ledger, and a crash forgets it. */
  progress(note?: string): void {
    const { task, step } = this;
    if (this.over) return;
    task.state.updatedAt = iso(task.now());
    if (note !== undefined)
      task.state.progress = { step: step.id, note: clip(task.host.secrets.mask(String(note)), 300) };
    task.progressed();
  }

  /** One piece for each file, folder or fact: the last. */
  get evidence(): Evidence[] {
    return this.seen.length === 0 ? [] : [...new Map(this.seen.map((piece) => [keyOf(piece), piece])).values()];
  }

  run(body: () => unknown): Promise<Ending> {
    const returned = (ending: Ending): void => {
      this.#returned = ending;
      this.#landed();
    };
    if (!this.over) {
      this.task.host.scopes
        .run({ owner: this }, async () => body())
        .then(
          (value) => returned({ kind: 'done', value }),
          (error) => returned({ kind: 'failed', error }),
        );
    }
    return this.ended;
  }

  end(ending: Ending, reason?: unknown): void {
    if (this.#ending) return;
    this.#ending = ending;
    this.#reason = reason;
    this.#resolve(ending);
    for (const stop of this.onEnd) stop();
    this.#log?.flush();
    // The signal's listeners are the step's code: what they throw must be blamed on it, not on the runner.
    const controller = this.#controller;
    if (controller && this.#cutShort) this.task.host.scopes.run({ owner: this }, () => controller.abort(reason));
  }

  /** A rejection or exception that the step's code left unhandled. */
  stray(error: unknown): void {
    const fields = { task: this.task.id, step: this.step.id };
    if (this.over) {
      const level = this.#cutShort ? 'debug' : 'warn';
      this.task.host.log[level](fields, `${fields.task}: ${fields.step} left an error behind: ${messageOf(error)}`);
    }
    if (this.#returned?.kind !== 'failed') this.#returned = { kind: 'failed', error };
    this.#landed();
  }

  claimName(name: string): void {
    if (typeof name !== 'string' || !name)
      throw new Fatal('A checkpoint, effect or wait needs a name, as its first argument');
    if (this.#names.has(name)) {
      throw new Fatal(`The name "${name}" is used twice in one attempt of "${this.step.id}". Give each call its own.`);
    }
    this.#names.add(name);
  }

  /** Throws if the attempt has ended, so that it starts nothing more. */
  mustBeAlive(): void {
    if (this.#ending)
      throw this.#reason ?? new DOMException(`The attempt of "${this.step.id}" has ended`, 'AbortError');
  }

  /** Runs one of the context's calls. */
  async call<T>(binds: boolean, run: () => Promise<T>): Promise<T> {
    if (this.#ending?.kind === 'parked') return never();
    this.mustBeAlive();
    const { scopes } = this.task.host;
    const call: Call = { binds, within: scopes.getStore()?.call };
    if (this.#returned && !call.within)
      throw new Fatal(`"${this.step.id}" has already ended, and can start nothing more`);
    this.#calls.add(call);
    try {
      return await scopes.run({ owner: this, call }, run);
    } finally {
      this.#calls.delete(call);
      this.#landed();
    }
  }

  /** From inside `call`. The promise never settles, so nothing in the step can swallow the wait. */
  park(name: string, isOpen: () => boolean): Promise<never> {
    this.parkedOn.set(name, isOpen);
    // The calls around this one will never land either.
    for (let call = this.task.host.scopes.getStore()?.call; call; call = call.within) this.#calls.delete(call);
    this.#landed();
    return never();
  }

  /** Waits that have ended return in the order they ended, so that a race has the same winner every time. */
  inOrder(name: string, order: number): Promise<void> {
    return new Promise((resolve) => {
      const release = (): void => {
        if (!this.#returned) this.#heard.add(name);
        resolve();
      };
      if (this.#replays.push({ order, release }) === 1) setImmediate(() => this.#replay());
    });
  }

  /** Whether the step called this wait, and returned without its outcome. */
  missed(name: string): boolean {
    return this.#names.has(name) && !this.#heard.has(name);
  }

  #replay(): void {
    const [first, ...rest] = this.#replays.sort((a, b) => a.order - b.order);
    this.#replays = rest;
    if (rest.length > 0) setImmediate(() => this.#replay());
    first?.release();
  }

  #landed(): void {
    if (this.#ending) return;
    const returned = this.#returned;
    if (!returned) {
      // A turn of the event loop lets the step make its next call, if what just landed leads to one.
      if (this.parkedOn.size > 0 && this.#calls.size === 0) setImmediate(() => this.#parkIfStill());
      return;
    }
    for (const call of this.#calls) if (call.binds) return;
    // A rejection that the step left unhandled is reported only after this turn of the event loop.
    setImmediate(() => this.end(this.#returned ?? returned));
  }

  #parkIfStill(): void {
    if (!this.#returned && this.#calls.size === 0) this.end({ kind: 'parked' });
  }
}
