// Carries the outbox's notices to one channel, oldest first. Its delays are its own, so a dead channel delays no other.

import { messageOf, NotSent, RetryAfter } from '../../base/errors.ts';
import { isShared, type ServiceContext } from '../../checkpoint/store/service.ts';
import type { Channel } from '../../steps/define/channel-port.ts';
import { ReceiverFault } from '../failures.ts';
import { OUTBOX, type QueuedNotice, replaceNotice, type StoredNotice, storedNotice } from './stored.ts';

/** How long another daemon's claim is respected. Ending it early risks nothing: see `#send`. */
const CLAIM_LASTS = 60_000;
const LONGEST_BACKOFF = 60_000;
/** A notice that makes the receiver fail this often goes behind the others. */
const FAULTS_IN_A_ROW = 3;

export class Sender {
  /** Keys of the notices to send, in order, each with the faults that it has caused. */
  readonly #queue = new Map<string, number>();
  /** Refused for good. They stay in the outbox for the next start or reload, when the config may have been mended. */
  readonly #refused = new Set<string>();
  /** How a send ended, until the store has taken it. */
  #unsaved: { stored: StoredNotice; notice: QueuedNotice } | undefined;
  #failures = 0;
  #notBefore = 0;

  constructor(
    private readonly context: ServiceContext,
    private channel: Channel,
    private readonly signal: AbortSignal,
  ) {}

  /** The config has been read again. With no channel, nothing more is sent. */
  use(channel: Channel | undefined): void {
    if (channel) this.channel = channel;
    else this.#queue.clear();
    this.#refused.clear();
    this.#notBefore = 0;
  }

  add(key: string): void {
    if (!this.#queue.has(key) && !this.#refused.has(key)) this.#queue.set(key, 0);
  }

  forget(key: string): void {
    this.#queue.delete(key);
    this.#refused.delete(key);
  }

  wake(): void {
    if (this.#due()) this.context.jobs.run(`Notifying "${this.channel.name}"`, () => this.#round());
  }

  #due(): boolean {
    return this.#queue.size > 0 && this.context.clock.elapsed() >= this.#notBefore && !this.context.jobs.closed;
  }

  async #round(): Promise<void> {
    await this.#save();
    for (const key of [...this.#queue.keys()]) {
      while (this.#due() && this.#queue.has(key) && (await this.#send(key))) await this.#save();
    }
  }

  async #save(): Promise<void> {
    if (this.#unsaved) await replaceNotice(this.context.store.entries, this.#unsaved.stored, this.#unsaved.notice);
    this.#unsaved = undefined;
  }

  /** Deals with the notice's next part, and leaves what is to be stored in `#unsaved`. False to pass the notice by. */
  async #send(key: string): Promise<boolean> {
    const { store, clock, log } = this.context;
    const entry = await store.entries.get(OUTBOX, key);
    const stored = entry && storedNotice(entry);
    if (!stored?.notice.message) return this.#queue.delete(key);

    const { claimedAt, ...notice } = stored.notice;
    const parts = this.channel.split(stored.notice.message);
    const part = parts[notice.sent];
    const about = { channel: notice.channel, notice: stored.notice.message.title };
    const advanced = (): QueuedNotice =>
      notice.sent + 1 < parts.length
        ? { ...notice, sent: notice.sent + 1 }
        : { channel: notice.channel, at: clock.now(), sent: parts.length };
    const resends = this.channel.ifUnknown === 'resend';

    if (claimedAt !== undefined && isShared(store) && Math.abs(clock.now() - claimedAt) < CLAIM_LASTS) return false;
    // A claim that was left behind means that the part may have gone. Only a receiver that drops repeats gets it again.
    if (!part || (claimedAt !== undefined && !resends)) {
      log.warn(about, 'A daemon stopped while sending a notice. It may have arrived, so it is not sent again.');
      this.#unsaved = { stored, notice: advanced() };
      return true;
    }

    // The claim is made only once the receiver is reached, so a crash while the channel is down loses nothing.
    let claimed: StoredNotice | undefined;
    let claiming: Promise<void> | undefined;
    const claim = async (): Promise<void> => {
      claimed = await replaceNotice(store.entries, stored, { ...notice, claimedAt: clock.now() });
      if (!claimed) throw new RetryAfter(0, 'Another daemon is sending it');
    };
    const beforeSend = (): Promise<void> => (claiming = claim());
    let next: QueuedNotice;
    try {
      await this.channel.deliver(part, { key: `${key}-${notice.sent + 1}`, signal: this.signal, beforeSend });
      this.#failures = 0;
      next = advanced();
    } catch (error) {
      await claiming?.catch(() => {});
      if (claiming && !claimed && error instanceof RetryAfter) return true;
      // A receiver that reports its own fault has most likely dropped the notice, and silence would be the worse harm.
      const certain = !claimed || error instanceof NotSent || error instanceof RetryAfter;
      const again = certain || resends || error instanceof ReceiverFault;
      log.warn(about, `${messageOf(error)} ${again ? this.#postpone(key, error) : 'The notice is not sent again.'}`);
      next = again ? notice : advanced();
    }
    if (claimed) this.#unsaved = { stored: claimed, notice: next };
    return true;
  }

  /** Returns a sentence for the log. */
  #postpone(key: string, error: unknown): string {
    if (error instanceof NotSent && !error.retry) {
      this.#queue.delete(key);
      this.#refused.add(key);
      return 'The notice will be tried again when the daemon next starts or reloads.';
    }
    const faults = (this.#queue.get(key) ?? 0) + (error instanceof ReceiverFault ? 1 : 0);
    if (faults >= FAULTS_IN_A_ROW) this.#queue.delete(key);
    this.#queue.set(key, faults % FAULTS_IN_A_ROW);
    const backoff = Math.min(LONGEST_BACKOFF, 1000 * 2 ** this.#failures++);
    this.#notBefore = this.context.clock.elapsed() + (error instanceof RetryAfter ? Math.max(error.ms, 1000) : backoff);
    return 'The notice will be tried again.';
  }
}
