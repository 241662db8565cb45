import { pause } from '../../base/clock.ts';
import { parseDuration } from '../../base/duration.ts';
import { Fatal, messageOf } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { stepOf } from '../../checkpoint/fold/step.ts';
import { copyOf, fitsIn, toJson } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import { Attempt, type Ending } from '../calls/attempt.ts';
import { contextFor } from '../calls/step-context.ts';
import { deliverEvents } from '../calls/waits.ts';
import type { StepDefinition } from '../define/definition.ts';
import { revise } from '../evidence/question-files.ts';
import type { Agenda } from '../plan/agenda.ts';
import { blockUnfinishedEffects } from '../plan/blocks.ts';
import { finish, isSame } from '../plan/invalidate.ts';
import type { Unit } from '../plan/nodes.ts';
import type { Recorder } from '../plan/recorder.ts';
import { watchDeadline } from './deadline.ts';
import { recordFailure, timeoutError } from './failure.ts';
import type { Task } from './life.ts';
import type { Permit } from './limit-waits.ts';
import { endSettling, needsBody } from './settle.ts';

/** A shorter backoff is waited out in place. For a longer one the task gives up its slot and its memory. */
const BRIEF_BACKOFF = 5000;
/** After this many crashes in a row a step runs apart from other suspects, so that the next crash names the culprit. */
const SUSPECT_AFTER = 3;

/** Larger results are committed one at a time, or a commit could outgrow the longest string. */
const LARGE_RESULT = 1024 * 1024;

const someOf = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

function storedResult({ turn }: Unit, value: unknown): Json {
  if (turn === undefined) return toJson(value, 'result');
  const given = value && typeof value === 'object' ? (value as { done?: unknown; again?: unknown }) : {};
  const done = 'done' in given && (given.done !== undefined || !('again' in given));
  if (done) return { done: toJson(given.done, 'result.done') };
  if ('again' in given) return { again: toJson(given.again, 'result.again') };
  throw new Fatal('A turn of a loop must return { again: state } or { done: result }');
}

export function summaryOf({ guard }: Recorder, { name, summary }: StepDefinition, result: Json): string | undefined {
  if (summary === undefined)
    return Array.isArray(result) ? `${result.length} ${result.length === 1 ? 'item' : 'items'}` : undefined;
  try {
    return clip(
      typeof summary === 'string' ? summary : guard(`summary() of "${name}"`, () => String(summary(copyOf(result)))),
      200,
    );
  } catch (error) {
    // The work is done, and a slip in describing it must not undo that.
    return clip(`summary() threw: ${messageOf(error)}`, 200);
  }
}

export class StepRun {
  #state: { kind: 'attempt'; attempt?: Attempt } | { kind: 'backoff'; end: AbortController } | { kind: 'over' } = {
    kind: 'attempt',
  };
  /** With a permit: the body, while it may be at work. */
  #body: Promise<unknown> | undefined;

  constructor(
    private readonly task: Task,
    private readonly agenda: Agenda,
    readonly unit: Unit,
    private readonly permit: Permit | undefined,
    private readonly tell: { began(): void; finished(): void; left(): void },
  ) {}

  get backingOff(): boolean {
    return this.#state.kind === 'backoff';
  }

  /** Unless the step is a suspect, its start is recorded before this returns, and shares a commit with what came before. */
  async run(): Promise<void> {
    const { task, unit } = this;
    let endTurn: (() => void) | undefined;
    try {
      if ((task.state.steps.get(unit.id)?.crashes ?? 0) >= SUSPECT_AFTER) endTurn = await task.host.takeTurn();
      while (!this.#over()) await this.#try();
    } catch (error) {
      if (!this.#over()) task.journal.abandon(error);
    } finally {
      endTurn?.();
    }
  }

  /** Ends the attempt now. Whatever it goes on to return is ignored. The caller records why. */
  abort(why: string): void {
    const state = this.#state;
    this.hurry();
    this.#leave();
    if (state.kind !== 'attempt') return;
    state.attempt?.end({ kind: 'aborted' }, new DOMException(`The step was aborted: ${why}`, 'AbortError'));
  }

  /** Ends a backoff whose time has come by the wall clock, though its timer has not fired. */
  hurry(): void {
    if (this.#state.kind === 'backoff') this.#state.end.abort();
  }

  #over(): boolean {
    return this.#state.kind === 'over';
  }

  #leave(): void {
    if (this.#over()) return;
    this.#state = { kind: 'over' };
    this.permit?.end(this.#body);
    this.tell.left();
  }

  async #try(): Promise<void> {
    const { task, unit } = this;
    task.record({ t: 'started', step: unit.id, item: unit.hash });
    const step = stepOf(task.state, unit.id);
    const attempt = new Attempt(task, this.agenda, unit, step);
    this.#state = { kind: 'attempt', attempt };
    // If the commit fails for good, the task aborts this step.
    await task.journal.commit().catch(() => {});
    if (task.stopping) await task.stopping;
    if (unit.settles) return this.#settle(attempt);
    const unwatch = task.state.deadline === undefined ? undefined : watchDeadline(task, unit.id);
    let ending = this.#over() ? undefined : await this.#timed(attempt);
    unwatch?.();
    if (this.#over() || !ending) return;
    if (ending.kind === 'done') {
      try {
        const result = storedResult(unit, ending.value);
        while (task.journal.dirty && !fitsIn(result, LARGE_RESULT)) await task.journal.commit();
        if (this.#over()) return;
        this.#done(attempt, result);
      } catch (error) {
        if (this.#over()) return;
        ending = { kind: 'failed', error };
      }
    }
    if (ending.kind === 'failed') return this.#failed(attempt, ending.error);
    if (ending.kind === 'parked') {
      task.record({ t: 'parked', step: unit.id, open: [...attempt.parkedOn.keys()] });
      if ([...attempt.parkedOn.values()].some((isOpen) => !isOpen())) task.record({ t: 'woke', step: unit.id });
    }
    if (step.effects) blockUnfinishedEffects(task, step, 'the step went on without its result');
    this.#leave();
    task.moveOn();
  }

  async #settle(attempt: Attempt): Promise<void> {
    if ((await needsBody(attempt)) && !this.#over()) await this.#timed(attempt);
    if (this.#over()) return;
    attempt.end({ kind: 'aborted' });
    endSettling(this.task, attempt.step);
    this.#leave();
    this.task.moveOn();
  }

  #timed(attempt: Attempt): Promise<Ending> {
    const { host, id } = this.task;
    const { timeout } = this.unit.node.definition;
    if (timeout === undefined) return this.#observed(attempt, (body) => body());
    const ms = parseDuration(timeout);
    const timeOut = (): void => {
      const error = timeoutError(ms);
      attempt.end({ kind: 'failed', error }, error);
    };
    const deadline = host.deadline({ task: id, what: this.unit.id, ms, on: 'body' });
    const due = host.clock.elapsed() + ms;
    const cancel = host.clock.after(ms, timeOut);
    // A body that kept the thread past its time returns before the timer can fire.
    const inTime = (body: () => unknown): Promise<unknown> =>
      (async () => body())().finally(() => host.clock.elapsed() > due && timeOut());
    return this.#observed(attempt, inTime).finally(() => {
      cancel();
      deadline.clear();
    });
  }

  #observed(attempt: Attempt, around: (body: () => unknown) => unknown): Promise<Ending> {
    const { host, state } = this.task;
    const { definition } = this.unit.node;
    this.tell.began();
    const plain = (): unknown => definition.kind !== 'outside' && definition.run(contextFor(attempt));
    const { permit } = this;
    const permitted = (): unknown => {
      this.#body = permit?.fault ? Promise.reject(permit.fault) : (async () => plain())();
      // A parked body never ends, and does nothing more.
      void attempt.ended.then(({ kind }) => {
        if (kind === 'parked') this.#body = undefined;
      });
      return this.#body;
    };
    const body = permit ? permitted : plain;
    const info = { id: state.created.id, type: state.created.type, step: this.unit.id, attempt: attempt.step.attempts };
    let run = (): Promise<Ending> => attempt.run(() => around(body));
    for (const observer of host.observers) {
      const inner = run;
      run = () => observer.attempt?.(info, inner) ?? inner();
    }
    return run();
  }

  #done(attempt: Attempt, result: Json): void {
    const { evidence, step } = attempt;
    const { task, unit } = this;
    const summary = summaryOf(task, unit.node.definition, result);
    const unread = [...(step.waits?.values() ?? [])].flatMap(({ name, ended }) =>
      ended?.event && attempt.missed(name) ? name : [],
    );
    const before = step.outcome;
    finish(task, this.agenda, unit, { result, evidence: someOf(evidence), summary, unread: someOf(unread) });
    // It may have put an edited file back. Its questions then stand, but the links that were sent for the edit are void.
    for (const block of before ? task.state.blocks.values() : [])
      if (block.revisions && isSame(before, step.outcome)) revise(task, block);
    if (unread.length > 0) deliverEvents(task);
    this.tell.finished();
  }

  async #failed({ step, log }: Attempt, error: unknown): Promise<void> {
    const { task, unit } = this;
    log.failure(error);
    const delay = recordFailure(task, unit.node.definition, step, error);
    if (delay !== undefined && delay <= BRIEF_BACKOFF && step.blockers === 0 && !this.permit && task.mayStart()) {
      const end = new AbortController();
      this.#state = { kind: 'backoff', end };
      task.moveOn();
      await pause(task.host.clock, delay, end.signal);
      if (this.#over() || task.mayStart()) return;
    }
    this.#leave();
    task.moveOn();
  }
}
