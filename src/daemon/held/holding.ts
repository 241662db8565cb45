// One task that this daemon holds: where it is, and the writing of it.
import { StoreUnavailable } from '../../base/errors.ts';
import { summaryOf } from '../../checkpoint/ledger/schema.ts';
import type { Commit } from '../../checkpoint/records.ts';
import type { Head, Hold, Snapshot } from '../../checkpoint/store/store.ts';
import { StepBeats } from '../../heartbeat/step-beats.ts';
import type { Interruption, Save } from '../../steps/run/life.ts';
import type { Runner } from '../runners/runner.ts';

export interface Stay {
  runner: Runner;
  ticket: number;
  /** A step has started in it, so the runner may be acting on the task whatever the daemon says. */
  started: boolean;
}

/**
 * waiting ──▶ opening ──▶ placed ──▶ releasing
 *    ▲           │          │
 *    └───────────┴──────────┘ its runner ended, was replaced, or went silent before a step had started
 */
export type Place =
  | { kind: 'waiting' }
  | { kind: 'opening'; stay?: Stay; over: Promise<void> }
  | { kind: 'placed'; stay: Stay }
  | { kind: 'releasing' };

/** What the runners that the task was in have shown of it. */
export interface Suspicion {
  /** `maybe`: it runs apart until it has finished a step. `likely`: until it comes to rest. */
  level: 'none' | 'maybe' | 'likely';
  /** How many runners it has died with, among others or alone. */
  deaths: number;
  /** Those that were its own doing, since it last finished a step. */
  crashes: number;
  /** It has finished no step since the last of them. */
  onTrial: boolean;
  /** Why its code must not run again until a person says so. */
  crashLoop?: string;
}

const STEP_ENDS: ReadonlySet<string> = new Set(['done', 'failed', 'interrupted', 'parked', 'reopened', 'dropped']);

export class Holding {
  readonly id: string;
  place: Place = { kind: 'waiting' };
  /** It came by a claim, and so has a place in its lane for as long as it is held. */
  readonly claimed: boolean;
  after: Interruption | undefined;
  suspicion: Suspicion = { level: 'none', deaths: 0, crashes: 0, onTrial: false };
  /** It was once taken back from a silent runner. */
  withdrawn = false;
  /** The steps that the journal shows as running. */
  readonly running = new Set<string>();
  readonly beats: StepBeats;
  /** Why its commit keeps failing. */
  fault: string | undefined;
  /** What the daemon has added to the published ledger, if the last to publish one was the daemon. */
  shown: string | undefined;
  /** Counts the writes that have begun. */
  writes = 0;
  #last: Promise<unknown> = Promise.resolve();
  #underWay = 0;

  constructor(
    readonly hold: Hold,
    /** As its runner last published it. */
    public head: Head,
    public slot: boolean,
    awake: number,
  ) {
    this.id = hold.id;
    this.claimed = slot;
    this.beats = new StepBeats(awake);
  }

  get stay(): Stay | undefined {
    return 'stay' in this.place ? this.place.stay : undefined;
  }

  get saving(): boolean {
    return this.#underWay > 0;
  }

  /** Resolves once no write is under way. */
  written(): Promise<unknown> {
    return this.#last;
  }

  async save(save: Save, awake: number): Promise<void> {
    const { commit, snapshot } = save;
    this.beats.saved(save, awake);
    for (const record of commit?.records ?? []) {
      if (record.t === 'started' && this.stay) this.stay.started = true;
      if (record.t === 'started') this.running.add(record.step);
      else if (STEP_ENDS.has(record.t) && 'step' in record) this.running.delete(record.step as string);
    }
    try {
      await this.write(commit, snapshot);
    } catch (error) {
      if (error instanceof StoreUnavailable) this.fault = error.message;
      throw error;
    }
    this.fault = undefined;
    // What ended the last stay is on record now.
    if (commit) this.after = undefined;
    if (!snapshot) return;
    this.head = { summary: summaryOf(snapshot.ledger), cue: snapshot.cue };
    this.shown = undefined;
  }

  /** The runner and the daemon's watchdog both write, and a hold takes one call at a time. */
  write(commit: Commit | undefined, snapshot: Snapshot | undefined): Promise<void> {
    this.writes++;
    const save = (): Promise<void> => this.hold.save(commit, snapshot);
    const writing = this.#underWay++ > 0 ? this.#last.then(save) : save();
    const over = (): number => this.#underWay--;
    this.#last = writing.then(over, over);
    return writing;
  }
}
