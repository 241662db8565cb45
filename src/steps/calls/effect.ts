// An effect never repeats by accident: its intent is committed before it runs, and its result after.

import { Fatal, messageOf, NotSent, Rejected, RetryAfter } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { copyOf, fingerprint, toJson } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import { type EffectState, type StepState, type TaskState, UNDO, unknownEffects } from '../../checkpoint/task-state.ts';
import type { Message } from '../define/channel-port.ts';
import type { EffectOptions } from '../define/context.ts';
import { blockUnknown, openBlock } from '../plan/blocks.ts';
import type { Attempt } from './attempt.ts';
import { replayEvidence } from './checkpoint.ts';
import { recogniseEffect } from './moved-items.ts';
import { lookUpOnce, ownerOf, takeOnce } from './once.ts';

type Run = (call: { key: string; signal: AbortSignal }) => unknown;
type Look = Exclude<EffectOptions<unknown>['ifUnknown'], string | undefined>;

const SHOWN_CHARACTERS = 4000;

interface Call {
  attempt: Attempt;
  name: string;
  key: string;
  payload: string | undefined;
  options: EffectOptions<unknown>;
}

/** Receivers keep these, so the recipe must never change. */
export function effectKey(state: TaskState, step: StepState, name: string): string {
  return fingerprint([state.created.seed, step.id, name, step.effects?.get(name)?.generation ?? 0]);
}

function isOutdated({ attempt, payload }: Call, known: EffectState): boolean {
  if (!known.key) return false;
  if (payload !== undefined && known.payload !== undefined) return payload !== known.payload;
  return known.doubted || attempt.reads.changedSince(known.reads).length > 0;
}

function parkOn(attempt: Attempt, name: string, block: string): Promise<never> {
  attempt.task.moveOn();
  return attempt.park(name, () => attempt.task.state.blocks.has(block));
}

function parkUnknown({ attempt, name }: Call, why: string): Promise<never> {
  const known = attempt.step.effects?.get(name) as EffectState;
  return parkOn(attempt, name, blockUnknown(attempt.task, attempt.step, known, why));
}

function finished(call: Call, known: EffectState): Json | Promise<never> {
  const { attempt, name, payload } = call;
  // A final runs at each ending, and its effects once, though what it would send tells of another outcome.
  const final = attempt.step.cleanup && !attempt.step.id.startsWith(UNDO);
  if (final || !isOutdated(call, known)) {
    // A file that the effect made and that is gone cannot be made again, and must not be claimed.
    replayEvidence(
      attempt,
      known.evidence?.filter((piece) => !('file' in piece) || attempt.task.files.stat(piece.file)),
    );
    return copyOf(known.result);
  }
  const cause =
    payload === undefined ? 'what the step is given has changed since' : 'the step now gives it another payload';
  const what = `The effect "${name}" has already happened, and ${cause}. Keep the old one, or run it again?`;
  const block = { step: attempt.step.id, reason: 'effect-outdated', name, what, found: payload } as const;
  return parkOn(attempt, name, openBlock(attempt.task, block));
}

/** Commits what became of the effect. If the attempt has ended meanwhile, that is still worth knowing. */
async function settle(call: Call, sent: boolean, result: Json, from: number, rejected?: string): Promise<void> {
  const { attempt, name, key } = call;
  const { task, step } = attempt;
  if (attempt.over) {
    const late = task.host.others.send(task.id, { kind: 'late', key, step: step.id, name, sent, result, rejected });
    await late.catch((error) =>
      task.host.log.warn({ task: task.id }, `${task.id}: the late outcome of "${name}" was lost: ${messageOf(error)}`),
    );
    attempt.mustBeAlive();
  }
  const evidence = attempt.seen.length > from ? attempt.seen.slice(from) : undefined;
  if (rejected !== undefined) task.record({ t: 'rejected', step: step.id, name, message: rejected });
  else
    task.record(sent ? { t: 'effect', step: step.id, name, result, evidence } : { t: 'unsent', step: step.id, name });
  await task.journal.commit();
}

/** The effect has happened even if its result cannot be stored, so that is committed before the step fails. */
async function keep(call: Call, value: unknown, from: number): Promise<Json> {
  let result: Json = null;
  try {
    result = toJson(value, `The result of effect "${call.name}"`);
  } finally {
    await settle(call, true, result, from);
  }
  return copyOf(result);
}

function shownOf({ attempt, name, options: { shown, payload } }: Call): string | undefined {
  const given = shown ?? (payload instanceof Uint8Array ? `${payload.length} bytes` : payload);
  if (given === undefined) return undefined;
  const text = typeof given === 'string' ? given : JSON.stringify(payloadOf(given, name), null, 1);
  return clip(attempt.task.host.secrets.mask(text), SHOWN_CHARACTERS);
}

async function perform(call: Call, run: Run): Promise<Json> {
  const { attempt, name, key, payload, options } = call;
  const { task, step } = attempt;
  const { once, ifUnknown = 'ask' } = options;
  // An earlier try may have got through, and nothing that this one learns about itself can undo that doubt.
  const inDoubt = step.effects?.get(name)?.status === 'intent' && ifUnknown === 'resend';
  const me = once === undefined ? undefined : ownerOf(task.state, step.id, name, key);
  const found = once === undefined ? undefined : await lookUpOnce(task.host, once, me);
  attempt.mustBeAlive();
  if (found?.kind === 'done') return keep(call, found.result, attempt.seen.length);
  if (found?.kind === 'taken') {
    if (!step.waits?.has(name))
      task.record({ t: 'wait', step: step.id, name, on: 'once', subject: once, owner: found.task });
    return attempt.park(name, () => true);
  }

  const orphan = found?.kind === 'orphan';
  const reads = payload === undefined ? attempt.reads.toRecord() : undefined;
  task.record({
    t: 'intent',
    step: step.id,
    name,
    key,
    payload,
    shown: shownOf(call),
    ...reads,
    ask: ifUnknown === 'ask' || orphan || undefined,
    once,
  });
  await task.journal.commit();
  const from = attempt.seen.length;
  let mine = true;
  try {
    if (found && me && once !== undefined) mine = await takeOnce(task.host, once, found.version, me);
    attempt.mustBeAlive();
  } catch (error) {
    if (!inDoubt && !orphan) await settle(call, false, null, from);
    throw error;
  }
  if (!mine) {
    await settle(call, false, null, from);
    return perform(call, run);
  }
  if (orphan) return parkUnknown(call, `task ${found.task}, which began it, ended without knowing`);

  let value: unknown;
  try {
    const running = Promise.resolve(run({ key, signal: attempt.signal }));
    const landed = (): boolean => task.host.effectsUnderWay.delete(key);
    const ended = running.then(landed, landed);
    task.host.effectsUnderWay.set(key, ended);
    // In another runner, `ifUnknown` could look for the effect before it has arrived.
    if (typeof ifUnknown === 'function') task.stayFor(step.effects?.get(name) as EffectState, ended);
    value = await running;
  } catch (error) {
    if (error instanceof Rejected)
      await settle(call, false, null, from, clip(task.host.secrets.mask(messageOf(error)), 2000));
    else if (error instanceof NotSent || error instanceof RetryAfter) {
      if (!inDoubt) await settle(call, false, null, from);
    } else if (ifUnknown === 'ask' && !attempt.over) {
      attempt.log.failure(error);
      return parkUnknown(call, `it threw: ${messageOf(error)}`);
    }
    throw error;
  }
  return keep(call, value, from);
}

/** For a step that is about to be undone: it learns what became of an effect that it began, and begins no other. */
async function settleOnly(call: Call, run: Run): Promise<Json> {
  const { attempt, name, options } = call;
  const { step } = attempt;
  const known = step.effects?.get(name);
  if (known?.status === 'intent' && !known.ask) {
    if (typeof options.ifUnknown === 'function') {
      await lookFor(call, known, options.ifUnknown);
      if (known.status === 'intent') await settle(call, false, null, 0);
    } else if (options.ifUnknown === 'resend' && !isOutdated(call, known)) await perform(call, run);
  }
  return known?.status === 'done' && unknownEffects(step).length > 0
    ? copyOf(known.result)
    : attempt.park(name, () => true);
}

async function lookFor(call: Call, known: EffectState, look: Look): Promise<void> {
  const { attempt, name } = call;
  // An attempt that timed out may still be sending, and a look before that lands would find nothing.
  await attempt.task.host.effectsUnderWay.get(known.key);
  const found = await look({ key: known.key });
  attempt.mustBeAlive();
  if (found !== null && found !== undefined && !(typeof found === 'object' && 'result' in found)) {
    throw new Fatal(`ifUnknown of the effect "${name}" must return { result } or null`);
  }
  if (found) await keep(call, found.result, attempt.seen.length);
}

export function effect<T>(attempt: Attempt, name: string, run: Run, given: EffectOptions<T> = {}): Promise<Json> {
  return attempt.call(true, async () => {
    const { task, step } = attempt;
    const options = given as EffectOptions<unknown>;
    const { ifUnknown = 'ask', once } = options;
    attempt.claimName(name);
    if (typeof run !== 'function') throw new Fatal(`The effect "${name}" needs a function to run`);
    if (ifUnknown !== 'ask' && ifUnknown !== 'resend' && typeof ifUnknown !== 'function') {
      throw new Fatal(`ifUnknown of the effect "${name}" must be 'ask', 'resend' or a function that looks`);
    }
    if (once !== undefined && (typeof once !== 'string' || !once))
      throw new Fatal(`once of the effect "${name}" must be a name`);
    const payload = options.payload === undefined ? undefined : fingerprint(payloadOf(options.payload, name));
    const rejected = step.effects?.get(name)?.rejected;
    if (rejected !== undefined) throw new Rejected(rejected);
    if (attempt.unit.settles)
      return settleOnly({ attempt, name, key: effectKey(task.state, step, name), payload, options }, run);
    const moved = recogniseEffect(attempt, name, payload);
    if (moved?.kind === 'new') task.record({ t: 'unsent', step: step.id, name, newKey: true });
    else if (moved?.kind === 'same' && moved.effect.status === 'done') {
      const { result, step: from, item = '' } = moved.effect;
      task.record({ t: 'effect', step: step.id, name, result, from: [from, item] });
    } else if (moved) {
      const sent =
        moved.kind === 'same'
          ? 'was begun for this item, and may have happened'
          : 'has happened for an item that is no longer in the list';
      const what = `The list has changed, and its items have no key. As "${moved.effect.step}", the effect "${name}" ${sent}. Has it happened for ${clip(JSON.stringify(attempt.unit.item), 500)}?`;
      return parkOn(
        attempt,
        name,
        openBlock(task, { step: step.id, reason: 'effect-outdated', name, what, found: payload }),
      );
    }
    const call: Call = { attempt, name, key: effectKey(task.state, step, name), payload, options };

    const known = step.effects?.get(name);
    if (known?.status === 'done') return finished(call, known);
    if (known?.status !== 'intent') return perform(call, run);
    if (typeof ifUnknown === 'function') {
      await lookFor(call, known, ifUnknown);
      // The attempt that began it may have come back with its result meanwhile.
      return step.effects?.get(name)?.status === 'done' ? finished(call, known) : perform(call, run);
    }
    if (ifUnknown === 'ask') return parkUnknown(call, 'its result was never recorded');
    // A receiver that honours keys would drop the new payload, and the ledger would claim that it had been sent.
    if (isOutdated(call, known)) return parkUnknown(call, 'what it sends changed before its result was known');
    return perform(call, run);
  });
}

const payloadOf = (payload: unknown, name: string): Json =>
  payload instanceof Uint8Array
    ? Buffer.from(payload).toString('base64')
    : toJson(payload, `The payload of effect "${name}"`);

export async function send(
  attempt: Attempt,
  name: string,
  to: string,
  message: Message | string,
): Promise<{ parts: number }> {
  const channel = attempt.task.host.surroundings.channels.get(to);
  const whole = typeof message === 'string' ? { text: message } : message;
  const parts = channel.split(whole);
  for (const [index, part] of parts.entries()) {
    // The first part keeps the plain name however many there are, so a text that grows still meets its old effect.
    await effect(attempt, index === 0 ? name : `${name}/${index + 1}`, (call) => channel.deliver(part, call), {
      ifUnknown: channel.ifUnknown,
      payload: [to, part],
      shown: [`→ ${to}`, part.title, part.text].filter(Boolean).join('\n'),
    });
  }
  return { parts: parts.length };
}
