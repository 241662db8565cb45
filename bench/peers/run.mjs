// stepledger beside its peers, as a server and as a library, every one syncing every step. Run `npm run build` first.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { findPostgres, startPostgres } from '../../test/support/postgres.js';
import { median } from '../rig/median.mjs';
import { CONTENDERS } from './contenders.mjs';
import { ratios, render } from './figures.mjs';
import { enterNamespace } from './namespace.mjs';
import { install, installedSize, versionOf } from './packages.mjs';
import { WORK } from './workload.mjs';

const TRIAL_MS = 300_000;
const SCENARIOS = ['speed', 'resume', 'claims', 'takeover'];
const SHORT_LEASE_MS = 5000;

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

const options = new Command('npm run bench:peers --')
  .option('--rounds <n>', 'how many times each figure is measured', count, 3)
  .addOption(new Option('--only <names...>', 'measure only these').choices(CONTENDERS.map(({ name }) => name)))
  .addOption(new Option('--measure <what...>', 'resume includes idle memory').choices(SCENARIOS).default(SCENARIOS))
  .option('--smoke', 'tiny tasks, which show that everything runs and nothing about speed')
  .option('--json [file]', 'write the figures and every sample as JSON; with no file, in place of the tables')
  .parse()
  .opts();

const chosen = CONTENDERS.filter(({ name }) => options.only?.includes(name) ?? true);
install(chosen.filter(({ lacks }) => !lacks));
const noNamespace = enterNamespace();

const work = options.smoke ? WORK.smoke : WORK.full;
const notes = [];
const contenders = chosen
  .filter(({ name, callsOut, lacks, store }) => {
    const obstacle =
      lacks ||
      (store === 'PostgreSQL' &&
        !findPostgres() &&
        'install PostgreSQL, or set POSTGRES_BIN to the folder of initdb') ||
      (callsOut && noNamespace && `it may call out, and no network namespace could be made (${noNamespace})`);
    if (obstacle) notes.push(`${name} was not measured: ${obstacle}.`);
    return !obstacle;
  })
  .map((contender) => ({ ...contender, samples: {} }));

const scratch = mkdtempSync(join(tmpdir(), 'stepledger-peers-'));
const postgres = contenders.some(({ store }) => store === 'PostgreSQL') ? await startPostgres() : undefined;
const cleanUp = async () => {
  await postgres?.remove();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
};
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cleanUp().finally(() => process.exit(130)));

const freshPlace = async ({ store }) => ({
  dir: mkdtempSync(join(scratch, 'home-')),
  url: store === 'PostgreSQL' ? await postgres.database() : undefined,
});

/** Runs one scenario in a new process, adds what it reports to the samples, and ends it with kill -9. */
async function trial(contender, scenario, place) {
  const { name, kind, engine, program, long, samples } = contender;
  console.error(`${scenario}: ${name}`);
  const its = { ...work, long: long && work.long };
  const order = JSON.stringify({ scenario, engine, program, work: its, forked: Date.now(), ...place });
  const child = fork(new URL(`${kind}-trial.mjs`, import.meta.url), [order], {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let said = '';
  child.stderr.on('data', (text) => {
    said = (said + text).slice(-2000);
  });
  const closed = once(child, 'close');
  const { error, ...figures } = await Promise.race([
    once(child, 'message').then(([message]) => message),
    once(child, 'exit').then(() => ({ error: 'It exited' })),
    sleep(TRIAL_MS, { error: 'It timed out' }, { ref: false }),
  ]);
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has gone already.
  }
  await closed;
  if (error) {
    notes.push(`${name} failed in "${scenario}". ${error}. ${said.trim()}`);
    process.exitCode = 1;
    return false;
  }
  for (const [figure, value] of Object.entries(figures)) samples[figure] = [...(samples[figure] ?? []), value];
  return true;
}

/** Each round starts with another contender, so that none always follows the same one. */
const turns = Array.from({ length: options.rounds }, (_, round) =>
  contenders.map((_, index) => contenders[(index + round) % contenders.length]),
).flat();

/** Milliseconds past the lease, from a kill -9 until the task moves on a daemon that is started at once. */
async function measureTakeover(contender) {
  const apart = { ...contender, samples: {} };
  const place = { ...(await freshPlace(contender)), lease: SHORT_LEASE_MS };
  if (!(await trial(apart, 'crash', place)) || !(await trial(apart, 'resume', place))) return undefined;
  return apart.samples.resume[0] - SHORT_LEASE_MS;
}

let claims;
let takeover;
try {
  // The kills come first and the resumes last, so that the leases run out meanwhile.
  const killed = [];
  for (const contender of options.measure.includes('resume') ? turns.filter(({ floor }) => !floor) : []) {
    const place = await freshPlace(contender);
    if (!(await trial(contender, 'crash', place))) continue;
    killed.push({ contender, place, freeAt: Date.now() + (contender.lease ?? 0) * 1000 });
  }
  for (const contender of options.measure.includes('speed') ? turns : []) {
    if (contender.slow && contender.samples.one) continue;
    await trial(contender, 'speed', await freshPlace(contender));
  }
  for (const { contender, place, freeAt } of killed) {
    await sleep(Math.max(0, freeAt - Date.now()));
    await trial(contender, 'resume', place);
  }
  const shared = contenders.find(({ name }) => name === 'stepledger-postgres');
  if (shared && options.measure.includes('takeover')) takeover = await measureTakeover(shared);
  if (shared && options.measure.includes('claims')) {
    claims = await (await import('./claims.mjs')).measureClaims(postgres, scratch);
  }
} finally {
  await cleanUp();
}

const results = contenders.map((contender) => ({
  name: contender.name,
  label: contender.label,
  kind: contender.kind,
  store: contender.store,
  syncs: contender.syncs,
  peer: Boolean(contender.packages),
  ...(!contender.floor && { version: versionOf(contender), size: installedSize(contender) }),
  ...Object.fromEntries(Object.entries(contender.samples).map(([figure, values]) => [figure, median(values)])),
  samples: contender.samples,
}));
for (const { name, lease, slow, samples } of contenders) {
  if (slow && samples.one) notes.push(`${name}'s speed is from one round, which takes minutes.`);
  if (lease && samples.resume) notes.push(`${name} was restarted after its ${lease} s lease had run out.`);
}
if (postgres) notes.push('Memory and size leave out the PostgreSQL server.');

const machine = { cores: availableParallelism(), cpu: cpus()[0]?.model, node: process.version };
const report = { machine, rounds: options.rounds, work, results, ratios: ratios(results), claims, takeover, notes };
const json = `${JSON.stringify(report, null, 2)}\n`;
if (typeof options.json === 'string') writeFileSync(options.json, json);
process.stdout.write(options.json === true ? json : `${render(report)}\n`);
