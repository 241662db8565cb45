// Lets the kernel say whether a process lives. Each listens on a socket of its own, with a name that is never used
// again: a stopped or busy process still takes connections there, and a dead one cannot.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { hostname, tmpdir, uptime } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../../base/errors.ts';
import { checksumOf } from '../checksum.ts';

const LONGEST_SOCKET_PATH = 100;
/** Ends the name of a socket that does not listen yet. */
export const UNREADY = '.new';

export interface Presence {
  name: string;
  withdraw(): void;
}

/** Names the running kernel, which containers on one machine share. A socket proves nothing beyond it. */
function bootId(): string {
  try {
    return checksumOf(fs.readFileSync('/proc/sys/kernel/random/boot_id'));
  } catch {
    return checksumOf(hostname());
  }
}

export const isLocal = (name: string): boolean => name.startsWith(`${bootId()}-`);

/** Where the socket is when the folder cannot hold one. The folder's identity is in it, so a copy finds nobody. */
function addressElsewhere(folder: string, name: string): string {
  const label = `stepledger-${checksumOf(String(fs.statSync(folder).ino))}-${name.slice(-12)}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${label}` : join(tmpdir(), label);
}

/** Node silently cuts a socket's path that is too long, so a long one goes through a descriptor of its folder. */
async function withAddress<T>(folder: string, name: string, use: (address: string) => Promise<T>): Promise<T> {
  const path = join(folder, name);
  if (process.platform !== 'win32' && Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return use(path);
  if (process.platform !== 'linux') throw Object.assign(new Error(`No socket can be at ${path}`), { code: 'ENOTSUP' });
  const fd = fs.openSync(folder, 'r');
  try {
    return await use(`/proc/self/fd/${fd}/${name}`);
  } finally {
    fs.closeSync(fd);
  }
}

function listen(path: string): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).unref();
  return new Promise((resolve, reject) => {
    server.on('error', reject).listen({ path, exclusive: true, writableAll: true }, () => resolve(server));
  });
}

/** Shows this process in the folder. Undefined if another cleared the socket before it was ready: try again. */
export async function appear(folder: string): Promise<Presence | undefined> {
  const name = `${bootId()}-${process.pid}-${randomBytes(6).toString('hex')}`;
  const path = join(folder, name);
  let server = await withAddress(folder, name + UNREADY, listen).catch(() => undefined);
  try {
    // It gets its name only once it listens, so a named socket that refuses is dead for good.
    if (server) fs.renameSync(path + UNREADY, path);
    else {
      server = await listen(addressElsewhere(folder, name));
      fs.writeFileSync(path, '');
    }
  } catch (error) {
    server?.close();
    if (server && codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
  return {
    name,
    withdraw() {
      server.close();
      fs.rmSync(path, { force: true });
    },
  };
}

function knock(address: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket = connect(address, () => {
      socket.destroy();
      resolve(undefined);
    }).on('error', (error) => resolve(codeOf(error)));
  });
}

function pidLives(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** For a local name. Any doubt counts as alive. */
export async function isAlive(folder: string, name: string): Promise<boolean> {
  const marker = fs.lstatSync(join(folder, name), { throwIfNoEntry: false });
  if (!marker) return false;
  const code = await (marker.isSocket() ? withAddress(folder, name, knock) : knock(addressElsewhere(folder, name)));
  if (code === 'ENOENT') return false;
  if (code !== 'ECONNREFUSED') return true;
  // macOS also refuses when a stopped listener's queue is full.
  return process.platform === 'darwin' && pidLives(Number(name.split('-')[1])) && marker.birthtimeMs > bootTime();
}

const bootTime = (): number => Date.now() - uptime() * 1000;
