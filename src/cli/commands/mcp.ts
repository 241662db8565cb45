import { createLog } from '../../daemon/log.ts';
import { serveMcpOnStdio } from '../../http/mcp/stdio.ts';
import { type Connection, connect } from '../connect.ts';
import { EXIT } from '../failure.ts';
import { findDaemon } from '../find-daemon.ts';
import type { PlaceFlags } from '../flags.ts';
import { awaitDaemon, RESTART_PATIENCE } from '../follow.ts';
import { placeOf } from '../place.ts';
import { fired, interruption } from '../signals.ts';

/** Passes calls to the home's daemon. If there is none, it is that daemon for as long as its client stays. */
export async function mcp(flags: PlaceFlags): Promise<number> {
  const place = placeOf(flags);
  const signal = interruption();
  let latest: Promise<Connection | undefined> = Promise.resolve(undefined);

  const next = async (last: Connection | undefined): Promise<Connection> => {
    if (last?.own) return last;
    // A daemon that was there may be restarting, and taking its home would lock it out.
    const found = (await findDaemon(place)) ?? (last && (await awaitDaemon(place, signal, RESTART_PATIENCE)));
    return found ?? connect(place, { log: createLog({ fd: 2 }), keepStdio: true, usersOnly: true });
  };
  // One look at a time, so that two calls cannot each start a daemon.
  const locate = async (): Promise<string> => {
    const last = latest;
    const looking = last.then(next);
    latest = looking.catch(() => last);
    return (await looking).client.url;
  };

  await Promise.race([serveMcpOnStdio({ locate, token: place.token }), fired(signal)]);
  await (await latest)?.own?.stop();
  return EXIT.ok;
}
