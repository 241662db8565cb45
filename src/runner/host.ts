// What a runner gives the tasks in it.

import { AsyncLocalStorage } from 'node:async_hooks';
import type { Clock } from '../base/clock.ts';
import type { Log } from '../base/log.ts';
import { Secrets } from '../base/secrets.ts';
import { LedgerRate } from '../checkpoint/ledger/rate.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import { judge } from '../heartbeat/health.ts';
import type { OtherTasks, Scope } from '../steps/calls/host.ts';
import type { Observer } from '../steps/calls/observer.ts';
import type { Surroundings } from '../steps/define/context.ts';
import type { RunHost } from '../steps/run/life.ts';
import { maskedLog } from './log.ts';
import type { DaemonCalls, Settings } from './messages.ts';
import { traceObserver } from './traces.ts';

/** A string holds 512 MiB, and a PostgreSQL statement's JSON half of that. */
const LONGEST_RESULT = { folder: 480 * 2 ** 20, postgres: 200 * 2 ** 20 };

export interface Machine {
  clock: Clock;
  disk: Disk;
  log: Log;
}

/** Tells whose code is running. One runner in a process has its own, so that several daemons can share the process. */
export class Scopes {
  readonly #storage = new AsyncLocalStorage<Scope | undefined>();
  #ended = false;

  run<T>(scope: Scope | undefined, run: () => T): T {
    return this.#ended ? run() : this.#storage.run(scope, run);
  }

  getStore(): Scope | undefined {
    return this.#storage.getStore();
  }

  /** Gives an error that nothing caught to the task's code that caused it. False if none did. */
  blame(error: unknown): boolean {
    const owner = this.getStore()?.owner;
    owner?.stray(error);
    return owner !== undefined;
  }

  /** Node visits every storage that is still enabled for each promise that the process makes. */
  end(): void {
    this.#ended = true;
    this.#storage.disable();
  }
}

/** Lets one caller in at a time, in order. */
function turns(): () => Promise<() => void> {
  let last: Promise<void> = Promise.resolve();
  return () =>
    new Promise((enter) => {
      last = last.then(() => new Promise((leave) => enter(leave)));
    });
}

const attemptCounter = (daemon: DaemonCalls): Observer => ({
  async attempt({ type }, run) {
    const began = performance.now();
    const ending = await run();
    daemon.attempted(type, ending.kind, (performance.now() - began) / 1000);
    return ending;
  },
});

export function createHost(
  daemon: DaemonCalls,
  scopes: Scopes,
  machine: Machine,
  surroundings: Surroundings,
  { pace, startedAt, notifies, shared, followed, tokens = [], ...settings }: Settings,
): RunHost & { retired: boolean } {
  let deadlines = 0;
  const secrets = new Secrets(settings.secrets);
  // What a step's call sets going in the daemon is not the step's.
  const others = new Proxy({} as OtherTasks, {
    get:
      (_target, name: keyof OtherTasks) =>
      (...args: unknown[]) =>
        scopes.run(undefined, () => Reflect.apply(daemon[name], daemon, args)),
  });
  return {
    ...machine,
    ...{ surroundings, others, scopes, pace, startedAt, notifies, judge, secrets, tokens, followed },
    log: maskedLog(machine.log, secrets, (write) => scopes.run(undefined, write)),
    output: (id, entry) => scopes.run(undefined, () => daemon.output(id, entry)),
    longestResult: LONGEST_RESULT[shared ? 'postgres' : 'folder'],
    observers: [attemptCounter(daemon), traceObserver()],
    effectsUnderWay: new Map(),
    ledgerRate: new LedgerRate(),
    eventBase: { url: 'https://stepledger.invalid', salt: '', ...settings.eventBase },
    retired: false,
    takeTurn: turns(),
    outOfFiles: () => daemon.outOfFiles(),
    deadline(deadline) {
      const key = ++deadlines;
      daemon.deadline(key, deadline);
      return {
        letGo: () => daemon.deadline(key, { ...deadline, on: 'waiting' }),
        clear: () => daemon.deadline(key, null),
      };
    },
  };
}
