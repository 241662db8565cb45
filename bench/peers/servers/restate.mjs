// A single-node server with its default configuration, which syncs its log, called through its HTTP ingress.
// The ports are its defaults: nothing else listens in the namespace.
import { Agent } from 'node:http';
import { createRequire } from 'node:module';
import { call } from '../../rig/daemon.mjs';
import { insist, spawnPair } from './processes.mjs';

const program = createRequire(import.meta.url).resolve(
  `@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`,
);

async function connect() {
  const agent = new Agent({ keepAlive: true });
  const run = (_id, steps) => call(agent, 'http://127.0.0.1:8080/steps/run', 'POST', { steps });
  await insist(() => call(agent, 'http://127.0.0.1:9070/deployments', 'POST', { uri: 'http://127.0.0.1:9080' }));
  await insist(() => run('ready', 0));
  return run;
}

export function start({ dir }) {
  const args = ['--no-logo', '--listen-mode', 'tcp', '--bind-ip', '127.0.0.1', '--advertised-host', '127.0.0.1'];
  const env = { RESTATE_DISABLE_TELEMETRY: 'true', RESTATE_LOG_FILTER: 'error' };
  return { ...spawnPair({ dir, program, args, env, worker: 'restate-service.mjs' }), connect };
}
