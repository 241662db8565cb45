// One daemon owns a home. On one machine the kernel settles who (liveness.ts). proper-lockfile's marker, which its
// holder keeps fresh, covers what sockets cannot: a holder on another machine that shares the folder.
import fs from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { codeOf } from '../../../base/errors.ts';
import { realDisk } from '../disk.ts';
import { diskFault } from '../disk-fault.ts';
import { appear, isAlive, isLocal, type Presence, UNREADY } from './liveness.ts';

const STALE = 10_000;
const REFRESH = 2000;
const ROUNDS = 40;

const ownerSchema = z.object({ pid: z.number(), host: z.string(), url: z.string().optional() });
const ownerFileSchema = ownerSchema.extend({ name: z.string().regex(/^[\w-]+$/) });
export type Owner = z.infer<typeof ownerSchema>;

export interface HomeLock {
  /** Tells commands where the owner listens. */
  announce(address: { url: string }): void;
  /** Never throws, and leaves alone a lock that has become another's. */
  release(): Promise<void>;
}

export class HomeLocked extends Error {
  override readonly name = 'HomeLocked';

  constructor(
    home: string,
    readonly owner: Owner | undefined,
  ) {
    const who = owner
      ? `pid ${owner.pid} on ${owner.host}${owner.url ? `, at ${owner.url}` : ''}`
      : 'it is still starting';
    super(`Another daemon already owns the home ${home} (${who}). Use that one, stop it, or choose another --home.`);
  }
}

function pathsOf(home: string) {
  const state = resolve(home, 'state');
  return { state, owners: join(state, '.owners'), owner: join(state, '.owner.json'), marker: join(state, '.lock') };
}
type Paths = ReturnType<typeof pathsOf>;

function readOwner(paths: Paths): z.infer<typeof ownerFileSchema> | undefined {
  try {
    return ownerFileSchema.parse(JSON.parse(fs.readFileSync(paths.owner, 'utf8')));
  } catch {
    return undefined;
  }
}

const refreshedAt = (paths: Paths): number | undefined => realDisk.stat(paths.marker)?.mtimeMs;

/** The home's live owner. It changes nothing, and works on a home that cannot be written. */
export async function findOwner(home: string): Promise<Owner | undefined> {
  const paths = pathsOf(home);
  const owner = readOwner(paths);
  if (!owner) return undefined;
  const alive = isLocal(owner.name)
    ? await isAlive(paths.owners, owner.name)
    : Math.abs(Date.now() - (refreshedAt(paths) ?? 0)) < STALE;
  return alive ? ownerSchema.parse(owner) : undefined;
}

/** Each starter shows itself before it looks for others, so of any two, at least one sees the other. */
async function standAlone(home: string, paths: Paths): Promise<Presence> {
  let rivals: string[] = [];
  for (let round = 1; round <= ROUNDS; round++) {
    const self = await appear(paths.owners);
    if (!self) continue;
    rivals = [];
    try {
      for (const name of fs.readdirSync(paths.owners).filter((other) => other !== self.name && isLocal(other))) {
        if (!(await isAlive(paths.owners, name))) fs.rmSync(join(paths.owners, name), { force: true });
        else if (!name.endsWith(UNREADY)) rivals.push(name);
      }
    } catch (error) {
      self.withdraw();
      throw error;
    }
    if (rivals.length === 0) return self;
    self.withdraw();
    const owner = readOwner(paths);
    if (owner && rivals.includes(owner.name)) throw new HomeLocked(home, ownerSchema.parse(owner));
    await sleep(Math.random() * 10 * round);
  }
  throw new HomeLocked(home, rivals[0] ? { pid: Number(rivals[0].split('-')[1]), host: hostname() } : undefined);
}

/** A marker from another boot or machine is given time to show that someone still refreshes it. */
async function clearOldMarker(home: string, paths: Paths): Promise<void> {
  const owner = readOwner(paths);
  const foreign = fs.readdirSync(paths.owners).filter((name) => !isLocal(name));
  const seen = refreshedAt(paths);
  if (seen !== undefined && (foreign.length > 0 || (owner && !isLocal(owner.name)))) {
    for (let left = Math.min(STALE, seen + STALE - Date.now()); left > 0; left -= 250) {
      await sleep(250);
      const now = refreshedAt(paths);
      if (now === undefined) break;
      if (now !== seen) throw new HomeLocked(home, owner && ownerSchema.parse(owner));
    }
  }
  if (seen !== undefined) realDisk.remove(paths.marker);
  for (const name of foreign) realDisk.remove(join(paths.owners, name));
  for (const name of fs.readdirSync(paths.state)) {
    if (/^\.owner\.json\.\d+$/.test(name)) realDisk.remove(join(paths.state, name));
  }
}

async function takeMarker(home: string, paths: Paths, self: Presence, onLost: (why: Error) => void): Promise<HomeLock> {
  const { lock } = (await import('proper-lockfile')).default;
  const me = { name: self.name, pid: process.pid, host: hostname() };
  const write = (more: object): void => realDisk.replace(paths.owner, `${JSON.stringify({ ...me, ...more })}\n`);
  const taken = (): boolean => (readOwner(paths)?.name ?? me.name) !== me.name;
  let released = false;
  let unlock: () => Promise<void>;

  // proper-lockfile removes the marker, on release and at exit, whoever holds it by then.
  const guarded = {
    ...fs,
    rmdirSync: (path: string) => taken() || fs.rmdirSync(path),
    rmdir: (path: string, done: fs.NoParamCallback) => (taken() ? done(null) : fs.rmdir(path, done)),
  };
  const take = async (): Promise<void> => {
    const options = { lockfilePath: paths.marker, stale: STALE, update: REFRESH, fs: guarded, onCompromised };
    unlock = await lock(paths.state, options);
  };
  /** Its default throws where nobody can catch. A marker that was only touched or deleted is taken again. */
  async function onCompromised(): Promise<void> {
    if (released) return;
    try {
      if (taken()) throw new HomeLocked(home, ownerSchema.safeParse(readOwner(paths)).data);
      realDisk.remove(paths.marker);
      await take();
    } catch (error) {
      onLost(error as Error);
    }
  }

  const release = async (): Promise<void> => {
    if (released) return;
    released = true;
    await unlock().catch(() => {});
    try {
      if (!taken()) realDisk.remove(paths.owner);
      self.withdraw();
    } catch {
      // The next start clears what is left.
    }
  };

  await take().catch((error) => {
    throw codeOf(error) === 'ELOCKED' ? new HomeLocked(home, ownerSchema.safeParse(readOwner(paths)).data) : error;
  });
  try {
    write({});
  } catch (error) {
    await release();
    throw error;
  }
  return { announce: ({ url }) => write({ url }), release };
}

/**
 * Takes the home, at once if its last owner is dead. Throws HomeLocked, which names a live owner, or StoreUnavailable.
 * `onLost` is called if a daemon on another machine takes the home while this one is frozen: write nothing after it.
 */
export async function lockHome(home: string, options: { onLost?: (why: Error) => void } = {}): Promise<HomeLock> {
  const paths = pathsOf(home);
  let self: Presence | undefined;
  try {
    fs.mkdirSync(paths.owners, { recursive: true });
    fs.accessSync(paths.state, fs.constants.W_OK);
    self = await standAlone(home, paths);
    await clearOldMarker(home, paths);
    return await takeMarker(home, paths, self, options.onLost ?? ((why) => process.emitWarning(why)));
  } catch (error) {
    self?.withdraw();
    throw diskFault(error, `write to the home ${resolve(home)}`);
  }
}
