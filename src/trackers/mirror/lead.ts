// Of the daemons that share a store, one at a time talks to a tracker.
import { iso } from '../../base/clock.ts';
import { fingerprint } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { MirrorConfig } from '../config.ts';
import type { MirrorContext } from './context.ts';
import { Kept, MIRRORS, type MirrorState } from './stored.ts';

/** Notes from when on the mirror takes these tasks, so that turning it on opens no issue for each task of the past. */
export async function begin({ store, clock }: MirrorContext, space: string, config: MirrorConfig): Promise<void> {
  const takes = fingerprint([config.types?.toSorted(), config.when ?? 'always']);
  for (;;) {
    const { value, version = 0 } = (await store.entries.get(MIRRORS, space)) ?? {};
    const state = value as unknown as MirrorState | undefined;
    if (state?.takes === takes) return;
    if (await store.entries.put(MIRRORS, space, { ...state, takes, began: iso(clock.now()) } as Json, version)) return;
  }
}

/** The mirror's entry, if this daemon has the lead or can take it. A leader keeps it for as long as its lease lasts. */
export async function lead({ store, daemonId }: MirrorContext, space: string): Promise<Kept<MirrorState> | undefined> {
  const entry = await store.entries.get(MIRRORS, space);
  const kept = entry && Kept.of<MirrorState>(store.entries, MIRRORS, entry);
  if (!kept || !store.relay || kept.value.leader === daemonId) return kept;
  const live = (await store.relay.daemons()).map(({ id }) => id);
  if (!live.includes(daemonId) || live.includes(kept.value.leader ?? '')) return undefined;
  await kept.save({ leader: daemonId });
  return kept;
}

/** For a daemon that lives on without this mirror. */
export async function leave({ store, daemonId }: MirrorContext, space: string): Promise<void> {
  const entry = await store.entries.get(MIRRORS, space);
  const kept = entry && Kept.of<MirrorState>(store.entries, MIRRORS, entry);
  if (kept?.value.leader === daemonId) await kept.save({ leader: undefined });
}
