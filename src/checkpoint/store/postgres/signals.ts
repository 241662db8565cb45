// LISTEN and NOTIFY. A signal only makes another daemon look sooner: polling finds whatever a lost one would have told.
import pg from 'pg';
import { ask, clientConfig, type Database, socketOf } from './database.ts';

export type Signal =
  /** `state` names the state/ folder in which the sender wrote the task's state.json. */
  | { kind: 'task'; id: string; state?: string }
  | { kind: 'entry'; space: string }
  | { kind: 'poll' }
  /** The daemon `to` has a request to answer, or an answer to collect. */
  | { kind: 'relay'; to: string };

export interface Signals {
  /** Resolves after the first try. From then on it connects again whenever it must. */
  listen(): Promise<void>;
  /** To the other daemons. */
  send(signal: Signal): void;
  /** Sends what is left, and stops listening. */
  close(): Promise<void>;
}

const CHANNEL = 'stepledger';
/** A payload must be under 8,000 bytes. */
const PAYLOAD_BYTES = 7000;
const GATHER_MS = 20;
const RECONNECT_MS = 500;
const PING_MS = 10_000;

function pack(from: string, signals: Iterable<string>): string[] {
  const groups: string[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const signal of signals) {
    const fitting = Buffer.byteLength(signal) < PAYLOAD_BYTES ? signal : '{"kind":"poll"}';
    const bytes = Buffer.byteLength(fitting) + 1;
    if (size + bytes > PAYLOAD_BYTES) {
      groups.push([]);
      size = 0;
    }
    groups.at(-1)?.push(fitting);
    size += bytes;
  }
  return groups.map((group) => `{"from":${JSON.stringify(from)},"signals":[${group.join(',')}]}`);
}

/** Anyone who can connect can notify on the channel, so a payload that is not ours is passed over. */
function unpack(payload: string | undefined, self: string): Signal[] {
  try {
    const { from, signals } = JSON.parse(payload ?? '') as { from: string; signals: Signal[] };
    return from === self ? [] : signals.filter((signal) => signal.kind);
  } catch {
    return [];
  }
}

export function createSignals(
  url: string,
  database: Database,
  daemonId: string,
  hear: (signal: Signal) => void,
): Signals {
  const outbox = new Set<string>();
  let gathering: NodeJS.Timeout | undefined;
  let watching: NodeJS.Timeout | undefined;
  let listener: pg.Client | undefined;
  let closed = false;

  // NOTIFY holds a lock on the whole database until its transaction commits. Inside a commit's statement it would
  // make every daemon's syncs take turns, so signals go by themselves, gathered.
  async function flush(): Promise<void> {
    const payloads = pack(daemonId, outbox);
    outbox.clear();
    if (payloads.length === 0) return;
    const text = `select pg_notify('${CHANNEL}', payload) from unnest($1::text[]) as payload`;
    await database.query({ text, values: [payloads] }).catch(() => {});
  }

  function gather(): void {
    gathering ??= setTimeout(async () => {
      await flush();
      gathering = undefined;
      if (outbox.size > 0 && !closed) gather();
    }, GATHER_MS);
  }

  async function listen(): Promise<void> {
    const client = new pg.Client(clientConfig(url));
    listener = client;
    const drop = (): void => {
      if (listener !== client) return;
      listener = undefined;
      socketOf(client).destroy();
      clearTimeout(watching);
      if (!closed) watching = setTimeout(listen, RECONNECT_MS);
    };
    // Repeating the LISTEN finds a connection that died without a word.
    const subscribe = async (): Promise<void> => {
      await ask(client, { text: `listen ${CHANNEL}` });
      if (listener === client && !closed) watching = setTimeout(() => subscribe().catch(drop), PING_MS);
    };
    client.on('error', drop).on('notification', ({ payload }) => unpack(payload, daemonId).forEach(hear));
    await client.connect().then(subscribe).catch(drop);
  }

  return {
    listen,
    send(signal) {
      if (closed) return;
      outbox.add(JSON.stringify(signal));
      gather();
    },
    async close() {
      closed = true;
      clearTimeout(gathering);
      clearTimeout(watching);
      if (listener) {
        const socket = socketOf(listener);
        void listener.end();
        socket.destroySoon();
      }
      await flush();
    },
  };
}
