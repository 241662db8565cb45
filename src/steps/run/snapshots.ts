// Decides which of a held task's commits carry a new ledger, and makes it.

import { ledgerOf, SHOWN } from '../../checkpoint/ledger/ledger-of.ts';
import { MERGE_MS } from '../../checkpoint/ledger/rate.ts';
import type { JournalRecord } from '../../checkpoint/records.ts';
import type { Snapshot } from '../../checkpoint/store/store.ts';
import { isFinished } from '../../checkpoint/task-state.ts';
import { isHeldBack } from '../plan/blocks.ts';
import { laneOf } from '../plan/lane.ts';
import { nextTimer } from '../plan/next-timer.ts';
import type { FollowUps } from './follow-ups.ts';
import type { Task } from './life.ts';
import type { Standing } from './standing.ts';

/** How soon a follow-up is tried again if this try fails or the daemon dies. */
const SOON = 1000;
/** Records that a running step makes and the ledger hardly shows. */
const INNER: ReadonlySet<JournalRecord['t']> = new Set([
  'checkpoint',
  'intent',
  'effect',
  'writing',
  'touched',
  'remark',
  'shown',
]);

export class Snapshots {
  /** `behind`: the published ledger is behind the state. `wanted`: the next commit must carry a snapshot. */
  state: 'current' | 'behind' | 'wanted' = 'current';
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly task: Task,
    private readonly standing: Standing,
    private readonly followUps: FollowUps,
    /** The hash of the type's code, or empty. */
    private readonly code: string,
  ) {}

  want(): void {
    this.state = 'wanted';
  }

  /** Has the ledger rewritten soon, with whatever else changes until then. */
  later(): void {
    if (this.state === 'current') this.state = 'behind';
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.want();
      this.task.journal.commit().catch(() => {});
    }, MERGE_MS);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /** Brings the phase and the health up to date. */
  settle(): void {
    if (this.standing.settle()) this.want();
  }

  /** The snapshot to publish with these records, if any. */
  seal(records: readonly JournalRecord[]): Snapshot | undefined {
    const { task } = this;
    this.settle();
    if (records.length === 0 && this.state !== 'wanted') return undefined;
    const quick = !records.every(({ t }) => INNER.has(t)) && task.host.ledgerRate.spend();
    // The scheduler finds a task by its snapshot, so the last commit before it comes to rest must carry one.
    const lasting = !task.activity().running || task.state.followUps.size > 0;
    if (this.state === 'wanted' || quick || lasting) return this.#take();
    this.later();
    return undefined;
  }

  #take(): Snapshot {
    const { task } = this;
    const { state, agenda } = task;
    this.stop();
    this.state = 'current';
    const now = task.now();
    const ledger = ledgerOf(state, task.pending(SHOWN));
    const moving = state.control === 'running' && !state.halt && !isFinished(state.phase);
    const { running, startable } = task.activity();
    this.followUps.list(ledger);
    const times = [
      this.standing.changesAt,
      task.limits.nextTry,
      state.startAt ?? null,
      isFinished(state.phase) || state.ending ? null : (state.deadline ?? null),
      moving && agenda ? nextTimer(state, agenda, now) : null,
      // If the daemon dies, what is owed must be done, and what is running must be found to be interrupted.
      this.followUps.owed.length > 0 || (running && !moving) ? now + SOON : null,
    ].filter((time) => time !== null);
    const wakeAt = times.length > 0 ? Math.min(...times) : null;
    const { withoutCode } = task.terms;
    // Only the code can say whether there is a step to start, so a runner that has it must look, if one may.
    // A place in a limit's queue is lost with the daemon.
    const active = running || startable || task.evidence.checking || task.limits.has('queued');
    const runnable = moving && (withoutCode ? !isHeldBack(ledger) : active);
    const { lane, code } = withoutCode?.cue ?? { lane: laneOf(state, agenda?.definition), code: this.code };
    return { ledger, cue: { runnable, wakeAt, lane, code } };
  }
}
