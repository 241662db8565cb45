// The outbox as it is stored: one entry for each notice and channel. Add optional fields, and change none.
import type { Json } from '../../checkpoint/records.ts';
import type { Entries, Entry } from '../../checkpoint/store/store.ts';
import type { Message } from '../../steps/define/channel-port.ts';

export const OUTBOX = 'outbox';

export interface QueuedNotice {
  channel: string;
  /** When it was posted; once it is finished, when that was. */
  at: number;
  /** Absent once it is finished. The entry stays for a while, so that the same notice is not posted again. */
  message?: Message;
  /** How many of the message's parts are behind us. */
  sent: number;
  /** Set just before the next part leaves. */
  claimedAt?: number;
}

export interface StoredNotice {
  key: string;
  version: number;
  notice: QueuedNotice;
}

export const storedNotice = ({ key, version, value }: Entry): StoredNotice => ({
  key,
  version,
  notice: value as unknown as QueuedNotice,
});

/** Undefined if another daemon changed the entry first. */
export async function replaceNotice(
  entries: Entries,
  { key, version }: { key: string; version: number },
  notice: QueuedNotice,
): Promise<StoredNotice | undefined> {
  const stored = await entries.put(OUTBOX, key, JSON.parse(JSON.stringify(notice)) as Json, version);
  return stored ? { key, version: version + 1, notice } : undefined;
}
