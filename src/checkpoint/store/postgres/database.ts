// Connections, and what their failures mean. Everything is sent as one self-contained statement, never as an open
// transaction: a daemon that is stopped half way then holds no lock, and a pooler may hand out any connection.
import type { Socket } from 'node:net';
import pg from 'pg';
import { StoreUnavailable } from '../../../base/errors.ts';
import { checkUrl, hidePassword } from './url.ts';

export interface Statement {
  text: string;
  values?: unknown[];
  /** The values to use if it is sent a second time, when it must know that the first may have taken effect. */
  valuesAgain?: () => unknown[];
  /** How many seconds of silence mean that the database is out of reach. */
  patience?: number;
}

export interface Database {
  /** Which database it is, without the password. */
  readonly name: string;
  /** It is sent once more if its connection broke, so it must be safe to repeat. Throws StoreUnavailable. */
  query<Row>(statement: Statement): Promise<Row[]>;
  close(): Promise<void>;
}

export const PATIENCE_SECONDS = 5;
/** The slowest that a large statement is expected to be sent and stored. */
const CHARACTERS_A_SECOND = 2_000_000;

/** SQLSTATE: connection, rollback, resources, operator, I/O; a standby; a lock timeout; a lease that was removed. */
const PASSING = /^(08|40|53|57|58|25006|55P03|23503)/;

const PREPARE_SESSION = `
  select set_config('default_transaction_isolation', 'read committed', false),
         case when current_setting('synchronous_commit') = 'off' then set_config('synchronous_commit', 'on', false) end`;

const TRUST =
  "Unlike psql, this driver verifies the certificate under sslmode=require too. Give the server's CA in the URL, as " +
  'sslrootcert=/path/to/ca.pem, or add uselibpqcompat=true to encrypt without verifying.';

class Silence extends Error {}

export const clientConfig = (url: string): pg.ClientConfig => ({
  connectionString: url,
  fallback_application_name: 'stepledger',
  connectionTimeoutMillis: PATIENCE_SECONDS * 1000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
});

export const socketOf = (client: pg.ClientBase): Socket => (client as pg.Client).connection.stream as Socket;

/** It counts ticks, not time: after a step has kept this thread busy, the reply may only be waiting to be read. */
export function ask<Row>(client: pg.ClientBase, { text, values, patience }: Statement): Promise<Row[]> {
  const size = values?.reduce<number>((sum, value) => sum + (typeof value === 'string' ? value.length : 0), 0) ?? 0;
  const limit = (patience ?? PATIENCE_SECONDS) + Math.floor(size / CHARACTERS_A_SECOND);
  return new Promise((resolve, reject) => {
    let heard = socketOf(client).bytesRead;
    let silent = 0;
    const timer = setInterval(() => {
      const { bytesRead } = socketOf(client);
      silent = bytesRead === heard ? silent + 1 : 0;
      heard = bytesRead;
      if (silent < limit) return;
      clearInterval(timer);
      reject(new Silence(`no answer for ${limit} s`));
    }, 1000);
    client.query(text, values as unknown[], (error, result) => {
      clearInterval(timer);
      if (error) reject(error);
      else resolve(result.rows as Row[]);
    });
  });
}

const passes = (error: unknown): boolean => !(error instanceof pg.DatabaseError) || PASSING.test(error.code ?? '');

export function openDatabase(url: string, connections: number): Database {
  checkUrl(url);
  const name = hidePassword(url);
  const pool = new pg.Pool({ ...clientConfig(url), max: connections, idleTimeoutMillis: 30_000 });
  const prepared = new WeakSet<pg.PoolClient>();
  // A broken connection shows in the statement that meets it. Unheard, these events would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => {
    client.on('error', () => {});
    // Waiting for a database that does not answer to close its side would keep the process alive.
    socketOf(client).once('finish', () => socketOf(client).destroy());
  });

  // The driver's error is not kept as a cause: it can refer to the client, which knows the password.
  const unavailable = (error: unknown): StoreUnavailable => {
    const { message, code } = error as NodeJS.ErrnoException;
    const remedy = /certificate|^ERR_TLS_CERT/i.test(`${code ?? ''} ${message}`)
      ? TRUST
      : 'Check that it is running and that the URL is right.';
    return new StoreUnavailable(`The database ${name} cannot be used now (${message || code}). ${remedy}`);
  };

  async function send<Row>(statement: Statement, again: boolean): Promise<Row[]> {
    const client = await pool.connect().catch((error) => {
      throw unavailable(error);
    });
    try {
      if (!prepared.has(client)) await ask(client, { text: PREPARE_SESSION, patience: statement.patience });
      prepared.add(client);
      const rows = await ask<Row>(client, statement);
      client.release();
      return rows;
    } catch (error) {
      client.release(true);
      if (!passes(error)) throw new Error(`The database ${name} refused a statement: ${(error as Error).message}`);
      if (again || error instanceof Silence) throw unavailable(error);
      return send({ ...statement, values: statement.valuesAgain?.() ?? statement.values }, true);
    }
  }

  return {
    name,
    query: (statement) => send(statement, false),
    async close() {
      if (!pool.ending) await pool.end();
    },
  };
}
