// Says what a runner cannot, since a step has its thread: that a task has stalled, and that the runner is busy.

import type { Clock } from '../../base/clock.ts';
import type { Jobs } from '../../base/jobs.ts';
import type { Log } from '../../base/log.ts';
import { clip } from '../../base/text.ts';
import { ledgerOf, SHOWN } from '../../checkpoint/ledger/ledger-of.ts';
import type { Notice } from '../../checkpoint/ledger/notice.ts';
import type { WaitingEntry } from '../../checkpoint/ledger/schema.ts';
import type { Store } from '../../checkpoint/store/store.ts';
import type { AwakeTime } from '../../heartbeat/awake-time.ts';
import { noticeOf, stallOf } from '../../steps/views/notices.ts';
import type { Runner } from '../runners/runner.ts';
import { storedTask } from '../stored-task.ts';
import type { Holding } from './holding.ts';
import type { Holdings } from './holdings.ts';

export function busyNote({ pid, busySince, tasks }: Runner, holdings: Holdings): string {
  const steps = [...tasks].flatMap((id) =>
    [...(holdings.all.get(id)?.running ?? [])].map((step) => `${step} of ${id}`),
  );
  const underWay = steps.length > 0 ? `. Under way in it: ${clip(steps.join(', '), 500)}` : '';
  return `Its runner (pid ${pid}) ${busySince ? `has been busy since ${busySince}` : 'is busy'}${underWay}`;
}

interface Parts {
  store: Store;
  clock: Clock;
  log: Log;
  jobs: Jobs;
  awake: AwakeTime;
  holdings: Holdings;
  onNotice: ((notice: Notice) => Promise<void>) | undefined;
}

export class Watchdog {
  constructor(private readonly parts: Parts) {}

  /** Looks at every held task, and returns the milliseconds until one could stall. */
  look(): number {
    const { awake, holdings, jobs } = this.parts;
    const now = awake.read();
    let next = Number.POSITIVE_INFINITY;
    for (const holding of holdings.all.values()) {
      next = Math.min(next, holding.beats.judge(now));
      const note = this.#noteFor(holding);
      const due = holding.beats.state === 'stalled' || (note !== undefined && note !== holding.shown);
      if (due && !holding.fault) jobs.run(`Flagging ${holding.id}`, () => this.#publish(holding));
    }
    return next;
  }

  /** The published ledger has a note of the daemon's that no longer holds. */
  isOutdated(holding: Holding): boolean {
    return holding.shown !== undefined && this.#noteFor(holding) === undefined;
  }

  /** Stands for all that the daemon has to add to the runner's ledger. */
  #noteFor(holding: Holding): string | undefined {
    const { beats, head } = holding;
    const stalled = beats.state !== 'moving' && head.summary.health !== 'stalled';
    const waits = this.#waitOf(holding);
    return stalled || waits ? `${stalled} ${waits}` : undefined;
  }

  #waitOf({ stay, place, suspicion, after }: Holding): string | undefined {
    if (stay?.runner.busySince) return busyNote(stay.runner, this.parts.holdings);
    if (place.kind !== 'waiting' || !suspicion.onTrial || !after) return undefined;
    return `It was interrupted because ${after.why}. The tasks of that runner resume a few at a time, to find the cause`;
  }

  /** It adds nothing to the journal, whose next commit is the runner's. The runner records the stall when it can. */
  async #publish(holding: Holding): Promise<void> {
    const { store, clock, onNotice } = this.parts;
    const { id, writes, beats } = holding;
    await holding.written();
    const stored = await storedTask(store, id, { ...holding.head, holder: 'this daemon' });
    if (!stored || holding.writes !== writes || holding.place.kind === 'releasing') return;
    const ledger = ledgerOf(stored.state, stored.pending);
    const what = this.#waitOf(holding);
    const steps = holding.running.size > 0 ? [...holding.running] : [ledger.next ?? ledger.type];
    const waiting = what ? steps.map((step): WaitingEntry => ({ step, on: 'runner', what })) : [];
    ledger.waiting = [...waiting, ...ledger.waiting].slice(0, SHOWN);
    if (beats.state !== 'moving') ledger.health = 'stalled';
    const shown = this.#noteFor(holding) ?? '';
    // Due at once, so that whoever holds the task next writes a ledger without these notes.
    await holding.write(undefined, { ledger, cue: { ...holding.head.cue, wakeAt: clock.now() } });
    holding.shown = shown;
    if (beats.state !== 'stalled') return;
    await onNotice?.(noticeOf(stored.state, ledger, stallOf(ledger, ledger.updatedAt)));
    if (beats.state !== 'stalled') return;
    beats.state = 'told';
    const { place } = holding;
    if (place.kind === 'placed') place.stay.runner.calls.stalled(place.stay.ticket, beats.moves);
    if (holding.stay?.runner.busySince)
      this.parts.log.warn({ task: id, health: 'stalled' }, `${id} is stalled. ${what}`);
  }
}
