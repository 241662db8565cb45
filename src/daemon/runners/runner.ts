// One runner, as the daemon watches it.

import { type Clock, iso } from '../../base/clock.ts';
import { formatDuration } from '../../base/duration.ts';
import { messageOf } from '../../base/errors.ts';
import { packageVersion } from '../../base/package.ts';
import { RunnerBeats } from '../../heartbeat/runner-beats.ts';
import type { DaemonCalls, Launcher, Link, Loaded, RunnerCalls, Settings } from '../../runner/messages.ts';
import type { Deadline } from '../../steps/calls/host.ts';

/** How long a runner has to acknowledge an abort before it is killed. */
export const GRACE = 3000;
/** How long one that was asked to end may take over it. */
const EXIT_GRACE = 1000;

/** The runner has ended, or the task was taken from it, before it answered. */
export class RunnerGone extends Error {}
/** The runner has said nothing for as long as the caller would wait. */
export class RunnerSilent extends Error {}

/** The calls that the daemon's other parts answer. */
export type Served = Omit<DaemonCalls, 'beat' | 'deadline' | 'outOfFiles'>;

/** How a runner ended. */
export interface Ending {
  /** Follows "because". */
  why: string;
  /** It died, as against being killed. */
  died: boolean;
  /** The limit that it was killed for passing. */
  passed?: Deadline;
  /** The task that it was killed for an action on. */
  aborted?: string;
  /** The task whose callback had the thread. */
  inCallback?: string;
}

interface Asking {
  ticket?: number;
  since: number;
  patience: number;
  reject(error: Error): void;
}

export class Runner {
  /** `retired`: it finishes its steps and takes no more. `ending`: it has been asked or made to exit. */
  state: 'starting' | 'ready' | 'retired' | 'ending' | 'ended' = 'starting';
  /** Since when it has not beaten, if that is too long. */
  busySince: string | undefined;
  readonly tasks = new Set<string>();
  readonly beats = new RunnerBeats();
  readonly calls: RunnerCalls;
  readonly loaded: Promise<Loaded>;
  readonly ended: Promise<Ending>;
  readonly #link: Link;
  readonly #asking = new Set<Asking>();
  readonly #deadlines = new Map<number, { deadline: Deadline; at: number }>();
  #isLoaded = false;
  #usedAt = 0;
  #ending: Ending | undefined;
  #pulseWithin: number | undefined;
  #endingAt = 0;

  constructor(
    /** `own` and `suspect` runners each have one task: because its type says so, or to see whether it is to blame. */
    readonly role: 'shared' | 'own' | 'suspect',
    launcher: Launcher,
    settings: Settings,
    served: (name: keyof Served) => unknown,
    private readonly clock: Clock,
    private readonly onEnd: (runner: Runner, ending: Ending) => void,
  ) {
    const own: Omit<DaemonCalls, keyof Served> = {
      beat: (load) => this.beats.beat(load),
      outOfFiles: () => launcher.inline || this.retire(),
      deadline: (key, deadline) => {
        if (!deadline) this.#deadlines.delete(key);
        else this.#deadlines.set(key, { deadline, at: this.#deadlines.get(key)?.at ?? this.beats.time + deadline.ms });
      },
    };
    const daemon = new Proxy(own as DaemonCalls, {
      get: (_own, name) => Reflect.get(own, name) ?? served(name as keyof Served),
    });
    this.#link = launcher.launch(daemon, () => this.beats.heard());
    this.calls = this.#link.calls;
    this.ended = this.#link.exited.then((how) => this.#exited(how));
    this.loaded = this.#load(settings);
    this.loaded.catch(() => {});
  }

  get pid(): number {
    return this.#link.pid;
  }

  get takesTasks(): boolean {
    return (this.state === 'starting' || this.state === 'ready') && this.busySince === undefined;
  }

  /** For how long it has had nothing to do. */
  get idleFor(): number | undefined {
    return this.tasks.size + this.#asking.size > 0 ? undefined : this.beats.time - this.#usedAt;
  }

  /** Its event loop, and not just its thread pool, is held up. */
  get frozen(): boolean {
    return this.busySince !== undefined && this.beats.time - this.beats.heardAt >= 1000;
  }

  /** The task whose callback has the thread, if one has. */
  get inCallback(): string | undefined {
    return [...this.#deadlines.values()].findLast(({ deadline }) => deadline.on === 'running')?.deadline.task;
  }

  /** Waits for a call's reply. Throws RunnerGone, or RunnerSilent after `patience` ms in which nothing was heard. */
  ask<T>(reply: Promise<T>, patience = Number.POSITIVE_INFINITY, ticket?: number): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const asking = { ticket, since: this.beats.time, patience, reject: (error: Error) => settle(reject, error) };
      const settle = <Value>(tell: (value: Value) => void, value: Value): void => {
        this.#asking.delete(asking);
        this.#usedAt = this.beats.time;
        tell(value);
      };
      this.#asking.add(asking);
      reply.then((value) => settle(resolve, value), asking.reject);
      if (this.state === 'ended') asking.reject(new RunnerGone(this.#ending?.why));
    });
  }

  /** From its first task on, it ends itself if the daemon is silent for `pulseWithin` ms. Until then it can do no harm. */
  give(id: string, pulseWithin: number | undefined): void {
    this.tasks.add(id);
    if (pulseWithin && !this.#pulseWithin) this.#link.pulse?.(pulseWithin);
    this.#pulseWithin = pulseWithin;
  }

  /** Takes a task back from it, whether or not it is listening. */
  withdraw(ticket: number, why: string): void {
    this.calls.drop(ticket, why);
    for (const asking of this.#asking) if (asking.ticket === ticket) asking.reject(new RunnerGone(why));
  }

  retire(): void {
    if (this.state !== 'starting' && this.state !== 'ready') return;
    this.state = 'retired';
    if (this.#isLoaded) this.calls.retire();
  }

  /** For one that has nothing in it. */
  end(): void {
    if (!this.#beginEnding({ why: 'its runner was stopped', died: false })) return;
    if (this.busySince === undefined && this.#isLoaded) this.calls.end();
    else this.#link.kill();
  }

  kill(ending: Omit<Ending, 'died' | 'inCallback'>, died = false): void {
    this.#beginEnding({ ...ending, died });
    this.#link.kill();
  }

  /** Lets `ms` of the daemon's time pass, and acts on what has then taken too long. */
  watch(ms: number, sinceLastPulse: number): void {
    const { beats } = this;
    beats.pass(ms);
    if (this.#pulseWithin && sinceLastPulse >= this.#pulseWithin) this.kill({ why: 'its daemon was frozen' });
    else if (this.#pulseWithin) this.#link.pulse?.(this.#pulseWithin);
    if (this.tasks.size > 0) this.#usedAt = beats.time;
    if (this.state === 'ending') {
      if (beats.time - this.#endingAt > EXIT_GRACE) this.#link.kill();
      return;
    }
    // Loading is held to the deadlines of its files instead.
    if (!this.#isLoaded) beats.beat(0);
    const { silence } = beats;
    this.busySince = silence === undefined ? undefined : (this.busySince ?? iso(this.clock.now() - silence));
    for (const asking of this.#isLoaded ? this.#asking : []) {
      if (beats.time - Math.max(asking.since, beats.heardAt) >= asking.patience) asking.reject(new RunnerSilent());
    }
    const passed = [...this.#deadlines.values()].find(({ at }) => beats.time >= at + GRACE)?.deadline;
    if (!passed) return;
    const what = `${passed.what} did not return within ${formatDuration(passed.ms)}`;
    this.kill({ why: `its runner was killed: ${passed.task ? `in task ${passed.task}, ` : ''}${what}`, passed });
  }

  async #load(settings: Settings): Promise<Loaded> {
    try {
      const loaded = await this.ask(this.calls.load(settings));
      if (loaded.version !== packageVersion()) {
        throw new Error(
          `stepledger ${loaded.version} has replaced ${packageVersion()} on the disk. Restart the daemon.`,
        );
      }
      this.#isLoaded = true;
      if (this.state === 'starting') this.state = 'ready';
      if (this.state === 'retired') this.calls.retire();
      return loaded;
    } catch (error) {
      this.kill({ why: `its runner could not load: ${messageOf(error)}` }, true);
      await this.ended;
      throw new RunnerGone(messageOf(error));
    }
  }

  #beginEnding(ending: Ending): boolean {
    if (this.state === 'ending' || this.state === 'ended') return false;
    this.state = 'ending';
    this.#ending = ending;
    this.#endingAt = this.beats.time;
    return true;
  }

  #exited(how: string): Ending {
    const within = [...this.#deadlines.values()].findLast(
      ({ deadline }) => !deadline.task || deadline.on === 'running',
    );
    const where = within ? ` in ${within.deadline.what}` : '';
    this.#ending ??= { why: `its runner ${how}${where}`, died: true };
    this.state = 'ended';
    this.busySince = undefined;
    const ending = { ...this.#ending, inCallback: this.inCallback };
    // Its tasks are moved first, so that a caller who tries again finds them so.
    this.onEnd(this, ending);
    for (const asking of this.#asking) asking.reject(new RunnerGone(ending.why));
    return ending;
  }
}
