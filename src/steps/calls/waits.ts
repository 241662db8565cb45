// Waiting for a person, an event or a time. A wait that has ended returns what it recorded; an open one parks the step.

import { z } from 'zod';
import { type Duration, timeLeft } from '../../base/duration.ts';
import { Fatal } from '../../base/errors.ts';
import { eventUrl } from '../../base/link-keys.ts';
import { firstQueued } from '../../checkpoint/fold/events.ts';
import { copyOf, fingerprint, toJson } from '../../checkpoint/json.ts';
import type { Json, RecordOf } from '../../checkpoint/records.ts';
import { blockOn, type Wait } from '../../checkpoint/task-state.ts';
import type { AskOptions, WaitOptions } from '../define/context.ts';
import { jsonSchemaOf } from '../define/json-schema.ts';
import { DEFAULT_WITHIN, openBlock } from '../plan/blocks.ts';
import type { Recorder } from '../plan/recorder.ts';
import { surelyFits } from './answer-schema.ts';
import type { Attempt } from './attempt.ts';
import { answerCovers, bindingOf, votersOf } from './question.ts';

/** The step's wait of this name, if it is still about the same thing. */
export function knownWait({ step }: Attempt, name: string, on: Wait['on'], subject?: string): Wait | undefined {
  const wait = step.waits?.get(name);
  return wait?.on === on && wait.subject === subject ? wait : undefined;
}

export function beginWait({ task, step }: Attempt, wait: Omit<RecordOf<'wait'>, 't' | 'step'>): Wait {
  task.record({ t: 'wait', step: step.id, ...wait });
  task.snapshots.later();
  return step.waits?.get(wait.name) as Wait;
}

export async function outcomeOf(attempt: Attempt, wait: Wait): Promise<Json> {
  if (!wait.ended) return attempt.park(wait.name, () => !wait.ended);
  await attempt.inOrder(wait.name, wait.ended.order);
  return copyOf(wait.ended.result);
}

function textOf(value: unknown, fallback: string): string {
  const text = value === undefined || value === null ? '' : typeof value === 'string' ? value : JSON.stringify(value);
  return text.trim() ? text : fallback;
}

function termsOf(attempt: Attempt, name: string, options: WaitOptions<unknown>): Pick<Wait, 'until' | 'otherwise'> {
  const until = attempt.task.now() + timeLeft(options.within ?? DEFAULT_WITHIN);
  if (options.otherwise === undefined) return { until };
  return { until, otherwise: { value: toJson(options.otherwise, `otherwise of "${name}"`) } };
}

function answerSchema(name: string, answer: z.ZodType | undefined): Json | undefined {
  if (answer === undefined) return undefined;
  if (typeof answer?.safeParseAsync !== 'function')
    throw new Fatal(`answer of the question "${name}" must be a zod schema`);
  const { $schema: _dialect, ...schema } = jsonSchemaOf(answer);
  return toJson(schema, `The schema of "${name}"`);
}

export function ask(
  attempt: Attempt,
  name: string,
  given: AskOptions<unknown> & { answer?: z.ZodType } = {},
): Promise<unknown> {
  return attempt.call(false, async () => {
    const { task, step } = attempt;
    attempt.claimName(name);
    const options = given.quorum === undefined ? given : { ...given, answer: given.answer ?? z.boolean() };
    const what = textOf(options.what, name);
    const file = options.file === undefined ? undefined : task.files.stored(options.file);
    const excerpt = file === undefined ? '' : textOf(options.excerpt, '');
    const subject = fingerprint(what + excerpt);
    const schema = answerSchema(name, options.answer);
    const voters = votersOf(name, options, schema);
    const asked = knownWait(attempt, name, 'question', subject);
    // An answer does not cover a file that has changed since, unless it is the task's own, fixed by hand.
    let known = attempt.reads.differsFrom(asked?.reads).every((file) => task.state.files.get(file)?.own)
      ? asked
      : undefined;
    if (known?.ended && file !== undefined && !(await answerCovers(attempt, known, file))) known = undefined;
    if (file !== undefined) attempt.mustBeAlive();
    const open = blockOn(step, name);
    let complaint = '';
    if (known?.ended) {
      const value = await outcomeOf(attempt, known);
      const byDefault = known.otherwise !== undefined && fingerprint(known.otherwise.value) === fingerprint(value);
      // The stored schema cannot hold refinements, so the real one has the last word.
      const parsed = await options.answer?.safeParseAsync(value);
      const doubtful = task.doubtful?.find(({ block }) => block.step === step.id && block.name === name);
      if (doubtful) doubtful.judged = true;
      if (parsed?.success) return parsed.data;
      if (!parsed || byDefault) return value;
      attempt.mustBeAlive();
      if (doubtful) {
        // The person hears why in the reply, so the question stands again just as it was.
        doubtful.issues = parsed.error.issues;
        const { since: _since, votes: _votes, revisions: _revisions, ...block } = doubtful.block;
        const { until, otherwise } = known;
        const wait = beginWait(attempt, {
          name,
          on: 'question',
          subject,
          ...attempt.reads.toRecord(),
          until,
          otherwise,
        });
        task.record(block);
        return outcomeOf(attempt, wait);
      }
      complaint = `\n\nThe last answer was refused: ${parsed.error.issues[0]?.message}`;
    } else if (
      known &&
      fingerprint([open?.schema, open?.only, open?.quorum]) === fingerprint([schema, voters.only, voters.quorum])
    )
      return outcomeOf(attempt, known);
    const terms = termsOf(attempt, name, options);
    const wait = beginWait(attempt, { name, on: 'question', subject, ...attempt.reads.toRecord(), ...terms });
    const who = textOf(options.who, voters.only?.join(', ') ?? 'owner');
    const lead = task.host.secrets.mask(what + complaint + (complaint && excerpt && '\n\n'));
    openBlock(task, {
      step: step.id,
      reason: 'question',
      name,
      who,
      what: lead + excerpt,
      fileAt: excerpt ? lead.length : undefined,
      ...voters,
      ...bindingOf(attempt, file),
      until: terms.until,
      schema,
      accepts: options.answer && toJson(surelyFits(options.answer), `The schema of "${name}"`),
    });
    return outcomeOf(attempt, wait);
  });
}

function eventsOf(given: readonly unknown[]): string[] {
  if (given.length === 0 || !given.every((name) => typeof name === 'string' && name))
    throw new Fatal('waitFor needs the name of an event, or a list of one or more names');
  return [...new Set(given as string[])];
}

export function waitFor(
  attempt: Attempt,
  which: string | readonly string[],
  options: WaitOptions<unknown> = {},
): Promise<Json> {
  return attempt.call(false, async () => {
    const { task, step } = attempt;
    const events = Array.isArray(which) ? eventsOf(which) : undefined;
    const name = events?.join(' or ') ?? (which as string);
    attempt.claimName(name);
    const subject = events && fingerprint(events);
    const known = knownWait(attempt, name, 'event', subject);
    const wait =
      known ?? beginWait(attempt, { name, on: 'event', subject, events, ...termsOf(attempt, name, options) });
    if (!wait.ended && firstQueued(task.state, events ?? [name]) !== undefined) {
      task.record({ t: 'ended', step: step.id, name, event: true });
      await task.journal.commit();
    } else if (!known) {
      const what = textOf(options.what, `The event "${events?.join('" or "') ?? name}"`);
      openBlock(task, {
        step: step.id,
        reason: 'event',
        name,
        events,
        who: textOf(options.who, 'owner'),
        what,
        until: wait.until,
      });
    }
    return outcomeOf(attempt, wait);
  });
}

export function urlOfEvent({ task }: Attempt, name: string): string {
  // A client would take a name of dots for a step up the path.
  if (typeof name !== 'string' || !/^(?!\.\.?$).{1,200}$/s.test(name) || !name.isWellFormed())
    throw new Fatal("eventUrl needs an event's name, of 1 to 200 characters");
  return eventUrl(task.host.eventBase, task.state.created, name);
}

/** Gives each queued event to the step that has waited longest for it. */
export function deliverEvents(task: Recorder): void {
  for (const { reason, step, name = '', events = [name] } of [...task.state.blocks.values()]) {
    if (reason === 'event' && firstQueued(task.state, events) !== undefined)
      task.record({ t: 'ended', step, name, event: true });
  }
}

export function sleep(attempt: Attempt, name: string, duration: Duration): Promise<void> {
  return attempt.call(false, async () => {
    attempt.claimName(name);
    const { task, step } = attempt;
    const known = knownWait(attempt, name, 'sleep');
    const ms = known ? undefined : timeLeft(duration);
    const wait = known ?? beginWait(attempt, { name, on: 'sleep', until: task.now() + (ms ?? 0) });
    if (ms === 0) task.record({ t: 'ended', step: step.id, name });
    await outcomeOf(attempt, wait);
  });
}
