// Finds the daemon that serves a place.
import { hostname } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { realDisk } from '../checkpoint/store/disk.ts';
import { findOwner } from '../checkpoint/store/file/lock.ts';
import { findDatabaseDaemons } from '../checkpoint/store/postgres/home-marker.ts';
import type { HealthReply } from '../http/types.ts';
import { Client, Refused, Unreachable } from './client.ts';
import { Failure } from './failure.ts';
import type { Place } from './place.ts';

export interface Found {
  client: Client;
  health: HealthReply;
}

/** A live process holds the home and gives no answer. */
export class Unanswered extends Failure {
  override readonly name = 'Unanswered';
}

/** As `only`, it opens a home and runs no step, because no task can have this id. */
export const NO_TASK = '-';

const HEALTH_PATIENCE = 5000;
/** Longer than a daemon takes to drain. */
const OWNER_PATIENCE = 15_000;
const LOOPBACK = /^(127\.|localhost$|\[::1\]$)/;
const ANY_ADDRESS = /^(0\.0\.0\.0|\[::\])$/;

export async function reach(url: string, place: Place): Promise<Found> {
  const client = new Client(url, place.token);
  const health = await client.get<HealthReply>('/health', { patience: HEALTH_PATIENCE, alsoFine: 503 });
  if (!health?.status) throw new Refused(200, `${url} does not answer as stepledger does.`, 'Check the address.');
  return { client, health };
}

/** The address at which this machine reaches a daemon, if it can. */
function addressOf({ host, url }: { host: string; url?: string }): string | undefined {
  if (!url) return undefined;
  const address = new URL(url);
  const here = host === hostname();
  if (ANY_ADDRESS.test(address.hostname)) address.hostname = here ? '127.0.0.1' : host;
  return here || !LOOPBACK.test(address.hostname) ? address.origin : undefined;
}

async function tryToReach(daemon: { host: string; url?: string }, place: Place): Promise<Found | undefined> {
  const url = addressOf(daemon);
  try {
    return url ? await reach(url, place) : undefined;
  } catch (error) {
    if (error instanceof Unreachable || error instanceof Refused) return undefined;
    throw error;
  }
}

const isServing = ({ health }: Found): boolean => health.status !== 'stopping' && health.only !== NO_TASK;

/** An owner that is starting, stopping, or only there for another command is waited for. */
async function findFolderDaemon(place: Place, patience: number): Promise<Found | undefined> {
  const deadline = performance.now() + patience;
  for (;;) {
    const owner = await findOwner(place.home);
    if (!owner) return undefined;
    const found = await tryToReach(owner, place);
    if (found && isServing(found)) return found;
    if (performance.now() > deadline) {
      throw new Unanswered(
        `Process ${owner.pid} on ${owner.host} holds ${place.home}, but does not answer${owner.url ? ` at ${owner.url}` : ''}.`,
        `It may be starting, stopping, suspended, busy, or on another machine. There, \`kill -CONT ${owner.pid}\` wakes it, and \`kill -9 ${owner.pid}\` loses no finished step.`,
      );
    }
    await delay(100);
  }
}

async function findDatabaseDaemon(place: Place): Promise<Found | undefined> {
  const daemons = place.databaseUrl
    ? await (await import('../checkpoint/store/postgres/daemons.ts')).listDaemons(place.databaseUrl)
    : findDatabaseDaemons(realDisk, place.home);
  const nearestFirst = daemons.toSorted((a, b) => Number(b.host === hostname()) - Number(a.host === hostname()));
  let partial: Found | undefined;
  for (const daemon of nearestFirst) {
    const found = await tryToReach(daemon, place);
    // A dead daemon's port may have gone to one that serves something else.
    if (!found || !isServing(found) || (found.health.id ?? daemon.id) !== daemon.id) continue;
    if (!found.health.only) return found;
    partial = found;
  }
  // Knowing the database, a command can join it, which is better than leaning on another command's daemon.
  return place.databaseUrl ? undefined : partial;
}

/** Undefined if no daemon is there. `patience` is how long a folder's owner may take to answer or to leave. */
export async function findDaemon(place: Place, patience = OWNER_PATIENCE): Promise<Found | undefined> {
  if (place.url) return reach(place.url, place);
  return (place.databaseUrl ? undefined : await findFolderDaemon(place, patience)) ?? findDatabaseDaemon(place);
}
