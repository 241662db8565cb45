import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isolated } from '../namespace.mjs';

/** Spawns a peer's server, and at the same moment the Node program that runs its steps. */
export function spawnPair({ dir, program, args, env, worker }) {
  if (!isolated()) throw new Error(`${program} runs only where loopback is the only network.`);
  const options = { cwd: dir, env: { ...process.env, ...env }, stdio: 'inherit' };
  const children = [
    spawn(program, args, options),
    spawn(process.execPath, [fileURLToPath(new URL(worker, import.meta.url))], options),
  ];
  return {
    pids: children.map(({ pid }) => pid),
    ended: Promise.race(children.map((child) => once(child, 'exit').then(() => `${child.spawnargs.join(' ')} exited`))),
  };
}

/** Tries until a server that is starting answers. The trial's time limit ends it. */
export async function insist(attempt) {
  for (;;) {
    try {
      return await attempt();
    } catch {
      await sleep(20);
    }
  }
}
