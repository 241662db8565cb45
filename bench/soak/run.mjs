// npm run soak [-- --kills 1000 --store file|postgres]: real kill -9s at random moments, half on each store.
// Between them, runners and PostgreSQL are killed and the daemon is reloaded.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startPostgres } from '../../test/support/postgres.js';
import { spawnDaemon, withDaemon, withHome } from '../rig/daemon.mjs';
import { median } from '../rig/median.mjs';
import { allTasks, linesOf, lostOrRepeated, strayFiles, unreadableLedgers, wrongDeliveries } from './audit.mjs';
import { startReceiver } from './receiver.mjs';

const { values } = parseArgs({ options: { kills: { type: 'string', default: '1000' }, store: { type: 'string' } } });
const stores = values.store ? [values.store] : ['file', 'postgres'];
const kills = Math.ceil(Number(values.kills) / stores.length);
if (!(kills > 0) || stores.some((store) => store !== 'file' && store !== 'postgres')) {
  console.error('Usage: npm run soak -- [--kills NUMBER] [--store file|postgres]');
  process.exit(2);
}
const AT_ONCE = 12;
const TYPES = ['mixed', 'order', 'mixed', 'script', 'mixed', 'order', 'script', 'mixed', 'mixed', 'poller'];
const FILES = {
  'tasks/script.yaml': readFileSync(new URL('./script.yaml', import.meta.url)),
  'tasks/soak.mjs': readFileSync(new URL('./tasks.mjs', import.meta.url)),
  'materials/note.md': 'A note',
};

/** Does what a careful person would: answers, asks the receiver about unknown effects, and keeps the load up. */
async function tend(daemon, world, more) {
  const open = await allTasks(daemon, '&phase=queued,working,waiting,blocked,failed');
  for (const { id, type, blocked, error } of open) {
    world.watched.add(id);
    if (error) throw new Error(`${id} failed at ${error.step}: ${error.message}`);
    for (const { id: block, reason, what, step } of blocked) {
      const happened = () =>
        type === 'script'
          ? linesOf(world.home, 'commands.log').includes(`${id} ${step}`)
          : world.receiver.keys.has(/key (\w+)/.exec(what)?.[1]);
      const act = {
        event: ['cancel', {}],
        question: ['answer', { block, value: true }],
        'effect-unknown': ['resolve', { block, happened: happened(), result: type === 'script' ? '' : true }],
        // Random kills can hit one step five times running.
        'crash-loop': ['retry', { step }],
      }[reason];
      if (!act) throw new Error(`${id} is blocked as ${reason}: ${what}`);
      await daemon.post(`/tasks/${id}/${act[0]}`, act[1]).then(
        () => world.blocks.set(reason, (world.blocks.get(reason) ?? 0) + 1),
        (failure) => failure.status === 409 || Promise.reject(failure),
      );
    }
  }
  for (let count = open.length; more && count < AT_ONCE; count++) {
    // The number moves on only after a reply, so a request that a kill cut off is sent again.
    const type = TYPES[world.made % TYPES.length];
    await daemon.post('/tasks', { type, id: `t${world.made}`, input: { receiver: world.receiver.url } });
    world.watched.add(`t${world.made++}`);
  }
  return open.length;
}

function witness(home, world) {
  const faults = unreadableLedgers(home, world.watched);
  for (const id of faults.length > 0 ? [] : world.watched) {
    const path = join(home, 'state', id, 'state.json');
    const ledger = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : { done: [] };
    for (const { step, at } of ledger.done)
      if (!world.witnessed.has(`${id} ${step}`)) world.witnessed.set(`${id} ${step}`, at);
    if (ledger.phase === 'done' || ledger.phase === 'cancelled') world.watched.delete(id);
  }
  return faults;
}

/** One life in three loses a runner, one in three reloads, and one in ten loses PostgreSQL. Each then goes on for a while. */
async function disturb(daemon, world, lifetime) {
  const draw = Math.random() * 3;
  if (draw >= (world.server ? 2.3 : 2)) return;
  if (draw >= 2) {
    await world.server.restart();
    world.serversKilled++;
  } else if (draw < 1) {
    await daemon.post('/reload');
    world.reloads++;
  } else {
    const { runners = [] } = await daemon.get('/health').catch(() => ({}));
    const { pid } = runners.find(({ tasks }) => tasks.length > 0) ?? runners[0] ?? {};
    if (pid && spawnSync('kill', ['-9', String(pid)]).status === 0) world.runnersKilled++;
  }
  await pause(Math.random() * 4 * lifetime);
}

/** One life: killed during its start one time in five, and otherwise at some moment under load. */
async function live(home, args, world, lifetime) {
  const daemon = spawnDaemon(home, args);
  let killed = false;
  const tending = (async () => {
    const unlessOut = (error) => error.status === 503 || Promise.reject(error);
    while (!killed)
      await tend(daemon, world, true)
        .catch(unlessOut)
        .then(() => pause(20));
  })().catch((error) => (killed ? undefined : error));
  if (Math.random() < 0.2) await pause(Math.random() * 500);
  else {
    await daemon.serving;
    await pause(Math.random() * lifetime);
    await disturb(daemon, world, lifetime);
    if (existsSync('/proc/self/fd'))
      world.usage.push({ memory: daemon.megabytes(), handles: readdirSync(`/proc/${daemon.pid}/fd`).length });
  }
  killed = true;
  await daemon.kill();
  const error = await tending;
  if (error) throw new Error(`${error.message}\n${daemon.output()}`);
}

function growth(usage) {
  const quarter = Math.ceil(usage.length / 4);
  return ['memory', 'handles'].map((kind) => {
    const [early, late] = [usage.slice(0, quarter), usage.slice(-quarter)].map((part) =>
      median(part.map((one) => one[kind])),
    );
    return { text: `${kind} ${Math.round(early)} to ${Math.round(late)}`, grew: late > early * 1.25 + 10 };
  });
}

async function soak(store, home, args, server) {
  const world = {
    home,
    server,
    serversKilled: 0,
    receiver: await startReceiver(),
    made: 0,
    reloads: 0,
    runnersKilled: 0,
    watched: new Set(),
    witnessed: new Map(),
    blocks: new Map(),
    usage: [],
  };
  const faults = [];
  try {
    for (let kill = 1; kill <= kills && faults.length === 0; kill++) {
      await live(home, args, world, store === 'file' ? 400 : 900);
      faults.push(...witness(home, world));
      if (kill % 50 === 0) console.log(`${store}: ${kill} kills, ${world.made} tasks made`);
    }
    const finish = async (daemon) => {
      for (const deadline = Date.now() + 120_000; (await tend(daemon, world, false)) > 0; await pause(100)) {
        if (Date.now() > deadline) throw new Error(`Tasks did not finish:\n${daemon.output()}`);
      }
      const tasks = await allTasks(daemon);
      if (tasks.filter(({ type }) => type !== 'kid').length < world.made)
        faults.push('A task that was acknowledged is missing');
      faults.push(
        ...(await lostOrRepeated(daemon, home, tasks, world.witnessed)),
        ...wrongDeliveries(world.receiver.counts, home, tasks),
      );
      await daemon.kill('SIGTERM');
      return tasks.length;
    };
    const tasks = await withDaemon(home, finish, args);
    const usage = growth(world.usage);
    faults.push(...strayFiles(home), ...usage.filter(({ grew }) => grew).map(({ text }) => `growth in ${text}`));
    const blocks = [...world.blocks].map(([reason, count]) => `${count} ${reason}`).join(', ');
    console.log(
      `${store}: ${kills} kills, ${world.runnersKilled} runners and ${world.serversKilled} database servers killed, ${world.reloads} reloads, ${tasks} tasks, ${world.receiver.counts.size} effects; blocks ended: ${blocks}`,
    );
    console.log(
      `${store}: first quarter to last, ${usage.map(({ text }) => text).join(', ')}; faults: ${faults.length}`,
    );
  } finally {
    world.receiver.close();
  }
  for (const fault of faults.slice(0, 20)) console.error(`  ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}

for (const store of stores) {
  const server = store === 'postgres' ? await startPostgres() : undefined;
  try {
    const args = server ? ['--database-url', await server.database(), '--lease', '1s'] : [];
    await withHome(FILES, (home) => soak(store, home, args, server));
  } finally {
    await server?.remove();
  }
}
