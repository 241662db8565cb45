import type { Rotated, Whoami } from '../../http/types.ts';
import { withDaemon } from '../connect.ts';
import { EXIT, misuse } from '../failure.ts';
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

export async function rotate(kind: string | undefined, flags: PlaceFlags & { resend?: boolean }): Promise<number> {
  if (kind !== undefined && kind !== 'answers' && kind !== 'events')
    throw misuse(`There is no kind of link "${kind}"`, 'Give answers or events, or neither for both.');
  const body = { kinds: kind && [kind], resend: flags.resend };
  const done = await withDaemon(placeOf(flags), ({ client }) =>
    client.call<Rotated>('POST', '/links/rotate', { body }),
  );
  const voided = done.rotated.map((each) => (each === 'answers' ? 'answer links' : 'event URLs')).join(' and ');
  if (flags.json) new Terminal().json(done);
  else
    new Terminal().print(`All earlier ${voided} are void.${flags.resend ? ` Notices sent again: ${done.resent}` : ''}`);
  return EXIT.ok;
}
