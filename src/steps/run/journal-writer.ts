// Gathers a task's records into commits, one in flight at a time.
import pRetry from 'p-retry';
import { iso } from '../../base/clock.ts';
import { StoreUnavailable } from '../../base/errors.ts';
import { apply } from '../../checkpoint/fold/fold.ts';
import { type Commit, FORMAT, type JournalRecord } from '../../checkpoint/records.ts';
import type { Snapshot } from '../../checkpoint/store/store.ts';
import type { TaskState } from '../../checkpoint/task-state.ts';
import type { Host } from '../calls/host.ts';

export interface JournalOwner {
  /** Called just before a commit is closed. It may add records, and returns the snapshot to publish with it, if any. */
  seal(records: readonly JournalRecord[]): Snapshot | undefined;
  save(commit: Commit | undefined, snapshot: Snapshot | undefined): Promise<void>;
  /** Whether there is work in memory that is worth keeping until the store is back. */
  patient(): boolean;
  /** Nothing is left to commit. */
  drained(): void;
  /** Nothing more can be committed, and the state in memory is ahead of the journal. */
  broke(error: unknown): void;
}

class Batch {
  readonly durable: Promise<void>;
  resolve!: () => void;
  reject!: (error: unknown) => void;

  constructor() {
    this.durable = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    this.durable.catch(() => {});
  }
}

/**
 * A record changes the state at once and the journal a moment later, so nothing outside the process may act on a
 * record until `commit()` resolves. Records made in one synchronous stretch always land in the same commit.
 */
export class JournalWriter {
  #records: JournalRecord[] = [];
  #at = '';
  #atMs = Number.NaN;
  #next: Batch | undefined;
  #current: Batch | undefined;
  #broken: { error: unknown } | undefined;
  readonly #impatient = new Set<(error: unknown) => void>();
  /** Why the commit in flight keeps failing. */
  fault: StoreUnavailable | undefined;

  constructor(
    private readonly state: TaskState,
    private readonly host: Pick<Host, 'clock' | 'log'>,
    private readonly owner: JournalOwner,
  ) {}

  get idle(): boolean {
    return !this.#next && !this.#current;
  }

  get dirty(): boolean {
    return this.#records.length > 0;
  }

  record(record: JournalRecord): void {
    // An older release stops at a kind that it lacks, but would read past a field that it lacks.
    if (this.state.format < FORMAT && record.t !== 'format') this.record({ t: 'format', format: FORMAT });
    const now = this.#records.length === 0 ? this.host.clock.now() : this.#atMs;
    if (now !== this.#atMs) this.#at = iso(now);
    this.#atMs = now;
    this.#records.push(record);
    apply(this.state, record, this.#at);
  }

  /** Resolves once all that is recorded so far is durable, however long the store is out. */
  commit(): Promise<void> {
    if (this.#broken) return Promise.reject(this.#broken.error);
    if (!this.#next) {
      this.#next = new Batch();
      if (!this.#current) queueMicrotask(() => void this.#flush());
    }
    return this.#next.durable;
  }

  /** Like `commit`, for a caller that must answer someone: it rejects as soon as the store fails. */
  commitOrFail(): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.fault) reject(this.#held(this.fault));
      this.#impatient.add(reject);
      this.commit()
        .then(resolve, reject)
        .finally(() => this.#impatient.delete(reject));
    });
  }

  abandon(error: unknown): void {
    if (this.#broken) return;
    this.#broken = { error };
    this.#current?.reject(error);
    this.#next?.reject(error);
    this.#next = undefined;
    this.owner.broke(error);
  }

  async #flush(): Promise<void> {
    try {
      while (this.#next) {
        const snapshot = this.owner.seal(this.#records);
        const batch = this.#next;
        this.#current = batch;
        this.#next = undefined;
        const commit = this.dirty ? { seq: ++this.state.seq, at: this.#at, records: this.#records } : undefined;
        this.#records = [];
        if (commit || snapshot) await this.#save(commit, snapshot);
        batch.resolve();
      }
    } catch (error) {
      this.abandon(error);
    }
    this.#current = undefined;
    this.owner.drained();
  }

  async #save(commit: Commit | undefined, snapshot: Snapshot | undefined): Promise<void> {
    try {
      await this.owner.save(commit, snapshot);
    } catch (error) {
      if (!(error instanceof StoreUnavailable) || !this.owner.patient()) throw error;
      await this.#insist(error, commit, snapshot);
    }
  }

  /** Giving up would lose results that only memory has, such as that of an effect, so the commit waits for room. */
  async #insist(fault: StoreUnavailable, commit: Commit | undefined, snapshot: Snapshot | undefined): Promise<void> {
    const { log } = this.host;
    const task = this.state.created.id;
    this.fault = fault;
    for (const reject of this.#impatient) reject(this.#held(fault));
    log.error({ task }, `${task} cannot commit, and waits until it can: ${fault.message}`);
    const save = async (): Promise<void> => {
      if (!this.#broken) await this.owner.save(commit, snapshot);
    };
    await pRetry(save, {
      retries: Number.POSITIVE_INFINITY,
      minTimeout: 20,
      maxTimeout: 500,
      shouldRetry: ({ error }) => error instanceof StoreUnavailable,
    });
    if (this.#broken) throw this.#broken.error;
    this.fault = undefined;
    log.info({ task }, `${task} can commit again`);
  }

  #held(fault: StoreUnavailable): StoreUnavailable {
    return new StoreUnavailable(
      `${fault.message} The change may still take effect once the store is back: check the task then.`,
    );
  }
}
