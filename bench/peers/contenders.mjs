// Who is measured. A `server` is called through its network API, and a `library` runs in the caller's process.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join, resolve } from 'node:path';

function hasSqlite() {
  try {
    return Boolean(createRequire(import.meta.url).resolve('node:sqlite'));
  } catch {
    return false;
  }
}

const temporal = (
  process.env.TEMPORAL
    ? [process.env.TEMPORAL]
    : (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'temporal'))
)
  .map((path) => resolve(path))
  .find(existsSync);

const ON_POSTGRES = { store: 'PostgreSQL', syncs: 'Yes' };

/**
 * `syncs` is whether a step's result is on the disk before the next step starts. `lease` is how many seconds a killed
 * process's tasks stay locked. `lacks` is what to do before it can run here. The speed of a `slow` one is taken in
 * the first round only.
 */
const SERVERS = [
  { name: 'stepledger-serve', label: 'stepledger serve', engine: 'stepledger', store: 'Folder', syncs: 'Yes' },
  {
    name: 'restate',
    label: 'Restate',
    engine: 'restate',
    store: 'RocksDB',
    syncs: 'Yes',
    packages: ['@restatedev/restate-server', '@restatedev/restate-sdk'],
    callsOut: true,
  },
  {
    name: 'temporal',
    label: 'Temporal development server',
    engine: 'temporal',
    store: 'SQLite',
    syncs: 'Yes, once set to',
    packages: ['@temporalio/worker', '@temporalio/client', '@temporalio/workflow'],
    program: temporal,
    lacks: !temporal && "install Temporal's CLI (temporalio-cli on conda-forge), and put it on PATH or in TEMPORAL",
    lease: 10,
    slow: true,
    callsOut: true,
  },
];

const LIBRARIES = [
  { name: 'stepledger', label: 'stepledger', engine: 'stepledger', store: 'Folder', syncs: 'Yes', long: true },
  { name: 'stepledger-postgres', label: 'stepledger', engine: 'stepledger', ...ON_POSTGRES, lease: 15 },
  { name: 'dbos', label: 'DBOS', engine: 'dbos', ...ON_POSTGRES, packages: ['@dbos-inc/dbos-sdk'] },
  {
    name: 'openworkflow',
    label: 'OpenWorkflow',
    engine: 'openworkflow',
    ...ON_POSTGRES,
    packages: ['openworkflow', 'postgres'],
    lease: 30,
  },
  {
    name: 'openworkflow-sqlite',
    label: 'OpenWorkflow',
    engine: 'openworkflow',
    store: 'SQLite',
    syncs: 'Yes',
    packages: ['openworkflow'],
    lacks: !hasSqlite() && 'use Node 22.13 or later, which has node:sqlite',
    lease: 30,
  },
  {
    name: 'langgraph',
    label: 'LangGraph',
    engine: 'langgraph',
    store: 'SQLite',
    syncs: 'Yes, once set to',
    packages: ['@langchain/langgraph', '@langchain/core', '@langchain/langgraph-checkpoint-sqlite'],
  },
  {
    name: 'bare',
    label: 'Bare append and fdatasync',
    engine: 'bare',
    store: 'A file a task',
    syncs: 'Yes',
    long: true,
    floor: true,
  },
];

export const CONTENDERS = [
  ...SERVERS.map((contender) => ({ ...contender, kind: 'server' })),
  ...LIBRARIES.map((contender) => ({ ...contender, kind: 'library' })),
];
