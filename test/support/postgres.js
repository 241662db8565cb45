// A real PostgreSQL, on a free port and in a temporary folder. The benchmarks use it too, so it imports no test runner.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import pg from 'pg';

export const PASSWORD = 'hunter2-s3cret';

const DEBIAN = '/usr/lib/postgresql';
const REMEDY = 'PostgreSQL was not found. Install it, or set POSTGRES_BIN to the folder that holds initdb.';

/** The folder of PostgreSQL's programs, if there is one. */
export function findPostgres() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const folders = [
    process.env.POSTGRES_BIN,
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(DEBIAN, version, 'bin')),
  ];
  return folders.find((folder) => folder && ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));
}

/** For `describe.skipIf`. Under CI it throws instead. */
export function lacksPostgres() {
  if (findPostgres()) return false;
  if (process.env.CI) throw new Error(REMEDY);
  console.warn(`Skipped: ${REMEDY}`);
  return true;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** PostgreSQL and Gitea refuse to run as root. */
export function unprivileged() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Runs one statement on a connection of its own, and returns the rows. */
export async function sql(url, text, values) {
  const client = new pg.Client({ connectionString: url });
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** Starts a server with default durability. The caller ends it with `remove()`. */
export async function startPostgres({ settings = {} } = {}) {
  const bin = findPostgres();
  if (!bin) throw new Error(REMEDY);
  const dir = mkdtempSync(join(tmpdir(), 'stepledger-pg-'));
  const data = join(dir, 'data');
  const user = { ...unprivileged(), cwd: dir };
  const passwordFile = join(dir, 'password');
  writeFileSync(passwordFile, PASSWORD);
  for (const path of user.uid ? [dir, passwordFile] : []) chownSync(path, user.uid, user.gid);
  const layout = ['-D', data, '-U', 'tester', '--pwfile', passwordFile, '-A', 'scram-sha-256', '-E', 'UTF8'];
  execFileSync(join(bin, 'initdb'), [...layout, '--locale', 'C', '--no-sync'], { ...user, stdio: 'pipe' });

  const port = await freePort();
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', lc_messages: 'C', ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  const urlOf = (name) => `postgres://tester:${PASSWORD}@127.0.0.1:${port}/${name}`;
  let server;
  let databases = 0;
  const running = () => server && server.exitCode === null && server.signalCode === null;

  async function start() {
    if (running()) return;
    server = spawn(join(bin, 'postgres'), ['-D', data, ...flags], { ...user, stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    await new Promise((resolve, reject) => {
      server.stderr.setEncoding('utf8').on('data', (text) => {
        said = (said + text).slice(-4000);
        if (said.includes('ready to accept connections')) resolve();
      });
      server.on('error', reject).on('exit', () => reject(new Error(`PostgreSQL did not start:\n${said}`)));
    });
  }

  /** As in a crash: no checkpoint, and recovery from the log at the next start. */
  async function stop() {
    if (!running()) return;
    server.kill('SIGQUIT');
    await once(server, 'exit');
  }

  const abandon = () => server?.kill('SIGQUIT');
  process.on('exit', abandon);
  await start();
  return {
    bin,
    port,
    pid: () => Number.parseInt(readFileSync(join(data, 'postmaster.pid'), 'utf8'), 10),
    start,
    stop,
    restart: () => stop().then(start),
    /** Makes an empty database, and returns its URL. */
    async database(options = '') {
      const name = `db${++databases}`;
      await sql(urlOf('postgres'), `create database ${name} ${options}`);
      return urlOf(name);
    },
    async remove() {
      await stop();
      process.off('exit', abandon);
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
