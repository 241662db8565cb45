// What the PostgreSQL tests share. Stores come from dist/, because the lease's thread needs compiled code.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { systemClock } from '../../dist/base/clock.js';
import { silentLog } from '../../dist/base/log.js';
import { realDisk } from '../../dist/checkpoint/store/disk.js';
import { openPostgresStore } from '../../dist/checkpoint/store/postgres/store.js';
import { makeHome } from '../support/home.js';
import { startPostgres } from '../support/postgres.js';

export const PARTS = { disk: realDisk, clock: systemClock, log: silentLog };

/**
 * One server for the enclosing suite. The object is filled in before its first test. Tests kill processes and not the
 * machine, so syncs would change nothing but the time.
 */
export function usePostgres() {
  const postgres = {};
  beforeAll(async () => void Object.assign(postgres, await startPostgres({ settings: { fsync: 'off' } })));
  afterAll(() => postgres.remove?.());
  return postgres;
}

/** An empty database and a home. `open()` gives a store on them, as daemon d1, d2 and so on. */
export async function makeCluster(postgres, files) {
  const url = await postgres.database();
  const home = makeHome(files);
  let opened = 0;
  async function open(options) {
    const daemonId = `d${++opened}`;
    const store = await openPostgresStore({ ...PARTS, url, home: home.dir, leaseMs: 60_000, daemonId, ...options });
    onTestFinished(() => store.close());
    return store;
  }
  return { url, home, open };
}

/** The events that a store emits from now on. */
export function eventsOf(store) {
  const events = [];
  store.watch((event) => events.push(event));
  return events;
}

/** A TCP proxy in front of the database, which fails as a network does. */
export async function startProxy(url) {
  const target = new URL(url);
  const sockets = new Set();
  let losing;
  let mode = 'open';
  const server = createServer((client) => {
    if (mode === 'cut') return client.destroy();
    const database = connect(Number(target.port), target.hostname);
    let doomed;
    for (const socket of [client, database]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {});
      socket.on('close', () => {
        sockets.delete(socket);
        client.destroy();
        database.destroy();
      });
    }
    client.on('data', (bytes) => {
      if (losing && bytes.includes(losing.text)) [doomed, losing] = [losing, undefined];
      if (mode === 'open') database.write(bytes);
    });
    database.on('data', (bytes) => {
      if (!doomed) return mode === 'open' && client.write(bytes);
      proxy.lost++;
      if (doomed.thenCut) proxy.set('cut');
      client.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: url.replace(`:${target.port}/`, `:${server.address().port}/`),
    /** How many replies it has dropped. */
    lost: 0,
    /** The next statement that holds this text is carried out, and its connection breaks in place of the reply. */
    loseReplyTo(text, { thenCut = false } = {}) {
      losing = { text, thenCut };
    },
    /** `open`; `cut`, which breaks connections; or `silent`, which swallows all that is sent. */
    set(next) {
      mode = next;
      if (mode !== 'silent') for (const socket of sockets) socket.destroy();
    },
  };
  onTestFinished(() => {
    proxy.set('cut');
    server.close();
  });
  return proxy;
}
