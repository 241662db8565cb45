// Temporal's development server, which is one process with one shard on SQLite, and is not meant for production.
// By default it keeps everything in memory: here it has a file and syncs each commit. The write-ahead log and eager
// activities are its documented ways to go quicker. The port is its default: nothing else listens in the namespace.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { insist, spawnPair } from './processes.mjs';

/** The workflow is bundled beforehand, as for production, so that the worker's start does not include webpack. */
export async function prepare({ dir }) {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const workflowsPath = fileURLToPath(new URL('temporal-workflow.mjs', import.meta.url));
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  writeFileSync(join(dir, 'workflow.js'), code);
}

async function connect() {
  const { Client, Connection } = await import('@temporalio/client');
  const { workflow } = new Client({
    connection: await insist(() => Connection.connect({ address: '127.0.0.1:7233' })),
  });
  const run = (workflowId, steps) => workflow.execute('run', { workflowId, taskQueue: 'steps', args: [steps] });
  await insist(() => run('ready', 0));
  return run;
}

export function start({ dir, program }) {
  const args = [
    ...['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--log-level', 'error'],
    ...['--db-filename', 'temporal.db', '--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL'],
    ...['--dynamic-config-value', 'system.enableActivityEagerExecution=true'],
  ];
  const env = { TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  return { ...spawnPair({ dir, program, args, env, worker: 'temporal-worker.mjs' }), connect };
}
