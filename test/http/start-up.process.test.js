// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax
import { spawnSync } from 'node:child_process';
import { chmodSync, closeSync, openSync, utimesSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../src/daemon/config.ts';
import { createLog } from '../../src/daemon/log.ts';
import { createDaemon } from '../../src/embedded.ts';
import { task } from '../../src/index.ts';
import { fakeClock } from '../support/fake-clock.js';
import { makeHome } from '../support/home.js';
import { startReceiver } from '../support/receiver.js';
import { gate, quiet, startDaemon } from './daemon.js';

const failure = (options) =>
  createDaemon(options).then(
    (daemon) => daemon.stop().then(() => 'It started'),
    (error) => error.message,
  );

describe('the config', () => {
  const load = (config, env = {}) => loadConfig(makeHome({ 'stepledger.config.json': config }).dir, undefined, env);
  const faultOf = (config, env) => {
    try {
      return JSON.stringify(load(config, env));
    } catch (error) {
      return error.message;
    }
  };

  test('reads the environment, once, with defaults and an escape', () => {
    const goal = '${WHO} ${EMPTY:-none} $${KEPT} $5';
    const schedules = { a: { cron: '0 9 * * *', task: { type: 'checklist', goal } } };
    const env = { SLOTS: '3', WHO: '"$& ${SLOTS}', EMPTY: '' };
    expect(load({ concurrency: '${SLOTS}', timezone: '${ZONE:-Asia/Tokyo}', schedules }, env)).toMatchObject({
      concurrency: 3,
      timezone: 'Asia/Tokyo',
      schedules: { a: { task: { goal: '"$& ${SLOTS} none ${KEPT} $5' } } },
    });
  });

  test.each([
    [{ chanels: {} }, /chanels: unknown key.*channels/],
    [{ concurrency: 0, timezone: 'Mars/Base' }, /concurrency: Expected a whole.*\n.*timezone: Expected an IANA/],
    [{ channels: { team: { kind: 'slack', url: '${HOOK}' } } }, /channels\.team\.url: .*HOOK is not set/],
    ['[]', /expected object/],
    ['{\n  "concurrency": 2,\n}', /not valid JSON, at line 3, column 1/],
    ['{\n  "timezone": UTC\n}', /not valid JSON, at line 2, column 15/],
  ])('%j is refused by file, place and cause', (config, cause) => {
    expect(faultOf(config)).toMatch(cause);
    expect(faultOf(config)).toContain('stepledger.config.json');
  });

  test.each([
    ['{"models":{"m":{"apiKey":hush-hush}}}'],
    [{ channels: { team: { kind: 'slack', url: 'hush-hush' } } }],
    [{ models: { m: { kind: 'anthropic', url: '${SECRET}', apiKey: 'hush-hush' } } }],
    [{ schedules: { a: { cron: '${SECRET}', task: { type: 'checklist', stallAfter: '${SECRET}' } } } }],
  ])('an error about %j shows no secret', (config) => {
    const fault = faultOf(config, { SECRET: 'hush-hush' });
    expect(fault).toContain('is not valid');
    expect(fault).not.toContain('hush');
  });
});

describe('task files', () => {
  const typed = (name, body) => `import { task } from 'stepledger';
    export default task('${name}').step('only', () => ${body});`;

  test('load with nothing installed, and replace a built-in type; tests and shared modules are passed over', async () => {
    const broken = 'throw new Error("This file must not be loaded")';
    const api = await startDaemon({
      files: {
        'tasks/a.ts': `import { task, Fatal } from 'stepledger'; import { z } from 'zod'; import { twice } from './_shared.ts';
          const extra: number = await Promise.resolve(1);
          export default [
            task('double', { input: z.object({ n: z.number() }) }).step('it', ({ input }) => twice(input.n) + extra),
            task('doomed').step('it', () => { throw new Fatal('No use'); }),
          ];`,
        'tasks/_shared.ts': 'export const twice = (n: number): number => n * 2;',
        'tasks/b.mjs': typed('checklist', '"mine"'),
        'tasks/c.js': typed('plain', '"js"'),
        ...Object.fromEntries(
          ['a.test.ts', 'a.spec.js', 'a.d.ts', '.#a.ts', 'lib/a.ts'].map((f) => [`tasks/${f}`, broken]),
        ),
      },
    });
    expect(await api.run('a', 'double', { n: 4 })).toMatchObject({ result: 9 });
    expect(await api.run('b', 'checklist')).toMatchObject({ result: 'mine' });
    expect(await api.run('c', 'plain')).toMatchObject({ result: 'js' });
    expect(await api.run('d', 'doomed')).toMatchObject({ phase: 'failed', error: { message: 'No use' } });
  });

  test.each([
    ['const a = ;', /bad\.ts.* does not load: .*Unexpected token.*Correct the file/],
    ['import "left-out-package";', /bad\.ts.* does not load: .*left-out-package.*npm install/],
    ['\nthrow new Error("No key");', /bad\.ts:2 does not load: No key\. Correct the file/],
    ['export const a = 1;', /bad\.ts does not load: its default export is not a task type/],
    [`${typed('a', 1).slice(0, -1)}.step('b', { needs: ['c'] }, () => 1)`, /bad\.ts.* does not load: .*needs "c"/],
    [typed('good', 1), /Two task types are named "good", in .*bad\.ts and .*good\.ts/],
  ])('%j stops the start, by file, cause and remedy', async (source, message) => {
    const home = makeHome({ 'tasks/bad.ts': source, 'tasks/good.ts': typed('good', 1) });
    expect(await failure(quiet(home))).toMatch(message);
  });
});

describe('a start that fails', () => {
  test('runs no step, and leaves the home free', async () => {
    let runs = 0;
    const tasks = [task('count').step('it', () => ++runs)];
    const { daemon, home } = await startDaemon({ tasks, only: '-' });
    await daemon.start('count', {}, { id: 'a' });
    await daemon.stop();

    const port = Number(new URL((await startReceiver()).url).port);
    const faults = [
      [{ port }, new RegExp(`${port}: the port is in use.*--port`)],
      [{ port: 70_000 }, /port.*65535/],
      [{ pace: 'slow' }, /pace: "slow" is not a duration/],
      [{ config: { notify: 'nobody' } }, /nobody/],
      [{ config: { schedules: { nightly: { cron: '0 2 * * *', task: { type: 'cuont' } } } } }, /nightly.*cuont/s],
    ];
    for (const [options, message] of faults)
      expect(await failure({ ...quiet(home), tasks, ...options })).toMatch(message);
    expect(runs).toBe(0);
    await (await startDaemon({ home, tasks })).until('a', { phase: 'done', result: 1 });
  });

  test('names the daemon that owns the home', async () => {
    const { home, url, get } = await startDaemon();
    expect(await failure({ ...quiet(home), port: Number(new URL(url).port) })).toContain(String(process.pid));
    expect((await get('/health')).status).toBe(200);
  });

  test('names a home that is a file, or whose state/ is', async () => {
    const home = makeHome({ state: 'a file' });
    expect(await failure({ ...quiet(home), home: home.path('state') })).toMatch(/not a folder.*--home/);
    expect(await failure(quiet(home))).toMatch(/state.*move it away/);
  });

  test('names a read-only home', () => {
    const home = makeHome();
    chmodSync(home.dir, 0o555);
    // Root may write anywhere, so the process gives that up once it has loaded its code.
    const program = `const { createDaemon } = await import(process.argv[1]);
      if (process.getuid() === 0) process.setuid(65534);
      await createDaemon({ home: process.argv[2], port: 0 }).catch((error) => console.log(error.message));`;
    const entry = new URL('../../dist/embedded.js', import.meta.url).href;
    const { stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', program, entry, home.dir], {
      timeout: 60_000,
    });
    expect(String(stdout)).toContain(home.dir);
    expect(String(stdout)).toMatch(/writ.*--home/s);
  });
});

test('a daemon whose home another machine has taken stops, and writes nothing more', async () => {
  const { passed } = gate();
  const { daemon, home, until } = await startDaemon({ tasks: [task('slow').step('hold', () => passed)] });
  await daemon.start('slow', {}, { id: 'a' });
  await until('a', { running: ['hold'] });
  await expect.poll(() => home.read('state/a/journal.jsonl')).toContain('"started"');
  const journal = home.read('state/a/journal.jsonl');
  home.write('state/.owner.json', { name: 'ffffffff-77-abc', pid: 77, host: 'elsewhere' });
  utimesSync(home.path('state/.lock'), new Date(), new Date(Date.now() - 1000));
  await expect.poll(() => daemon.lost.reason?.message).toContain('pid 77 on elsewhere');
  await expect(daemon.start('slow')).rejects.toThrow(/stopped/);
  await daemon.stop();
  expect(home.read('state/a/journal.jsonl')).toBe(journal);
});

test('the daemon beats every few seconds', async () => {
  const clock = fakeClock('2026-10-31T09:00:00Z');
  const api = await startDaemon({ clock });
  const beat = async () => (await api.get('/health')).body.daemons[0].beatAt;
  expect(await beat()).toBe('2026-10-31T09:00:00.000Z');
  clock.advance(5000);
  await expect.poll(beat).toBe('2026-10-31T09:00:05.000Z');
});

describe('the log', () => {
  function logged(options, write) {
    const home = makeHome();
    const fd = openSync(home.path('log'), 'w');
    onTestFinished(() => closeSync(fd));
    write(createLog({ fd, level: 'info', ...options }));
    return home.lines('log');
  }

  test("is JSON off a terminal, written at once, without an error's baggage", () => {
    const err = Object.assign(new Error('Refused'), { code: 'E1', headers: { authorization: 'hush' } });
    const [line] = logged({}, (log) => log.warn({ task: 'a', err }, 'failed'));
    expect(JSON.parse(line)).toMatchObject({ task: 'a', msg: 'failed', err: { message: 'Refused', code: 'E1' } });
    expect(line).not.toContain('hush');
  });

  test("is one plain line for people, whatever a task's text holds", () => {
    const lines = logged({ readable: true }, (log) => {
      log.debug('hidden');
      log.info({ task: 'a', step: 'read' }, 'one\ntwo\u001b[2J');
      log.info({ time: 'noon', level: 'high', task: { toString: 1 }, err: 5 }, 'a step chose these fields');
    });
    expect(lines[0]).toMatch(/^\d\d:\d\d:\d\d info {2}a one\\ntwo\\x1b\[2J step="read"$/);
    expect(lines.slice(1)).toEqual([expect.stringContaining('a step chose these fields')]);
  });
});
