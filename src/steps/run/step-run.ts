// Runs one step: its attempts, and the record of how each ended.
import pRetry from 'p-retry';
import { pause } from '../../base/clock.ts';
import { formatDuration, parseDuration } from '../../base/duration.ts';
import { Fatal, messageOf } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { stepOf } from '../../checkpoint/fold/step.ts';
import { copyOf, toJson } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import { Attempt, type Ending } from '../calls/attempt.ts';
import { contextFor } from '../calls/step-context.ts';
import { deliverEvents } from '../calls/waits.ts';
import type { StepDefinition } from '../define/definition.ts';
import type { Agenda } from '../plan/agenda.ts';
import { blockUnfinishedEffects } from '../plan/blocks.ts';
import { finish } from '../plan/invalidate.ts';
import type { Unit } from '../plan/nodes.ts';
import { DEFAULT_RETRIES, delayAfter, isRetryable } from '../plan/retries.ts';
import type { HeldTask } from './held-task.ts';

/** A shorter backoff is waited out in place. For a longer one the task gives up its slot and its memory. */
const BRIEF_BACKOFF = 5000;
/** After this many crashes in a row a step runs apart from other suspects, so that the next crash names the culprit. */
const SUSPECT_AFTER = 3;

const someOf = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

function storedResult({ turn }: Unit, value: unknown): Json {
  if (turn === undefined) return toJson(value, 'result');
  const given = value && typeof value === 'object' ? (value as { done?: unknown; again?: unknown }) : {};
  const done = 'done' in given && (given.done !== undefined || !('again' in given));
  if (done) return { done: toJson(given.done, 'result.done') };
  if ('again' in given) return { again: toJson(given.again, 'result.again') };
  throw new Fatal('A turn of a loop must return { again: state } or { done: result }');
}

export function summaryOf({ summary }: StepDefinition, result: Json): string | undefined {
  if (summary === undefined)
    return Array.isArray(result) ? `${result.length} ${result.length === 1 ? 'item' : 'items'}` : undefined;
  try {
    return clip(String(typeof summary === 'string' ? summary : summary(copyOf(result))), 200);
  } catch (error) {
    // The work is done, and a slip in describing it must not undo that.
    return clip(`summary() threw: ${messageOf(error)}`, 200);
  }
}

export class StepRun {
  /** Between attempts. */
  backingOff = false;
  #attempt: Attempt | undefined;
  #over = false;
  #backoff: AbortController | undefined;
  #leaveIsolation: (() => void) | undefined;

  constructor(
    private readonly task: HeldTask,
    private readonly agenda: Agenda,
    readonly unit: Unit,
  ) {}

  /** Unless the step is a suspect, its start is recorded before this returns, and shares a commit with what came before. */
  async run(): Promise<void> {
    const { task, unit } = this;
    const known = task.state.steps.get(unit.id);
    try {
      if (known && known.crashes >= SUSPECT_AFTER) this.#leaveIsolation = await task.host.isolate();
      await this.#try().catch((first) => this.#retry(first));
    } catch (error) {
      if (!this.#over) task.journal.abandon(error);
    } finally {
      this.#leaveIsolation?.();
    }
  }

  /** Ends the attempt now. Whatever it goes on to return is ignored. The caller records why. */
  abort(why: string): void {
    this.#leave();
    this.#backoff?.abort();
    this.#attempt?.end({ kind: 'aborted' }, new DOMException(`The step was aborted: ${why}`, 'AbortError'));
  }

  /** Ends a backoff whose time has come by the wall clock, though its timer has not fired. */
  hurry(): void {
    this.#backoff?.abort();
  }

  /** Set up only once an attempt has failed, since most steps never need it. */
  #retry(first: unknown): Promise<void> {
    const { retries = DEFAULT_RETRIES } = this.unit.node.definition;
    return pRetry((count) => (count === 1 ? Promise.reject(first) : this.#try()), {
      retries: Math.max(0, retries - (this.task.state.steps.get(this.unit.id)?.failures ?? 0)),
      // The delays are ours, because they are stored and follow the daemon's clock.
      minTimeout: 0,
      onFailedAttempt: ({ error, retriesLeft }) => this.#failed(error.cause ?? error, retriesLeft),
      shouldRetry: () => !this.#over,
    });
  }

  #leave(): void {
    if (this.#over) return;
    this.#over = true;
    this.task.left(this);
  }

  async #try(): Promise<void> {
    const { task, unit } = this;
    if (this.#over) return;
    task.record({ t: 'started', step: unit.id, item: unit.hash });
    const step = stepOf(task.state, unit.id);
    const attempt = new Attempt(task, this.agenda, unit, step);
    this.#attempt = attempt;
    // If the commit fails for good, the task aborts this runner.
    await task.journal.commit().catch(() => {});
    let ending = this.#over ? undefined : await this.#observed(attempt);
    if (this.#over || !ending) return;
    if (ending.kind === 'done') {
      try {
        this.#done(attempt, storedResult(unit, ending.value));
      } catch (error) {
        ending = { kind: 'failed', error };
      }
    }
    // p-retry has its own ideas of what to retry, so it only ever sees this plain wrapper.
    if (ending.kind === 'failed') throw new Error('The attempt failed', { cause: ending.error });
    if (ending.kind === 'parked') {
      task.record({ t: 'parked', step: unit.id, open: [...attempt.parkedOn.keys()] });
      if ([...attempt.parkedOn.values()].some((isOpen) => !isOpen())) task.record({ t: 'woke', step: unit.id });
    }
    if (step.effects) blockUnfinishedEffects(task, step, 'the step went on without its result');
    this.#leave();
    task.moveOn();
  }

  async #observed(attempt: Attempt): Promise<Ending> {
    const { host, state } = this.task;
    const { definition } = this.unit.node;
    this.task.hasWorked = true;
    const body = (): unknown => definition.kind !== 'outside' && definition.run(contextFor(attempt));
    let run = (): Promise<Ending> => attempt.run(body);
    for (const observer of host.observers) {
      const inner = run;
      const info = {
        id: state.created.id,
        type: state.created.type,
        step: this.unit.id,
        attempt: attempt.step.attempts,
      };
      run = () => observer.attempt?.(info, inner) ?? inner();
    }
    if (definition.timeout === undefined) return run();
    const limit = parseDuration(definition.timeout);
    const cancel = host.clock.after(limit, () => {
      const error = new DOMException(`The step timed out after ${formatDuration(limit)}`, 'TimeoutError');
      attempt.end({ kind: 'failed', error }, error);
    });
    return run().finally(cancel);
  }

  #done(attempt: Attempt, result: Json): void {
    const { evidence, step } = attempt;
    const { task, unit } = this;
    const summary = summaryOf(unit.node.definition, result);
    const unread = [...(step.waits?.values() ?? [])].flatMap(({ name, ended }) =>
      ended?.event && attempt.missed(name) ? name : [],
    );
    finish(task, this.agenda, unit, { result, evidence: someOf(evidence), summary, unread: someOf(unread) });
    if (unread.length > 0) deliverEvents(task);
    task.pace();
  }

  async #failed(error: unknown, retriesLeft: number): Promise<void> {
    const { task, unit } = this;
    const { host } = task;
    if (this.#over) return;
    const step = stepOf(task.state, unit.id);
    const message = clip(messageOf(error), 2000);
    const delay =
      retriesLeft > 0 && isRetryable(error) ? delayAfter(error, unit.node.definition, step.failures) : undefined;
    task.record({ t: 'failed', step: unit.id, message, retryAt: delay === undefined ? undefined : task.now() + delay });
    blockUnfinishedEffects(task, step, `the attempt failed: ${message}`);
    const next = delay === undefined ? '' : `; trying again in ${formatDuration(delay)}`;
    const fields = {
      task: task.id,
      step: unit.id,
      stack: error instanceof Fatal || delay !== undefined ? undefined : (error as Error)?.stack,
    };
    host.log.warn(fields, `${task.id}: attempt ${step.attempts} of ${unit.id} failed: ${message}${next}`);
    if (delay !== undefined && delay <= BRIEF_BACKOFF && step.blockers === 0 && task.mayStart()) {
      this.backingOff = true;
      this.#backoff = new AbortController();
      task.moveOn();
      await pause(host.clock, delay, this.#backoff.signal);
      this.backingOff = false;
      if (this.#over || task.mayStart()) return;
    }
    this.#leave();
    task.moveOn();
  }
}
