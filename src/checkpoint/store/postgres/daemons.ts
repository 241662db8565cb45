import type { DaemonInfo } from '../store.ts';
import { type Database, openDatabase } from './database.ts';

export async function liveDaemons(database: Database): Promise<DaemonInfo[]> {
  const text = 'select info from stepledger.daemons where info is not null and expires_at > now() order by ordinal';
  return (await database.query<{ info: string }>({ text })).map(({ info }) => JSON.parse(info) as DaemonInfo);
}

/** For a command that knows only the database. It changes nothing there, and takes no lease. */
export async function listDaemons(url: string): Promise<DaemonInfo[]> {
  const database = openDatabase(url, 1);
  try {
    const tables = await database.query({ text: `select where to_regclass('stepledger.daemons') is not null` });
    return tables.length > 0 ? await liveDaemons(database) : [];
  } finally {
    await database.close();
  }
}
