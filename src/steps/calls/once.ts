// The register of effects that happen once across all tasks. An entry outlives its task, and is never deleted.

import { fingerprint } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { EffectState, TaskState } from '../../checkpoint/task-state.ts';
import type { Host } from './host.ts';

const SPACE = 'once';

/** An id can be used again after a delete, so the owner is known by more than that. */
type Owner = { task: string; createdAt: string; call: string; key: string };
type Once = Owner & { status: 'open' | 'done' | 'free'; result?: Json };

export type OnceLookup =
  | { kind: 'done'; result: Json }
  | { kind: 'taken'; task: string }
  | { kind: 'free'; version: number }
  /** Its owner began it, and has ended or been deleted without learning the outcome. */
  | { kind: 'orphan'; version: number; task: string };

export function ownerOf({ created, createdAt }: TaskState, step: string, name: string, key: string): Owner {
  return { task: created.id, createdAt, call: fingerprint([created.seed, 'once', step, name]), key };
}

/** Undefined if the register has no say: the owner comes back under a new key only when a person asks for that. */
export async function lookUpOnce(host: Host, once: string, me?: Owner): Promise<OnceLookup | undefined> {
  const entry = await host.others.getEntry(SPACE, once);
  if (!entry) return { kind: 'free', version: 0 };
  const { version } = entry;
  const value = entry.value as Once;
  const mine = value.call === me?.call;
  if (value.status === 'done')
    return mine && value.key !== me?.key ? undefined : { kind: 'done', result: value.result ?? null };
  if (value.status === 'free' || mine) return { kind: 'free', version };
  const [owner] = (await host.others.list({ id: value.task, limit: 1 })).heads;
  const phase = owner?.summary.createdAt === value.createdAt ? owner.summary.phase : 'deleted';
  const ended = phase === 'deleted' || ((phase === 'done' || phase === 'cancelled') && owner?.cue.wakeAt === null);
  // If the owner has published its outcome since the entry was read, the version is out of date and taking it fails.
  return ended ? { kind: 'orphan', version, task: value.task } : { kind: 'taken', task: value.task };
}

export async function onceIsOpen(host: Host, once: string): Promise<boolean> {
  return (await lookUpOnce(host, once))?.kind === 'taken';
}

/** Always writes, even over its own claim, so that a release which is under way fails its version check. */
export function takeOnce(host: Host, once: string, version: number, me: Owner): Promise<boolean> {
  return host.others.putEntry(SPACE, once, { ...me, status: 'open' }, version);
}

/** Copies the effect's outcome to the register, if the claim there is this effect's. */
export async function publishOnce(host: Host, effect: EffectState): Promise<void> {
  const { once = '' } = effect;
  for (;;) {
    const entry = await host.others.getEntry(SPACE, once);
    const value = entry?.value as Once | undefined;
    if (!entry || value?.status !== 'open' || value.key !== effect.key || effect.status === 'intent') return;
    const outcome = { ...value, status: effect.status === 'done' ? 'done' : 'free', result: effect.result };
    if (await host.others.putEntry(SPACE, once, outcome, entry.version)) return;
  }
}
