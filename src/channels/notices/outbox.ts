// Keeps notices until their channel has them. Posting is one durable write, so no task ever waits for a channel.
import { createHash } from 'node:crypto';
import { isShared, type Service, type ServiceContext } from '../../checkpoint/store/service.ts';
import type { Channels, Message } from '../../steps/define/channel-port.ts';
import { Sender } from './sender.ts';
import { OUTBOX, replaceNotice, storedNotice } from './stored.ts';

const MINUTE = 60_000;
const DAY = 86_400_000;
/** How long a notice waits for a dead channel, and how long a finished one is remembered. */
const KEPT = { unsent: 7 * DAY, finished: DAY };
/**
 * A task that crashed just after posting posts again at the next start, however much later that is. So nothing is
 * forgotten until the daemon has been up for this long.
 */
const PRUNE_EVERY = 10 * MINUTE;
/** Other daemons' notices are theirs to send. They are looked at only now and then, in case one has died. */
const REREAD_EVERY = 5000;

export class Outbox implements Service {
  readonly #senders = new Map<string, Sender>();
  readonly #abort = new AbortController();
  #started = false;
  #stale = true;
  #readAt = Number.NEGATIVE_INFINITY;
  #prunedAt: number;

  constructor(
    private readonly context: ServiceContext,
    channels: Channels,
  ) {
    this.#prunedAt = context.clock.elapsed();
    this.use(channels);
  }

  /** A channel that stays keeps its sender, so that a notice which is on its way is not sent by two. */
  use(channels: Channels): void {
    for (const [name, sender] of this.#senders) {
      if (channels.names.includes(name)) continue;
      sender.use(undefined);
      this.#senders.delete(name);
    }
    for (const name of channels.names) {
      const sender = this.#senders.get(name) ?? new Sender(this.context, channels.get(name), this.#abort.signal);
      sender.use(channels.get(name));
      this.#senders.set(name, sender);
    }
    this.#stale = true;
    this.#readAt = Number.NEGATIVE_INFINITY;
  }

  /** Posting under the same key again changes nothing. */
  async post(about: string, channels: string[], message: Message): Promise<void> {
    const { store, clock } = this.context;
    for (const channel of channels) {
      const key = createHash('sha256').update(`${channel}\n${about}`).digest('hex').slice(0, 32);
      await replaceNotice(store.entries, { key, version: 0 }, { channel, at: clock.now(), message, sent: 0 });
      const sender = this.#senders.get(channel);
      sender?.add(key);
      if (this.#started) sender?.wake();
    }
  }

  tick(): void {
    const { clock, jobs } = this.context;
    this.#started = true;
    const elapsed = clock.elapsed();
    if (this.#stale && elapsed - this.#readAt >= REREAD_EVERY) {
      this.#readAt = elapsed;
      jobs.run('Reading the outbox', () => this.#read());
    }
    if (elapsed - this.#prunedAt >= PRUNE_EVERY) {
      this.#prunedAt = elapsed;
      jobs.run('Pruning the outbox', () => this.#prune());
    }
    for (const sender of this.#senders.values()) sender.wake();
  }

  changed(space = OUTBOX): void {
    if (space === OUTBOX && isShared(this.context.store)) this.#stale = true;
  }

  abort(): void {
    this.#abort.abort();
  }

  async #read(): Promise<void> {
    if (this.#senders.size === 0) return;
    this.#stale = false;
    try {
      const all = (await this.context.store.entries.list(OUTBOX)).map(storedNotice);
      const unsent = all.filter(({ notice }) => notice.message).sort((a, b) => a.notice.at - b.notice.at);
      for (const { key, notice } of unsent) this.#senders.get(notice.channel)?.add(key);
    } catch (error) {
      this.#stale = true;
      throw error;
    }
    for (const sender of this.#senders.values()) sender.wake();
  }

  async #prune(): Promise<void> {
    const { store, clock, log, jobs } = this.context;
    for (const { key, version, notice } of (await store.entries.list(OUTBOX)).map(storedNotice)) {
      const { channel, message, at } = notice;
      if (jobs.closed || clock.now() - at < (message ? KEPT.unsent : KEPT.finished)) continue;
      if (!(await store.entries.put(OUTBOX, key, undefined, version))) continue;
      this.#senders.get(channel)?.forget(key);
      if (message) log.error({ channel, notice: message.title }, 'A notice was dropped after seven days of trying');
    }
  }
}
