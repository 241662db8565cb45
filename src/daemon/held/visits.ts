// Gets a job to a task in its runner. It never hangs on a runner that is busy.
import { Refusal } from '../../base/errors.ts';
import { groupOf } from '../../checkpoint/task-state.ts';
import { type Done, type Job, systemTime } from '../../runner/messages.ts';
import type { Request } from '../../steps/calls/host.ts';
import { GRACE, RunnerGone, RunnerSilent } from '../runners/runner.ts';
import type { Holding, Stay } from './holding.ts';
import type { Holdings } from './holdings.ts';
import type { Placement } from './placement.ts';
import { busyNote } from './watchdog.ts';

/** A request is dropped this long before the daemon gives up on it, so that a 503 means that nothing was done. */
const MARGIN = 500;

/** Whether the request would abort a step that is running. Only for such a one is a runner killed. */
function aborts(request: Request, { running, beats }: Holding): boolean {
  if (request.kind !== 'action') return false;
  const { step } = request.body as { step?: string };
  const named = [...running].some((id) => id === step || groupOf(id) === step);
  if (request.action === 'retry') return beats.state !== 'moving' && (step === undefined || named);
  if (request.action === 'redo') return running.size > 0;
  return request.action === 'cancel' || (named && (request.action === 'skip' || request.action === 'complete'));
}

export class Visits {
  constructor(
    private readonly holdings: Holdings,
    private readonly placement: Placement,
  ) {}

  /** Holds the task first, if need be. `held`: another daemon does. */
  async visit(id: string, job: Job): Promise<NonNullable<Done> | { leftTo: string } | 'held' | 'missing'> {
    for (;;) {
      const holding = await this.holdings.take(id);
      if (typeof holding === 'string') return holding;
      const { place } = holding;
      let done: Done;
      if (place.kind === 'opening') await place.over;
      else if (place.kind === 'placed') done = await this.#await(holding, place.stay, job);
      else if (place.kind === 'waiting') {
        const opened = await this.placement.open(holding, job);
        if (opened === 'missing' || (opened !== 'moved' && 'leftTo' in opened)) return opened;
        if (opened !== 'moved') done = await this.#await(holding, opened.stay, job, opened.done);
      }
      if (done) return done;
      // The runner has let go of it, and its word of that may be a turn behind.
      if (holding.place === place) await new Promise(setImmediate);
    }
  }

  /** Asks the runner that has the task, if one has and is quick about it. */
  async peek(id: string, kind: 'view' | 'pending'): Promise<Done> {
    const holding = this.holdings.all.get(id);
    if (holding?.place.kind !== 'placed' || holding.fault || holding.place.stay.runner.frozen) return undefined;
    const { runner, ticket } = holding.place.stay;
    return runner.ask(runner.calls.visit(ticket, { kind }), MARGIN, ticket).catch(() => undefined);
  }

  async #await(holding: Holding, { runner, ticket }: Stay, job: Job, sent?: Promise<Done>): Promise<Done> {
    const request = job.kind === 'request' ? job.request : undefined;
    const forceful = request !== undefined && aborts(request, holding);
    const refusal = (more: string): Refusal =>
      new Refusal(
        503,
        `${holding.id} cannot take the request now. ${busyNote(runner, this.holdings)}.`,
        `${more} \`stepledger cancel\` ends a step that hangs.`,
      );
    if (!sent && !forceful && runner.frozen) throw refusal('Nothing was done: send it again later.');
    try {
      const dated = request && !forceful ? { ...job, until: systemTime() + GRACE - MARGIN } : job;
      // A runner for one task may be long at reading its journal.
      const patience = sent && !forceful && runner.role !== 'shared' ? 10 * GRACE : GRACE;
      return await runner.ask(sent ?? runner.calls.visit(ticket, dated), patience, ticket);
    } catch (error) {
      if (error instanceof RunnerGone) return undefined;
      if (!(error instanceof RunnerSilent)) throw error;
      if (!forceful || request.kind !== 'action')
        throw refusal("Unless the task's history comes to show it, send it again later.");
      runner.kill({
        why: `its runner was killed: it was busy, and did not respond to ${request.action} of ${holding.id}`,
        aborted: holding.id,
      });
      await runner.ended;
      return undefined;
    }
  }
}
