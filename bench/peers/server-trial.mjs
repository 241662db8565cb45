// The client of one server, doing one thing. It sends its figures to run.mjs, which then kills it and the server.
// Each module in servers/ may export `prepare({ dir, sizes })`. Its `start({ dir, program })` spawns the server and
// what runs the steps, and gives `{ pids, ended, connect() }`. That gives `run(id, steps)`: the last step's result.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { megabytesOf } from '../rig/daemon.mjs';
import { KILLED_IN, rates, resumed, SHORT, sizesOf } from './workload.mjs';

const { scenario, engine, work, ...place } = JSON.parse(process.argv[2]);
const server = await import(`./servers/${engine}.mjs`);

function start() {
  const started = server.start(place);
  started.ended.then((error) => process.send({ error }));
  return started;
}

/** Makes the next server hang in its first step of index `from` or more. Resolves to that step's `{ index, at }`. */
async function stopAt(from) {
  const file = join(place.dir, `${scenario}.json`);
  process.env.BENCH_STOP = JSON.stringify({ file, from });
  while (!existsSync(file)) await sleep(50);
  return JSON.parse(readFileSync(file, 'utf8'));
}

async function speed() {
  await server.prepare?.({ ...place, sizes: sizesOf(work) });
  const run = await start().connect();
  return rates(work, async (id, steps) => {
    const last = await run(id, steps);
    if (last !== steps - 1) throw new Error(`${id} ended with ${last}, not ${steps - 1}`);
  });
}

/** Measures idle memory, and leaves a task to be killed in mid-step. */
async function crash() {
  await server.prepare?.({ ...place, sizes: [SHORT] });
  const stopped = stopAt(KILLED_IN);
  const { pids, connect } = start();
  const run = await connect();
  await sleep(1000);
  const memory = pids.reduce((sum, pid) => sum + megabytesOf(pid), 0);
  await Promise.race([stopped, run('killed', SHORT)]);
  return { memory };
}

/** No client connects: a server goes on by itself. */
async function resume() {
  const stopped = stopAt(0);
  const spawned = Date.now();
  start();
  const { index, at } = await stopped;
  return resumed(index, at - spawned);
}

// Also keeps the process alive. The group includes the server.
process.on('disconnect', () => process.kill(-process.pid, 'SIGKILL'));
process.send(await { speed, crash, resume }[scenario]());
