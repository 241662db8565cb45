import type { TypePage } from '../../http/types.ts';
import { Refused } from '../client.ts';
import { EXIT, Failure } from '../failure.ts';
import { findDaemon } from '../find-daemon.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { Terminal } from '../terminal.ts';

export async function reload(flags: PlaceFlags): Promise<number> {
  const place = placeOf(flags);
  const found = await findDaemon(place);
  if (!found) {
    throw new Failure(
      'No daemon is running, so there is nothing to reload.',
      `Start one with: ${place.pasteable('stepledger serve')}`,
    );
  }
  const { types } = await found.client.call<TypePage>('POST', '/reload').catch((error) => {
    // The fault is in the files, not in how the command was used.
    throw error instanceof Refused ? new Failure(error.message, error.remedy) : error;
  });
  if (flags.json) new Terminal().json({ types });
  else new Terminal().print(`Reloaded the daemon at ${found.client.url}: ${types.map(({ name }) => name).join(', ')}`);
  return EXIT.ok;
}
