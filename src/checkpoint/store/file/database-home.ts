// A home that a database serves has ledgers and no journals. To the file store, every task there would look damaged.
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { type Disk, readIfThere } from '../disk.ts';

export const DATABASE_MARKER = '.database';

function databaseIn(marker: Buffer): string {
  try {
    return z.object({ database: z.string() }).parse(JSON.parse(marker.toString())).database;
  } catch {
    return `see state/${DATABASE_MARKER}`;
  }
}

export function refuseDatabaseHome(disk: Disk, state: string): void {
  const marker = readIfThere(disk, join(state, DATABASE_MARKER));
  if (!marker) return;
  throw new Error(
    `${dirname(state)} keeps its tasks in PostgreSQL (${databaseIn(marker)}). Start with --database-url, or move ` +
      'them to another home with `stepledger export` and `stepledger import`.',
  );
}
