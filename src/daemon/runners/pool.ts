// The daemon's runners: which there are, on which code, and when one starts or stops.

import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Clock } from '../../base/clock.ts';
import { StoreUnavailable } from '../../base/errors.ts';
import type { Launcher, Settings, TypeInfo } from '../../runner/messages.ts';
import { type Ending, Runner, RunnerGone, RunnerSilent, type Served } from './runner.ts';

const TICK = 100;
/** A longer gap between ticks is the daemon's own absence, and is not held against a runner. */
const LONGEST_TICK = 250;
const IDLE = 60_000;
/** How long a call that any runner could answer waits for one that has gone quiet. */
const IMPATIENT = 1500;
/** How many of a type's calls are repeated at a time, each alone in a runner. */
const ALONE_AT_ONCE = 4;

/** The task files as they were at one load, and the config that went with them. */
export interface Code {
  types: ReadonlyMap<string, TypeInfo>;
  /** Each type's `cue.code`. */
  hashes: Record<string, string>;
  settings: Settings;
}

export interface PoolListener {
  served: Partial<Served>;
  ended(runner: Runner, ending: Ending): void;
  /** A runner has become busy, or free again. */
  changed(runner: Runner): void;
}

export class Pool {
  readonly runners = new Map<Runner, Code | undefined>();
  /** The most shared runners that take tasks. Busy ones don't count, or a step that spins would stop all work. */
  #limit = 1;
  listener: PoolListener | undefined;
  /** The files that the latest load has read, whether or not it succeeded. */
  files: string[] = [];
  /** By type: the calls that a shared runner failed at, and the runners that earlier ones have left. */
  readonly #repeats = new Map<string, { inTurn: LimitFunction; left: Runner[] }>();
  #code: Code | undefined;
  #timer: NodeJS.Timeout | undefined;
  #tickedAt = 0;
  #state: 'open' | 'draining' | 'closed' = 'open';

  constructor(
    readonly launcher: Launcher,
    private readonly clock: Clock,
    /** A runner may log while it loads, before there is a listener. */
    private readonly log: Served['log'],
    /** With a lease: how long the daemon may be frozen before its runners must be gone. */
    readonly pulseWithin?: number,
  ) {}

  get code(): Code {
    if (!this.#code) throw new Error('No code has been adopted');
    return this.#code;
  }

  /** Has a new runner read the task files. Nothing runs on the result until it is adopted. */
  async load(settings: Settings): Promise<Code> {
    const runner = this.#start('shared', undefined, settings);
    const {
      types,
      pin,
      warnings = [],
    } = await runner.loaded.catch((error) => {
      throw new Error(error.message.replace(/^its runner/, 'The task files do not load: their runner'));
    });
    for (const warning of warnings) this.log('warn', {}, warning);
    const hashes = Object.fromEntries(types.map(({ view, code }) => [view.name, code]));
    const code = {
      types: new Map(types.map((type) => [type.view.name, type])),
      hashes,
      settings: { ...settings, pin },
    };
    if (this.runners.has(runner)) this.runners.set(runner, code);
    return code;
  }

  adopt(code: Code, limit = Math.min(4, availableParallelism())): void {
    this.#limit = limit;
    this.#code = code;
    this.retireOthers();
  }

  /** Retires every runner that is not on the adopted code. */
  retireOthers(): void {
    for (const [runner, code] of this.runners) if (code !== this.#code) runner.retire();
    this.tidy();
  }

  /** The first that is not under load, so that the others fall idle when there is little to do. */
  shared(code = this.code): Runner {
    const open = [...this.runners].flatMap(([runner, its]) =>
      its === code && runner.role === 'shared' && (runner.takesTasks || this.#drains(runner)) ? runner : [],
    );
    const ready = open.filter(({ state }) => state !== 'starting');
    const cool = ready.find(({ beats, tasks }) => !beats.hot || tasks.size === 0);
    if (cool) return cool;
    const more = open.length === ready.length && open.length < this.#limit ? this.#start('shared', code) : undefined;
    return ready.sort((a, b) => a.tasks.size - b.tasks.size)[0] ?? open[0] ?? (more as Runner);
  }

  /** A new runner for one task. A suspect's loads no other task file, since the fault may be in one of those. */
  apart(role: 'own' | 'suspect', type: string, code = this.code): Runner {
    if (this.launcher.inline) return this.shared(code);
    const { settings } = code;
    const file = code.types.get(type)?.file;
    const pin = settings.pin && role === 'suspect' ? { ...settings.pin, entries: file ? [file] : [] } : settings.pin;
    return this.#start(role, code, { ...settings, pin });
  }

  /** For work that changes nothing. If the shared runner fails at it, it is repeated alone. Throws RunnerGone. */
  async ask<T>(type: string, work: (runner: Runner, patience?: number) => Promise<T>, code = this.code): Promise<T> {
    const on = async (runner: Runner, patience?: number): Promise<T> => {
      await runner.ask(runner.loaded);
      return work(runner, patience);
    };
    return on(this.shared(code), IMPATIENT).catch((error) => {
      if (!(error instanceof RunnerGone || error instanceof RunnerSilent)) throw error;
      return this.#alone(type, code, on);
    });
  }

  /** Ends the runners that have nothing more to do. */
  tidy(): void {
    for (const runner of this.runners.keys()) {
      const { idleFor } = runner;
      if (idleFor === undefined || this.#drains(runner)) continue;
      if (runner.role !== 'shared' || !runner.takesTasks || idleFor >= IDLE) runner.end();
    }
  }

  /** From now on no step starts. Requests are still served. */
  drain(): void {
    this.#state = 'draining';
    for (const runner of this.runners.keys()) runner.retire();
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    for (const runner of this.runners.keys()) runner.end();
    await Promise.all([...this.runners.keys()].map(({ ended }) => ended));
  }

  /** A runner passes from call to call, or a burst of requests that met a spinning step would start one each. */
  #alone<T>(type: string, code: Code, work: (runner: Runner) => Promise<T>): Promise<T> {
    const repeats = this.#repeats.get(type) ?? { inTurn: pLimit(ALONE_AT_ONCE), left: [] };
    this.#repeats.set(type, repeats);
    return repeats.inTurn(() => {
      const last = repeats.left.pop();
      const runner = last?.takesTasks && this.runners.get(last) === code ? last : this.apart('suspect', type, code);
      return work(runner).finally(() => repeats.left.push(runner));
    });
  }

  #drains(runner: Runner): boolean {
    return this.#state === 'draining' && runner.state === 'retired' && runner.busySince === undefined;
  }

  #start(role: Runner['role'], code: Code | undefined, settings = code?.settings as Settings): Runner {
    if (this.#state === 'closed')
      throw new StoreUnavailable('The daemon has stopped. Start it again, and repeat the request.');
    const pinned = (paths: string[]): void => {
      this.files = paths;
    };
    const own: Partial<Served> = { log: this.log, pinned };
    const served = (name: keyof Served): unknown => own[name] ?? this.listener?.served[name];
    const runner = new Runner(role, this.launcher, settings, served, this.clock, (ended, ending) => {
      this.runners.delete(ended);
      this.listener?.ended(ended, ending);
    });
    this.runners.set(runner, code);
    if (this.#state === 'draining') runner.retire();
    if (!this.launcher.inline && !this.#timer) {
      this.#tickedAt = performance.now();
      this.#timer = setInterval(() => this.#tick(), TICK);
    }
    return runner;
  }

  #tick(): void {
    const gap = performance.now() - this.#tickedAt;
    this.#tickedAt += gap;
    for (const runner of this.runners.keys()) {
      const { busySince } = runner;
      runner.watch(Math.min(gap, LONGEST_TICK), gap);
      if (runner.busySince === busySince) continue;
      this.listener?.changed(runner);
      if (runner.busySince && runner.role === 'shared' && this.#state === 'open') this.shared();
    }
    this.tidy();
    if (this.runners.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
