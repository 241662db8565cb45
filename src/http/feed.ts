// Server-sent events for any number of readers at the cost of one: a change is read and serialised once, and a reader
// that falls behind skips events rather than queueing them.
import type { ServerResponse } from 'node:http';

/** Changes that come within this many milliseconds of an event go out together in the next. */
const GATHER = 100;
const RETRY = 1000;

export interface Frame {
  bytes: Buffer;
  /** Sent in its place to a reader that has missed an event. By default the same. */
  catchUp?: Buffer;
  /** The stream ends after it. */
  last?: boolean;
}

export const eventOf = (data: unknown, name?: string): Buffer =>
  Buffer.from(`${name ? `event: ${name}\n` : ''}data: ${JSON.stringify(data)}\n\n`);

interface Reader {
  sent?: Buffer;
  owed?: Buffer;
}

export class Feed {
  readonly #readers = new Map<ServerResponse, Reader>();
  #changed = false;
  #busy = false;

  /** `read` gives the next event. If it throws, it is called again a little later. */
  constructor(
    private readonly read: () => Promise<Frame>,
    private readonly onEmpty: () => void,
  ) {}

  add(response: ServerResponse, first: Buffer): void {
    const reader: Reader = { sent: first };
    this.#readers.set(response, reader);
    response.on('drain', () => {
      if (!reader.owed) return;
      response.write(reader.owed);
      reader.sent = reader.owed;
      reader.owed = undefined;
    });
    response.once('close', () => this.remove(response));
    response.write(first);
  }

  remove(response: ServerResponse): void {
    const reader = this.#readers.get(response);
    if (!reader) return;
    reader.owed = undefined;
    this.#readers.delete(response);
    response.end();
    if (this.#readers.size === 0) this.onEmpty();
  }

  touch(): void {
    this.#changed = true;
    if (!this.#busy) this.#rest(0);
  }

  /** A comment line: it keeps proxies from closing a quiet stream, and finds readers that have vanished. */
  ping(): void {
    for (const response of this.#readers.keys()) if (!response.writableNeedDrain) response.write(':\n\n');
  }

  end(bytes?: Buffer): void {
    for (const response of this.#readers.keys()) response.end(bytes);
    this.#readers.clear();
    this.onEmpty();
  }

  #rest(ms: number): void {
    this.#busy = true;
    setTimeout(() => {
      this.#busy = this.#changed && this.#readers.size > 0;
      if (this.#busy) void this.#publish();
    }, ms).unref();
  }

  async #publish(): Promise<void> {
    this.#changed = false;
    const frame = await this.read().catch(() => undefined);
    if (!frame) this.#changed = true;
    else if (frame.last) this.end(frame.bytes);
    else this.#send(frame);
    this.#rest(frame ? GATHER : RETRY);
  }

  #send({ bytes, catchUp }: Frame): void {
    for (const [response, reader] of this.#readers) {
      if (response.writableNeedDrain) reader.owed = catchUp ?? bytes;
      // An event that needs no catching up is a whole state, and the same state twice tells nothing.
      else if (catchUp || !reader.sent?.equals(bytes)) {
        response.write(bytes);
        reader.sent = bytes;
      }
    }
  }
}
