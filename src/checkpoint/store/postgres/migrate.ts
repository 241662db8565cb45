import type { Log } from '../../../base/log.ts';
import type { Database } from './database.ts';
import tables from './migrations/001-tables.ts';
import write from './migrations/002-write.ts';
import claim from './migrations/003-claim.ts';
import join from './migrations/004-join.ts';
import logs from './migrations/005-logs.ts';

/** Add to the end. A released migration never changes. */
const MIGRATIONS = [tables, write, claim, join, logs];

/** The whole text is one transaction. Whoever gets the lock second finds the work done. */
const script = (): string => `
  select pg_advisory_xact_lock(hashtext('stepledger'), hashtext('migrate'));
  do $migrate$ begin
    -- "if not exists" would demand the right to create schemas even when an administrator has made this one.
    if not exists (select from pg_namespace where nspname = 'stepledger') then create schema stepledger; end if;
    create table if not exists stepledger.migrations (number integer primary key, at timestamptz not null default now());
    ${MIGRATIONS.map(
      (sql, index) => `
        if not exists (select from stepledger.migrations where number = ${index + 1}) then
          execute $migration$${sql}$migration$;
          insert into stepledger.migrations values (${index + 1});
        end if;`,
    ).join('')}
  end $migrate$`;

const SETTINGS = `
  select current_setting('server_encoding') as encoding, current_setting('fsync') as fsync,
         to_regclass('stepledger.migrations') is not null as migrated,
         to_regnamespace('stepledger') is null and not has_database_privilege(current_database(), 'create') as barred,
         format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user) as grant`;
type Settings = { encoding: string; fsync: string; migrated: boolean; barred: boolean; grant: string };

async function versionOf(database: Database): Promise<number> {
  const text = 'select coalesce(max(number), 0) as version from stepledger.migrations';
  const [row] = await database.query<{ version: number }>({ text });
  return row?.version ?? 0;
}

/** Brings the `stepledger` schema up to date, and refuses a database that this version cannot keep its promises on. */
export async function migrate(database: Database, log: Log): Promise<void> {
  const [found] = await database.query<Settings>({ text: SETTINGS });
  if (found?.encoding !== 'UTF8' && found?.encoding !== 'SQL_ASCII') {
    throw new Error(
      `The database ${database.name} is encoded in ${found?.encoding}, which cannot hold all text. ` +
        'Make one with `createdb --encoding UTF8 --template template0`.',
    );
  }
  if (found.barred) {
    throw new Error(
      `This role may not make the schema "stepledger" in ${database.name}. As its owner, run: ${found.grant};`,
    );
  }
  if (found.fsync === 'off')
    log.warn(`The database ${database.name} has fsync off: a power cut can lose finished steps.`);
  if (!found.migrated || (await versionOf(database)) < MIGRATIONS.length) {
    await database.query({ text: script(), patience: 600 });
  }
  const version = await versionOf(database);
  if (version > MIGRATIONS.length) {
    throw new Error(
      `The database ${database.name} has schema version ${version}, written by a newer stepledger. ` +
        `This one knows up to version ${MIGRATIONS.length}: upgrade it.`,
    );
  }
}
