// Runs in a thread of its own, with its own connection, so that a step which keeps the main thread busy costs no lease.
// SIGSTOP and kill -9 stop this thread too, which is what lets the lease run out.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { leaveProbes, missingProbes, removeProbes } from './mount-probe.ts';

export interface LeaseTerms {
  url: string;
  daemonId: string;
  leaseMs: number;
  /** Absent for a process that runs no tasks. */
  home?: string;
}

export type LeaseNews =
  /** It has a lease: its first, or a new one after another daemon ended the last. */
  | { kind: 'joined'; probes: string[] | null }
  /** The folders that an earlier daemon does not share with it; null while none has looked. */
  | { kind: 'checked'; unshared: string[] | null }
  /** It ended these daemons' leases, which freed these tasks. */
  | { kind: 'freed'; daemons: string[]; tasks: string[] }
  | { kind: 'failed'; message: string };

interface Renewed {
  unshared: string[] | null;
  first: boolean;
  expired: boolean;
  newcomers: { id: string; probes: string[] }[] | null;
}

const RENEW = `
  update stepledger.daemons me set expires_at = clock_timestamp() + $2::interval where id = $1
  returning unshared,
    not exists (select from stepledger.daemons where ordinal < me.ordinal and probes is not null and expires_at > now())
      as first,
    exists (select from stepledger.daemons where id <> me.id and expires_at < now()) as expired,
    (select json_agg(json_build_object('id', id, 'probes', probes)) from stepledger.daemons
     where ordinal > me.ordinal and probes is not null and unshared is distinct from '{}') as newcomers`;

/** After a restart of the database every lease looks dead, so each daemon gets one lease's time to come back. */
const END_EXPIRED = `
  with ended as (
    delete from stepledger.daemons where id in (
      select id from stepledger.daemons
      where greatest(expires_at, pg_postmaster_start_time() + $1::interval) < now() for update skip locked)
    returning id)
  select array(select id from ended) as daemons,
         array(select id from stepledger.tasks where holder = any (array(select id from ended))) as tasks`;

const RECORD_CHECK = `update stepledger.daemons set unshared = $2 where id = $1 and unshared is distinct from '{}'`;

// Node 20 has no navigator, and the driver then loads all of fetch to learn where it runs: megabytes, kept for good.
if (!('navigator' in globalThis)) Object.assign(globalThis, { navigator: { userAgent: 'Node.js' } });
const { openDatabase, PATIENCE_SECONDS } = await import('./database.ts');

const { url, daemonId, leaseMs, home } = workerData as LeaseTerms;
const lease = `${leaseMs} milliseconds`;
// A connection that has died in silence is given up in time to renew on another.
const patience = Math.min(PATIENCE_SECONDS, Math.max(2, Math.floor(leaseMs / 3000)));
const database = openDatabase(url, 1);
const query = <Row>(text: string, ...values: unknown[]) => database.query<Row>({ text, values, patience });
const tell = (news: LeaseNews): void => parentPort?.postMessage(news);

async function join(): Promise<void> {
  const probes = home === undefined ? null : leaveProbes(home, daemonId);
  await database.query({ text: 'select stepledger.join($1, $2, $3)', values: [daemonId, lease, probes] });
  tell({ kind: 'joined', probes });
}

/** Returns whether this daemon's folders are known to be the shared ones. Only such a daemon judges others'. */
async function checkFolders(home: string, { unshared, first, newcomers }: Renewed): Promise<boolean> {
  if (unshared?.length !== 0) {
    if (!first) {
      tell({ kind: 'checked', unshared });
      return false;
    }
    await query(RECORD_CHECK, daemonId, []);
  }
  for (const { id, probes } of newcomers ?? []) await query(RECORD_CHECK, id, missingProbes(home, id, probes));
  return true;
}

async function keepLease(): Promise<never> {
  let checked = home === undefined;
  let lenientUntil = 0;
  for (;;) {
    try {
      const [renewed] = await query<Renewed>(RENEW, daemonId, lease);
      if (!renewed) {
        checked = home === undefined;
        await join();
        continue;
      }
      if (home !== undefined && (await checkFolders(home, renewed)) && !checked) {
        checked = true;
        removeProbes(home, daemonId);
        tell({ kind: 'checked', unshared: [] });
      }
      if (home !== undefined && renewed.expired && performance.now() >= lenientUntil) {
        const [ended] = await query<{ daemons: string[]; tasks: string[] }>(END_EXPIRED, lease);
        if (ended?.daemons.length) tell({ kind: 'freed', ...ended });
      }
    } catch (error) {
      // What kept this daemon from the database may be keeping the others from it too.
      lenientUntil = performance.now() + leaseMs;
      tell({ kind: 'failed', message: (error as Error).message });
    }
    await sleep(checked ? Math.min(500, leaseMs / 4) : 100);
  }
}

await keepLease();
