import type { Whoami } from '../../http/types.ts';
import { withDaemon } from '../connect.ts';
import { EXIT } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { Terminal } from '../terminal.ts';

const DOES: Record<Whoami['role'], string> = {
  viewer: 'reads',
  approver: 'reads, and answers questions',
  worker: 'reads, starts tasks, and reports on the steps of an outside worker',
  admin: 'does everything',
};

export async function whoami(flags: PlaceFlags): Promise<number> {
  const caller = await withDaemon(placeOf(flags), ({ client }) => client.get<Whoami>('/whoami'));
  if (flags.json) new Terminal().json(caller);
  else new Terminal().print(`${caller.name ?? "The daemon's owner"}: ${caller.role}, who ${DOES[caller.role]}`);
  return EXIT.ok;
}
