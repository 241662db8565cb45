// Calls in both directions over a pair of pipes, as lines of JSON. The messages of one tick go in few writes.
import type { Readable } from 'node:stream';
import { Damaged, HoldLost, messageOf, Refusal, StoreUnavailable } from '../base/errors.ts';
import { NO_REPLY } from './messages.ts';

type Fault = Partial<Pick<Refusal, 'status' | 'remedy' | 'details' | 'stack'>> & { name: string; message: string };
type Message = { call: string; id?: number; args: unknown[] } | { id: number; value?: unknown; fault?: Fault };

const LONGEST_BATCH = 1 << 20;
/** With all tasks in one batch, the daemon and the runner would take turns instead of working side by side. */
const MOST_IN_BATCH = 16;

function faultOf(error: unknown): Fault {
  const { name = 'Error', stack, status, remedy, details } = Object(error) as Partial<Refusal>;
  return { name, message: messageOf(error), stack, status, remedy, details };
}

function errorOf({ name, message, stack, status = 500, remedy = '', details }: Fault): Error {
  if (name === 'Refusal') return new Refusal(status, message, remedy, details);
  const Kind = { StoreUnavailable, HoldLost, Damaged }[name] ?? Error;
  return Object.assign(new Kind(message), { stack });
}

function onLines(input: Readable | undefined, take: (line: string) => void): void {
  let parts: Buffer[] = [];
  input?.on('data', (chunk: Buffer) => {
    let from = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, from)) {
      const line = parts.length > 0 ? Buffer.concat([...parts, chunk.subarray(from, end)]) : chunk.subarray(from, end);
      parts = [];
      from = end + 1;
      take(line.toString());
    }
    if (from < chunk.length) parts.push(chunk.subarray(from));
  });
}

/** Returns the other side's calls. `local` is asked for this side's at each message, which also shows that one came. */
export function openChannel<Remote extends object>(
  input: Readable | undefined,
  write: (text: string) => void,
  local: () => object,
): Remote {
  const awaited = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  let lastId = 0;
  let batch = '';
  let messages = 0;
  let due = false;

  function flush(): void {
    const text = batch;
    batch = '';
    messages = 0;
    if (text) write(text);
  }

  function send(message: Message, urgent = false): void {
    const line = `${JSON.stringify(message)}\n`;
    if (batch.length + line.length > LONGEST_BATCH) flush();
    batch += line;
    if (urgent || ++messages >= MOST_IN_BATCH) flush();
    else if (!due) {
      due = true;
      setImmediate(() => {
        due = false;
        flush();
      });
    }
  }

  async function answer(id: number, run: () => unknown): Promise<void> {
    try {
      send({ id, value: await run() });
    } catch (error) {
      send({ id, fault: faultOf(error) });
    }
  }

  onLines(input, (line) => {
    const message = JSON.parse(line) as Message;
    const calls = local() as Record<string, (...args: unknown[]) => unknown>;
    if ('call' in message) {
      const run = (): unknown => calls[message.call]?.(...message.args);
      return message.id === undefined ? void run() : void answer(message.id, run);
    }
    const caller = awaited.get(message.id);
    awaited.delete(message.id);
    if (message.fault) caller?.reject(errorOf(message.fault));
    else caller?.resolve(message.value);
  });

  const caller =
    (call: keyof typeof NO_REPLY) =>
    (...args: unknown[]): unknown =>
      NO_REPLY[call]
        ? send({ call, args }, NO_REPLY[call] === 'urgent')
        : new Promise((resolve, reject) => {
            send({ call, id: ++lastId, args });
            awaited.set(lastId, { resolve, reject });
          });
  return new Proxy({} as Remote, { get: (_target, name) => caller(name as keyof typeof NO_REPLY) });
}
