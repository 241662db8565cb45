import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { launcherForServe } from '../launcher.ts';
import { markLoaded } from '../loaded.ts';
import { placeOf } from '../place.ts';
import { fired, interruption } from '../signals.ts';

interface ServeFlags extends PlaceFlags {
  port: number;
  host: string;
  pace?: string;
  lease?: string;
  watch?: boolean;
}

const LAST_LINES = 1000;

export async function serve(
  { port, host, pace, lease, watch, ...flags }: ServeFlags,
  launcher = launcherForServe(),
): Promise<number> {
  const { home, databaseUrl, token } = placeOf(flags, { mayBeNew: true });
  // Before the start, since steps resume during it and a signal must drain those too.
  const signal = interruption();
  const starting = Promise.all([import('../../daemon/start-daemon.ts'), import('../../daemon/log.ts')]).then(
    ([{ startDaemon }, { createLog }]) =>
      startDaemon({ home, databaseUrl, token, port, host, pace, lease, watch, log: createLog() }, launcher),
  );
  // A reload that fails has been logged.
  process.on('SIGHUP', () => starting.then((daemon) => daemon.reload()).catch(() => {}));
  const daemon = await starting;
  markLoaded();
  await Promise.race([fired(signal), fired(daemon.lost)]);
  await daemon.stop();
  const code = daemon.lost.aborted ? EXIT.failed : EXIT.ok;
  // The last lines are not worth waiting for a reader who never comes.
  setTimeout(() => process.exit(code), LAST_LINES);
  return code;
}
