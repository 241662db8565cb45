// What one attempt writes to its task's log: masked, in whole lines, and past the cap only the head and the tail.
import { randomBytes } from 'node:crypto';
import { iso } from '../../base/clock.ts';
import { traceOf } from '../../base/trace.ts';
import { type LogBlock, type LogEntry, PART_BYTES } from '../../checkpoint/logs.ts';
import type { Host } from './host.ts';

type Stream = LogBlock['stream'];

/** Bytes of text kept at each end. */
const END_BYTES = 5 * 2 ** 20;
/** The tail goes to the daemon at most this often and this fast, so that a flood costs it no more than a steady writer. */
const TAIL_EVERY = 500;
const TAIL_BYTES_A_MS = 1000;
/** A longer line is broken. */
const LONGEST_LINE = 64 * 1024;
/** A line that is still unfinished after this long is shown as it is: it may say what a command hangs on. */
const UNFINISHED_FOR = 5000;

export interface Writer {
  /** Returns the piece as far as it can be shown, masked. */
  write(piece: string): string;
  end(): string;
}

interface Slice {
  slice: number;
  bytes: number;
  unsent: LogBlock[];
}

export class AttemptLog {
  readonly #writers = new Map<Stream, Writer>();
  #headBytes = 0;
  #tail: { key: string; slices: Slice[]; bytes: number; cut: number; told: number; dueAt: number } | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Pick<Host, 'clock' | 'secrets' | 'output'>,
    private readonly id: string,
    private readonly source: Pick<LogBlock, 'step' | 'attempt'>,
  ) {}

  /** For one source of text that comes in pieces, such as a command's output. */
  writer(stream: Stream): Writer {
    const mask = this.host.secrets.stream();
    let line = '';
    let timer: NodeJS.Timeout | undefined;
    const finishLine = (): void => {
      if (line) this.#add(stream, line.replace(/\r$/, ''));
      line = '';
    };
    const take = (piece: string): string => {
      clearTimeout(timer);
      // A progress bar draws over its line with a carriage return. One at the very end may have a line feed to come.
      const text = (line + piece).replace(/\r\n|\r(?!$)/g, '\n');
      const end = text.lastIndexOf('\n');
      line = text.slice(end + 1);
      if (end >= 0) this.#add(stream, text.slice(0, end));
      if (line.length >= LONGEST_LINE) finishLine();
      if (line) timer = setTimeout(finishLine, UNFINISHED_FOR).unref();
      return piece;
    };
    return {
      write: (piece) => take(mask(piece)),
      end: () => {
        const rest = take(mask('', true));
        finishLine();
        this.#sendTail();
        return rest;
      },
    };
  }

  /** What the step's own code writes. Returns it masked. */
  print(stream: Stream, piece: string): string {
    const writer = this.#writers.get(stream) ?? this.writer(stream);
    this.#writers.set(stream, writer);
    return writer.write(piece);
  }

  failure(error: unknown): void {
    this.flush();
    this.print('log', `${traceOf(error)}\n`);
    this.flush();
  }

  flush(): void {
    for (const writer of this.#writers.values()) writer.end();
  }

  #add(stream: Stream, lines: string): void {
    const at = iso(this.host.clock.now());
    for (let from = 0; from <= lines.length; ) {
      const whole = lines.length - from <= LONGEST_LINE;
      const feed = whole ? lines.length : lines.lastIndexOf('\n', from + LONGEST_LINE);
      const end = feed >= from ? feed : from + LONGEST_LINE;
      this.#keep({ at, ...this.source, stream, text: lines.slice(from, end) });
      from = feed >= from ? end + 1 : end;
    }
  }

  #keep(block: LogBlock): void {
    const bytes = Buffer.byteLength(block.text) + 1;
    if (this.#headBytes + bytes <= END_BYTES && !this.#tail) {
      this.#headBytes += bytes;
      this.#send({ block });
      return;
    }
    // The first block goes at once, and holds the place for the note of what was left out.
    this.#tail ??= { key: randomBytes(6).toString('hex'), slices: [], bytes: 0, cut: 0, told: 0, dueAt: 0 };
    const tail = this.#tail;
    let last = tail.slices.at(-1);
    if (!last || last.bytes + bytes > PART_BYTES) {
      last = { slice: (last?.slice ?? 0) + 1, bytes: 0, unsent: [] };
      tail.slices.push(last);
    }
    last.unsent.push(block);
    last.bytes += bytes;
    tail.bytes += bytes;
    while (this.#headBytes + tail.bytes > 2 * END_BYTES) {
      const oldest = tail.slices.shift() as Slice;
      tail.bytes -= oldest.bytes;
      tail.cut += oldest.bytes;
    }
    const wait = tail.dueAt - performance.now();
    if (wait <= 0) this.#sendTail();
    else this.#timer ??= setTimeout(() => this.#sendTail(), wait).unref();
  }

  #sendTail(): void {
    const tail = this.#tail;
    if (!tail) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { key, slices, cut } = tail;
    if (cut > tail.told) {
      const text = `… ${cut} bytes are left out here: a log keeps the first and last 5 MiB of an attempt …`;
      const block = { at: iso(this.host.clock.now()), ...this.source, stream: 'log', text } as const;
      this.#send({ block, tail: { key, slice: (slices[0] as Slice).slice }, cut: true });
      tail.told = cut;
    }
    let sent = 0;
    for (const { slice, unsent } of slices) {
      for (const block of unsent.splice(0)) {
        this.#send({ block, tail: { key, slice } });
        sent += block.text.length;
      }
    }
    tail.dueAt = performance.now() + Math.max(TAIL_EVERY, sent / TAIL_BYTES_A_MS);
  }

  #send(entry: LogEntry): void {
    this.host.output(this.id, entry);
  }
}
