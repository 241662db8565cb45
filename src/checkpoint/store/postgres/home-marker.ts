// The files by which commands that run in a home find the daemons of its database. This imports no driver.
import { join } from 'node:path';
import { z } from 'zod';
import type { Disk } from '../disk.ts';
import { makeFolders } from '../durable.ts';

const addressSchema = z.object({ id: z.string(), host: z.string(), pid: z.number(), url: z.string().optional() });
export type DaemonAddress = z.infer<typeof addressSchema>;

const folderOf = (home: string): string => join(home, 'state', '.daemons');
const pathOf = (home: string, id: string): string => join(folderOf(home), `${encodeURIComponent(id)}.json`);

export function writeAddress(disk: Disk, home: string, address: DaemonAddress): void {
  makeFolders(disk, folderOf(home));
  disk.replace(pathOf(home, address.id), `${JSON.stringify(addressSchema.parse(address))}\n`);
}

export const hasAddress = (disk: Disk, home: string, id: string): boolean => disk.stat(pathOf(home, id)) !== undefined;

export const removeAddress = (disk: Disk, home: string, id: string): void => disk.remove(pathOf(home, id));

/** One that was killed is listed until another daemon ends its lease. */
export function findDatabaseDaemons(disk: Disk, home: string): DaemonAddress[] {
  if (disk.stat(folderOf(home))?.kind !== 'folder') return [];
  return disk.list(folderOf(home)).flatMap(({ name }) => {
    try {
      return name.endsWith('.json')
        ? [addressSchema.parse(JSON.parse(String(disk.readSync(join(folderOf(home), name)))))]
        : [];
    } catch {
      return [];
    }
  });
}
