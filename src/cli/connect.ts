// A daemon to talk to: the place's own, or else one inside this process.

import { randomUUID } from 'node:crypto';
import { type Log, silentLog } from '../base/log.ts';
import { HomeLocked } from '../checkpoint/store/file/lock.ts';
import { processLauncher } from '../daemon/runners/process.ts';
import type { InnerDaemon } from '../daemon/start-daemon.ts';
import { type Found, findDaemon, NO_TASK, reach } from './find-daemon.ts';
import { markLoaded } from './loaded.ts';
import type { Place } from './place.ts';

export interface Connection extends Found {
  /** Set if the daemon is inside this process. The caller stops it. */
  own?: InnerDaemon;
}

const ROUNDS = 20;

interface OwnOptions {
  only?: string;
  pace?: string;
  log: Log;
  /** Standard input and output are the command's own, and tasks print to standard error. */
  keepStdio?: boolean;
  /** For a caller that is not the home's owner: a token that was revoked must not pass for STEPLEDGER_TOKEN. */
  usersOnly?: boolean;
}

async function startOwn(
  { home, databaseUrl, token }: Place,
  { keepStdio, ...given }: OwnOptions & { commandToken: string },
): Promise<InnerDaemon> {
  const options = { home, databaseUrl, token, port: 0, ...given };
  const { stdout, stderr } = process;
  const launcher = processLauncher({ stdout: keepStdio ? stderr : stdout, stderr, stdin: !keepStdio });
  return (await import('../daemon/start-daemon.ts')).startDaemon(options, launcher);
}

export async function connect(place: Place, options: OwnOptions): Promise<Connection> {
  for (let round = 1; ; round++) {
    const found = await findDaemon(place);
    if (found) return found;
    const commandToken = randomUUID();
    const own = await startOwn(place, { ...options, commandToken }).catch((error) => {
      // Another command may have taken the home between the look and the start.
      if (!(error instanceof HomeLocked) || round === ROUNDS) throw error;
    });
    if (!own) continue;
    markLoaded();
    return { ...(await reach(own.url, { ...place, token: place.token ?? commandToken })), own };
  }
}

/** With no daemon, the home is opened for just as long as `use` takes, and no step runs. */
export async function withDaemon<Result>(place: Place, use: (found: Connection) => Promise<Result>): Promise<Result> {
  const connection = await connect(place, { only: NO_TASK, log: silentLog, keepStdio: true });
  try {
    return await use(connection);
  } finally {
    await connection.own?.stop();
  }
}
