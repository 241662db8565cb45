import { closeSync, existsSync, fdatasyncSync, openSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '../../base/clock.ts';
import { isThrottle, messageOf } from '../../base/errors.ts';
import { packageVersion } from '../../base/package.ts';
import { TEMPORARY } from '../../checkpoint/store/durable.ts';
import { openOffline } from '../../checkpoint/store/file/offline.ts';
import { hidePassword } from '../../checkpoint/store/postgres/url.ts';
import { CONFIG_FILE, loadConfig } from '../../daemon/config.ts';
import { EnvFile } from '../../daemon/environment.ts';
import { Pool } from '../../daemon/runners/pool.ts';
import { processLauncher } from '../../daemon/runners/process.ts';
import { withTypeSchedules } from '../../daemon/type-schedules.ts';
import { probeSandbox } from '../../tasks/agent/sandbox.ts';
import type { TrackerConfig } from '../../trackers/config.ts';
import { EXIT } from '../failure.ts';
import { findDaemon } from '../find-daemon.ts';
import type { PlaceFlags } from '../flags.ts';
import { type Place, placeOf } from '../place.ts';
import { count, Terminal, tint } from '../terminal.ts';

/** A `problem` stops work and fails the command; a `notice` does neither. */
interface Finding {
  level: 'ok' | 'notice' | 'problem';
  what: string;
  how?: string;
}
type Check = (place: Place) => Promise<Finding[]>;

const MIB = 2 ** 20;
const LITTLE_SPACE = 256 * MIB;
const TRACKER_MS = 15_000;
const COLOURS = { ok: 'green', notice: 'yellow', problem: 'red' } as const;

const ok = (what: string): Finding[] => [{ level: 'ok', what }];

const config: Check = async ({ home }) => {
  new EnvFile(home).load();
  const { models = {}, channels = {}, secrets = [], timezone } = loadConfig(home);
  const unset = secrets.filter((name) => !process.env[name]);
  if (unset.length > 0) {
    return [
      {
        level: 'notice',
        what: `"secrets" names what is not set here: ${unset.join(', ')}.`,
        how: 'Check the spelling, and .env.',
      },
    ];
  }
  if (!existsSync(join(home, CONFIG_FILE))) return ok(`There is no ${CONFIG_FILE}, and none is needed.`);
  return ok(
    `${count(Object.keys(models).length, 'model')}, ${count(Object.keys(channels).length, 'channel')}, time zone ${timezone}.`,
  );
};

const types: Check = async ({ home }) => {
  const { stderr } = process;
  const notices: Finding[] = [];
  const pool = new Pool(
    processLauncher({ stdout: stderr, stderr, stdin: false }),
    systemClock,
    (level, _fields, what) => {
      if (level === 'warn') notices.push({ level: 'notice', what });
    },
  );
  const settings = { home, config: { timezone: 'UTC' }, pace: 0, startedAt: 0, shared: false, notifies: false };
  const code = await pool.load(settings).finally(() => pool.close());
  withTypeSchedules({ timezone: 'UTC' }, code);
  return [...ok([...code.types.keys()].join(', ')), ...notices];
};

const lock: Check = async (place) => {
  const found = await findDaemon(place, 0);
  if (!found) return ok('No daemon holds the home, and nothing stands in the way of one.');
  const { pid, fault, version } = found.health;
  const daemon = `The daemon${pid ? ` (pid ${pid})` : ''} at ${found.client.url}`;
  if (fault) {
    const how = 'Free some space, or bring the database back. It then goes on by itself.';
    return [{ level: 'problem', what: `${daemon} cannot write its store: ${fault}`, how }];
  }
  if (found.health.reload?.error) {
    const how = 'Mend that, and run `stepledger reload`. Until then, the code and the config from before go on.';
    return [{ level: 'notice', what: `${daemon} failed to reload: ${found.health.reload.error}`, how }];
  }
  if (version && version !== packageVersion()) {
    const what = `${daemon} runs version ${version}, and this command is ${packageVersion()}.`;
    return [{ level: 'notice', what, how: 'Restart it to finish the upgrade.' }];
  }
  return ok(`${daemon} holds the home, and answers.`);
};

const journals: Check = async (place) => {
  if (place.databaseUrl) {
    const daemons = await (await import('../../checkpoint/store/postgres/daemons.ts')).listDaemons(place.databaseUrl);
    return ok(
      `They are in ${hidePassword(place.databaseUrl)}, which answers and has ${count(daemons.length, 'daemon')}.`,
    );
  }
  const files = openOffline(place.home);
  if (files.mirrored)
    return [{ level: 'notice', what: 'They are in PostgreSQL.', how: 'Give --database-url to check it.' }];
  const { tasks, findings } = await files.examine();
  if (findings.length === 0) return ok(`${count(tasks, 'task')}, and every record is sound.`);
  return findings.map(({ level, what, how }) => ({ level, what, how: place.pasteable(how) }));
};

function tryWriting(folder: string): Finding[] {
  const probe = join(folder, `${TEMPORARY}doctor-${process.pid}`);
  try {
    const fd = openSync(probe, 'w');
    try {
      writeFileSync(fd, Buffer.alloc(4096));
      fdatasyncSync(fd);
    } finally {
      closeSync(fd);
      rmSync(probe);
    }
    return [];
  } catch (error) {
    const how = 'Free some space there, or give this user the right to write to it.';
    return [{ level: 'problem', what: `Cannot write and sync a file in ${folder}: ${messageOf(error)}`, how }];
  }
}

const disk: Check = async ({ home }) => {
  const folders = new Set(['state', 'out'].map((name) => (existsSync(join(home, name)) ? join(home, name) : home)));
  const faults = [...folders].flatMap(tryWriting);
  if (faults.length > 0) return faults;
  const free = Math.min(...[...folders].map((folder) => statfsSync(folder)).map(({ bavail, bsize }) => bavail * bsize));
  const what = `It takes synced writes, and has ${Math.floor(free / MIB).toLocaleString('en')} MiB free.`;
  if (free >= LITTLE_SPACE) return ok(what);
  return [
    { level: 'notice', what, how: 'Free some space, or set `retention` in the config. On a full disk, tasks wait.' },
  ];
};

const sandbox: Check = async () => {
  const probe = await probeSandbox();
  if (probe.available) return ok("bubblewrap works, so an agent's commands run inside it.");
  const what = `${probe.reason}. Each of an agent's commands will wait for a person's approval.`;
  return [{ level: 'notice', what, how: probe.remedy }];
};

const models: Check = async ({ home }) => {
  const { checkModels } = await import('../../model/check.ts');
  return (await checkModels(loadConfig(home).models)).map(({ works, what }) => ({
    level: works ? 'ok' : 'problem',
    what,
  }));
};

const trackers: Check = async ({ home }) => {
  // A config that does not load is the first check's to report.
  const configured = await Promise.resolve(home)
    .then((folder) => loadConfig(folder).trackers)
    .catch(() => undefined);
  if (!configured) return [];
  const { vendorOf } = await import('../../trackers/vendors.ts');
  const check = async ([name, tracker]: [string, TrackerConfig]): Promise<Finding[]> => {
    const { repo, mirror } = tracker;
    await vendorOf(name, tracker, AbortSignal.timeout(TRACKER_MS)).check(mirror !== undefined);
    const works = ok(`"${name}" answers, and the issues of ${repo} may be ${mirror ? 'read and written' : 'read'}.`);
    if (!mirror || mirror.from?.length) return works;
    const how = `List the logins that may in trackers.${name}.mirror.from.`;
    return [...works, { level: 'notice', what: `Nobody can answer a question in "${name}".`, how }];
  };
  const failed = (error: unknown): Finding[] => [
    { level: isThrottle(error) ? 'notice' : 'problem', what: messageOf(error) },
  ];
  return (await Promise.all(Object.entries(configured).map((entry) => check(entry).catch(failed)))).flat();
};

const CHECKS = { config, types, lock, journals, disk, sandbox, trackers };

export async function doctor(flags: PlaceFlags & { models?: boolean }): Promise<number> {
  const place = placeOf(flags);
  const terminal = new Terminal();
  const checks: (Finding & { check: string })[] = [];
  for (const [check, run] of Object.entries({ ...CHECKS, ...(flags.models && { models }) })) {
    const findings = await run(place).catch((error): Finding[] => [
      { level: 'problem', what: messageOf(error), how: error?.remedy },
    ]);
    checks.push(...findings.map((finding) => ({ check, ...finding })));
    if (flags.json) continue;
    for (const { level, what, how } of findings) {
      const [first = '', ...rest] = [...what.split('\n'), ...(how ? [how] : [])];
      const margin = ' '.repeat(19);
      terminal.print(
        [tint(COLOURS[level], level.padEnd(9)), check.padEnd(10), first],
        ...rest.map((line) => margin + line),
      );
    }
  }
  const healthy = checks.every(({ level }) => level !== 'problem');
  if (flags.json) terminal.json({ ok: healthy, checks });
  return healthy ? EXIT.ok : EXIT.failed;
}
