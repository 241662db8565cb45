// One run of the engine, from its start to a crash. A crash inside the test's own process cannot stop code, so it cuts
// the engine off instead: the store and the disk refuse it from then on, and its timers never fire.
import type { Clock } from '../base/clock.ts';
import { HoldLost } from '../base/errors.ts';
import type { Commit } from '../checkpoint/records.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import { openFileStore } from '../checkpoint/store/file/store.ts';
import type { Hold, Store } from '../checkpoint/store/store.ts';
import type { Engine } from '../daemon/engine-api.ts';
import { type InlineOptions, openInlineEngine } from './inline-engine.ts';

/** A write that a promise rests on: a task's commit, or an entry such as a `once` record. */
export type Write = { task: string; commit: Commit } | { entry: string };

export interface LifeOptions extends Omit<InlineOptions, 'store'> {
  /** Called before each write and once it is stored. It may end the life. */
  onWrite(write: Write, moment: 'before' | 'after'): void;
}

/** Calls that change nothing a test can see, and that code which is unwinding still makes. */
const HARMLESS: ReadonlySet<string> = new Set(['close', 'sync', 'syncFolder']);

/** Effect keys and children's ids derive from the seed. Made from the id, they are the same in every run. */
const withFixedSeed = (commit: Commit): Commit => ({
  ...commit,
  records: commit.records.map((record) => (record.t === 'created' ? { ...record, seed: `test ${record.id}` } : record)),
});

export class Life {
  /** Resolves at the crash. */
  readonly ended: Promise<void>;
  dead = false;
  #announceEnd: () => void = () => {};
  #store: Store | undefined;
  #engine: Engine | undefined;

  constructor(private readonly options: LifeOptions) {
    this.ended = new Promise((resolve) => {
      this.#announceEnd = resolve;
    });
  }

  async start(): Promise<Engine> {
    const { onWrite: _onWrite, ...options } = this.options;
    const clock = this.#clock();
    const store = await this.#answer(() => openFileStore({ ...options, clock, daemonId: 'test' }));
    this.#store = store;
    const engine = await openInlineEngine({ ...options, clock, disk: this.#disk(), store: this.#guard(store) });
    this.#engine = engine;
    if (this.dead) void engine.stop(0).catch(() => {});
    await this.#answer(() => engine.start());
    return engine;
  }

  crash(): void {
    if (this.dead) return;
    this.dead = true;
    this.#announceEnd();
    // This fires the steps' signals and ends their child processes. What it would record goes nowhere.
    queueMicrotask(() => void this.#engine?.stop(0).catch(() => {}));
  }

  /** After a crash: lets writes that had begun end, and closes the files. */
  async clearUp(): Promise<void> {
    await this.#store?.close();
  }

  /** The engine takes this error as final, so it lets go of everything and leaves no timer behind. */
  #mustLive(): void {
    if (this.dead) throw new HoldLost('The daemon has crashed');
  }

  async #answer<T>(ask: () => Promise<T>): Promise<T> {
    this.#mustLive();
    const asked = ask();
    await Promise.race([asked, this.ended]).finally(() => this.#mustLive());
    return asked;
  }

  async #write<T>(write: Write | undefined, run: () => Promise<T>): Promise<T> {
    if (write && !this.dead) this.options.onWrite(write, 'before');
    const value = await this.#answer(run);
    if (write) this.options.onWrite(write, 'after');
    this.#mustLive();
    return value;
  }

  #clock(): Clock {
    const { clock } = this.options;
    return {
      now: () => clock.now(),
      elapsed: () => clock.elapsed(),
      after: (ms, run) => clock.after(ms, () => this.dead || run()),
    };
  }

  #disk(): Disk {
    const { disk } = this.options;
    const guarded = Object.entries(disk).map(([name, call]) => [
      name,
      (...args: unknown[]) => {
        if (!HARMLESS.has(name)) this.#mustLive();
        return call(...args);
      },
    ]);
    return Object.fromEntries(guarded);
  }

  #guard(store: Store): Store {
    const { entries } = store;
    const guardHold = (hold: Hold): Hold => ({
      id: hold.id,
      save: (commit, snapshot) => this.#write(commit && { task: hold.id, commit }, () => hold.save(commit, snapshot)),
      remove: () => this.#answer(() => hold.remove()),
      release: async () => (this.dead ? undefined : hold.release()),
    });
    return {
      ...store,
      create: (commit, snapshot, later) =>
        this.#write({ task: snapshot.ledger.id, commit }, () => store.create(withFixedSeed(commit), snapshot, later)),
      read: (id) => this.#answer(() => store.read(id)),
      scan: (id, take, from) => this.#answer(() => store.scan(id, take, from)),
      snapshot: (id) => this.#answer(() => store.snapshot(id)),
      list: (query) => this.#answer(() => store.list(query)),
      due: (want) => this.#answer(() => store.due(want)),
      claim: async (want) => (await this.#answer(() => store.claim(want))).map(guardHold),
      hold: async (id) => {
        const hold = await this.#answer(() => store.hold(id));
        return typeof hold === 'string' ? hold : guardHold(hold);
      },
      entries: {
        ...entries,
        get: (space, key) => this.#answer(() => entries.get(space, key)),
        put: (space, key, value, expected) =>
          this.#write({ entry: `${space} ${key}` }, () => entries.put(space, key, value, expected)),
      },
    };
  }
}
