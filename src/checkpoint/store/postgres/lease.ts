// This daemon's lease, as the main thread sees it. lease-worker.ts keeps it.
import { Worker } from 'node:worker_threads';
import { StoreUnavailable } from '../../../base/errors.ts';
import type { Log } from '../../../base/log.ts';
import type { Database } from './database.ts';
import type { LeaseNews, LeaseTerms } from './lease-worker.ts';
import { removeProbes, SHARED_FOLDERS } from './mount-probe.ts';

export interface Lease {
  /** Why this daemon must take no task now, if it must not. */
  refusal(): string | undefined;
  /** Ends the lease, which frees every task at once. With the database out of reach, it is left to run out. */
  stop(): Promise<void>;
}

export interface LeaseListeners {
  /** The lease had run out, and every task that this daemon held is gone. */
  lapsed(): void;
  freed(daemons: string[], tasks: string[]): void;
}

/** How long a new daemon waits for an earlier one to see its files. A network mount may show them late. */
const CHECK_MS = 3000;

const notShared = (home: string | undefined, folders: string[]): string =>
  `This daemon does not share ${folders.map((folder) => `${folder}/`).join(' and ')} (in ${home}) with the daemons ` +
  'that already use this database, so it would find their evidence missing. Put materials/ and out/ on one shared ' +
  'mount, or use another database.';

/** Resolves once the lease is held. Throws if the daemons that are already there see other folders. */
export async function takeLease(
  database: Database,
  terms: LeaseTerms,
  log: Log,
  listeners: LeaseListeners,
): Promise<Lease> {
  // The process's own flags (a loader, --input-type) are not for this thread.
  const worker = new Worker(new URL('./lease-worker.js', import.meta.url), {
    workerData: terms,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  });
  let refusal: string | undefined;
  let joined = false;
  let serving = false;
  let timer: NodeJS.Timeout | undefined;

  const stop = async (): Promise<void> => {
    clearTimeout(timer);
    await worker.terminate();
    if (terms.home !== undefined) removeProbes(terms.home, terms.daemonId);
    await database
      .query({ text: 'delete from stepledger.daemons where id = $1', values: [terms.daemonId] })
      .catch(() => {});
  };
  const refuse = (reason: string | undefined): void => {
    if (serving && reason && reason !== refusal) log.error(reason);
    refusal = reason;
  };

  const admitted = new Promise<void>((resolve, reject) => {
    worker.on('error', (error) => {
      refuse(`This daemon can no longer renew its lease (${error.message}). Restart it.`);
      reject(new Error(refusal));
    });
    worker.on('message', (news: LeaseNews) => {
      switch (news.kind) {
        case 'joined':
          if (joined) return listeners.lapsed();
          joined = true;
          if (!news.probes) return resolve();
          for (const folder of SHARED_FOLDERS.filter((each) => !news.probes?.includes(each))) {
            log.warn(`${folder}/ cannot be written, so whether the other daemons share it cannot be checked.`);
          }
          // Silence means that the earlier daemons are dead or stopped. One that wakes gives its verdict then.
          timer = setTimeout(() => (refusal ? reject(new Error(refusal)) : resolve()), CHECK_MS);
          return;
        case 'checked':
          refuse(news.unshared?.length ? notShared(terms.home, news.unshared) : undefined);
          if (news.unshared?.length === 0) resolve();
          return;
        case 'freed':
          for (const id of news.daemons) removeProbes(terms.home as string, id);
          return listeners.freed(news.daemons, news.tasks);
        case 'failed':
          if (!joined) reject(new StoreUnavailable(news.message));
          return log.debug(news.message);
      }
    });
  });
  await admitted.catch(async (error) => {
    await stop();
    throw error;
  });
  clearTimeout(timer);
  serving = true;
  return { refusal: () => refusal, stop };
}
