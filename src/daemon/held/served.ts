// How the daemon answers a runner about the tasks in it.
import { HoldLost } from '../../base/errors.ts';
import type { Commit } from '../../checkpoint/records.ts';
import type { AwakeTime } from '../../heartbeat/awake-time.ts';
import type { Limits } from '../limits/limits.ts';
import type { Pool } from '../runners/pool.ts';
import type { Served } from '../runners/runner.ts';
import type { Holding } from './holding.ts';
import type { Holdings } from './holdings.ts';
import type { Placement } from './placement.ts';

interface Parts {
  awake: AwakeTime;
  pool: Pool;
  holdings: Holdings;
  placement: Placement;
  limits: Limits;
  /** Whether steps of this task may run here, and whether it may do so without its lane being asked. */
  allows(id: string): 'no' | 'yes' | 'regardless';
  committed(type: string, commit: Commit, ms: number): void;
}

export function serveHeldTasks({ awake, pool, holdings, placement, limits, allows, committed }: Parts) {
  function held(ticket: number): Holding {
    const holding = placement.holdingOf(ticket);
    if (!holding) throw new HoldLost('The daemon has taken the task from this runner.');
    return holding;
  }

  function mayHaveSlot({ id, head, stay, claimed }: Holding): boolean {
    const allowed = allows(id);
    const type = pool.code.types.get(head.summary.type);
    const misplaced = type?.isolate && stay?.runner.role === 'shared' && !pool.launcher.inline;
    if (allowed === 'no' || holdings.free <= 0 || misplaced || stay?.runner.state !== 'ready') return false;
    return allowed === 'regardless' || claimed || !(holdings.backlog || type?.limited);
  }

  return {
    async save(ticket, save) {
      const holding = held(ticket);
      const began = performance.now();
      await holding.save(save, awake.read());
      if (save.commit?.records.some(({ t }) => t === 'done')) placement.finishedStep(holding);
      if (save.commit) committed(holding.head.summary.type, save.commit, performance.now() - began);
      // The task may have been taken away meanwhile, and then nothing must start on this commit.
      held(ticket);
    },
    async remove(ticket) {
      const holding = held(ticket);
      await holding.written();
      await holding.hold.remove();
    },
    async askForSlot(ticket) {
      const holding = held(ticket);
      if (holding.slot || !mayHaveSlot(holding)) return holding.slot;
      holdings.working++;
      holding.slot = true;
      return true;
    },
    giveUpSlot(ticket) {
      const holding = placement.holdingOf(ticket);
      if (holding) holdings.freeSlot(holding);
    },
    async askForPermit(ticket, key, limit) {
      const { stay } = held(ticket);
      return stay ? limits.ask(`${ticket} ${key}`, limit, stay.runner) : { kind: 'later' };
    },
    awaitPermit: (ticket, key) => limits.turnOf(`${ticket} ${key}`),
    returnPermit: (ticket, key, used) => limits.end(`${ticket} ${key}`, used ? 'used' : 'unused'),
    progressed: (ticket) => placement.holdingOf(ticket)?.beats.moved(awake.read()),
    rest(ticket, error) {
      const holding = placement.holdingOf(ticket);
      if (holding) placement.rested(holding, error);
    },
  } satisfies Partial<Served>;
}
