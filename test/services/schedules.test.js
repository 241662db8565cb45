import { describe, expect, test } from 'vitest';
import { StoreUnavailable } from '../../src/base/errors.ts';
import { DAY, HOUR, MINUTE, makeRig, replacing, shared } from './rig.js';

const everyMinute = (more) => ({ cron: '* * * * *', task: { type: 'tick' }, ...more });
const configOf = (more) => ({ schedules: { job: everyMinute(more) } });
const minutes = (...list) => list.map((minute) => `2026-10-31T09:${String(minute).padStart(2, '0')}:00.000Z`);

test('each slot starts one run, named after it, and the reply shows past and coming runs', async () => {
  const { boot, ran } = makeRig();
  const { schedules, pass, ids } = await boot();
  const saved = await schedules.put('job', everyMinute());
  expect(saved).toMatchObject({ created: true, schedule: { upcoming: minutes(1, 2, 3, 4, 5), timezone: 'UTC' } });
  await pass(29_000);
  expect(ran).toEqual([]);
  await pass(1000);
  await pass(MINUTE);
  expect(ran).toEqual(minutes(1, 2));
  expect(await ids()).toEqual(['job-20261031T090100Z', 'job-20261031T090200Z']);
  expect(await schedules.get('job')).toMatchObject({
    runs: minutes(2, 1).map((slot) => ({ slot, phase: 'done' })),
    upcoming: minutes(3, 4, 5, 6, 7),
    counts: { started: 2 },
  });
});

test.each([
  ['02:30 in the spring gap', '30 2 * * *', '2027-03-14T05:00:00Z', '2027-03-14T07:00:00.000Z'],
  ['01:30 in the repeated hour', '30 1 * * *', '2026-11-01T04:00:00Z', '2026-11-01T05:30:00.000Z'],
])('a daily %s runs once, though the daemon restarts every half hour', async (_name, cron, start, slot) => {
  const { boot, ran } = makeRig(start);
  for (let n = 0; n < 8; n++) {
    const daemon = await boot(configOf({ cron }), { timezone: 'America/New_York' });
    await daemon.pass(30 * MINUTE);
    await daemon.stop();
  }
  expect(ran).toEqual([slot]);
});

describe.each([
  ['none', [], 3],
  ['latest', [3], 2],
  [undefined, [3], 2],
  ['all', [1, 2, 3], 0],
])('with catchUp %s', (catchUp, run, missed) => {
  async function check(daemon, ran) {
    await daemon.settle();
    expect(ran).toEqual(minutes(...run));
    const { gaps } = await daemon.schedules.get('job');
    const gap = { outcome: 'missed', slot: minutes(1)[0], through: minutes(missed)[0], count: missed };
    expect(gaps).toMatchObject(missed ? [gap] : []);
  }

  test(`three slots that pass while the daemon is down give ${run.length} runs`, async () => {
    const { boot, ran, clock } = makeRig();
    await (await boot(configOf({ catchUp }))).stop();
    clock.jump(3 * MINUTE);
    await check(await boot(configOf({ catchUp })), ran);
  });

  test('so do three that a laptop sleeps through, within a second of its waking', async () => {
    const { boot, ran, clock } = makeRig();
    const daemon = await boot(configOf({ catchUp, cron: '1-3 9 * * *' }));
    clock.jump(HOUR);
    clock.advance(1000);
    await check(daemon, ran);
  });
});

test('a clock that is set back runs no slot twice, even one whose run was deleted', async () => {
  const { boot, ran, clock } = makeRig();
  const { pass, engine } = await boot(configOf());
  await pass(MINUTE, 2);
  await engine.remove('job-20261031T090100Z');
  clock.jump(-2 * MINUTE);
  await pass(MINUTE, 3);
  expect(ran).toEqual(minutes(1, 2, 3));
});

test('a clock that was a year ahead does not silence the schedule once it is right again', async () => {
  const { boot, ran, clock } = makeRig();
  const { pass } = await boot(configOf({ cron: '2 9 * * *', catchUp: 'none' }));
  clock.jump(365 * DAY);
  await pass(1000);
  clock.jump(-365 * DAY);
  await pass(MINUTE, 2);
  expect(ran).toEqual(minutes(2));
});

test("a run that waits a week for approval doesn't hold up next week's", async () => {
  const { boot } = makeRig();
  const { pass, schedules } = await boot(configOf({ cron: '0 9 * * MON', task: { type: 'asks' } }));
  await pass(7 * DAY, 2);
  expect((await schedules.get('job')).runs).toMatchObject([{ phase: 'blocked' }, { phase: 'blocked' }]);
});

describe('a run on a one-minute schedule that is wedged for a day', () => {
  async function wedged(overlap) {
    const rig = makeRig();
    const release = rig.wedge();
    const daemon = await rig.boot(configOf({ overlap }));
    await daemon.pass(MINUTE, 15, daemon.idle);
    await daemon.pass(HOUR, 24, daemon.idle);
    return { ...rig, ...daemon, release };
  }

  test('leaves no pile of runs, and every slot is on record', async () => {
    const { ids, schedules, release, settle, pass, ran } = await wedged();
    expect(await ids()).toHaveLength(1);
    const { counts, gaps } = await schedules.get('job');
    expect(counts.skipped + counts.missed).toBe(14 + 24 * 60);
    expect(gaps.at(-1)).toMatchObject({ outcome: 'skipped', count: 14, reason: expect.stringContaining('090100Z') });
    release();
    await settle();
    await pass(MINUTE);
    expect(ran).toHaveLength(2);
  });

  test('with overlap queue has ten slots wait, which then run in turn', async () => {
    const { ids, release, ran } = await wedged('queue');
    expect(await ids()).toHaveLength(1);
    release();
    await expect.poll(() => ran).toEqual(minutes(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  });

  test('with overlap allow runs beside the later ones', async () => {
    const { ran, release } = await wedged('allow');
    await expect.poll(() => ran.length).toBeGreaterThan(10);
    release();
  });
});

test('slots that pass during a pause are not caught up, and a pause outlasts a restart', async () => {
  const { boot, ran } = makeRig();
  const first = await boot(configOf({ catchUp: 'all' }));
  const paused = await first.schedules.put('job', everyMinute({ catchUp: 'all', timezone: 'UTC', paused: true }));
  expect(paused.schedule).toMatchObject({ source: 'config', paused: true, upcoming: [] });
  await first.stop();
  const { pass, schedules } = await boot(configOf({ catchUp: 'all' }));
  await pass(MINUTE, 2);
  await schedules.put('job', everyMinute({ catchUp: 'all' }));
  await pass(MINUTE);
  expect(ran).toEqual(minutes(3));
});

test("the config's schedules change only with the config, and those of the API stay", async () => {
  const { boot } = makeRig();
  const first = await boot(configOf());
  await expect(first.schedules.remove('job')).rejects.toMatchObject({ status: 409 });
  await expect(first.schedules.put('job', everyMinute({ cron: '@daily' }))).rejects.toMatchObject({ status: 409 });
  for (const name of ['b', 'a']) await first.schedules.put(name, everyMinute());
  await first.stop();
  const { schedules, pass, ids } = await boot();
  expect(await schedules.list({ limit: 1 })).toMatchObject({ schedules: [{ name: 'a' }], cursor: 'a' });
  expect(await schedules.list({ cursor: 'a' })).toMatchObject({ schedules: [{ name: 'b' }], cursor: null });
  await schedules.remove('a');
  await expect(schedules.get('a')).rejects.toMatchObject({ status: 404 });
  await pass(MINUTE);
  expect(await ids()).toEqual(['b-20261031T090100Z']);
});

test.each([
  ['cron', 'job', { cron: 'at noon' }],
  ['timezone', 'job', { timezone: 'Mars/Olympus' }],
  ['type', 'job', { task: { type: 'nothing' } }],
  ['input', 'job', { task: { type: 'tick', input: 7 } }],
  ['name', 'x'.repeat(64), {}],
])('a bad %s is refused when the schedule is saved', async (field, name, more) => {
  const { schedules } = await makeRig().boot();
  await expect(schedules.put(name, everyMinute(more))).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining(field),
  });
  expect((await schedules.list()).schedules).toEqual([]);
});

test('a config whose schedule cannot run stops the start, naming it', async () => {
  await expect(makeRig().boot(configOf({ task: { type: 'nothing' } }))).rejects.toThrow(/schedules\.job .*nothing/);
});

test.each(
  [1, 2, 3, 4, 5, 6].flatMap((n) => [
    [n, 'before'],
    [n, 'after'],
  ]),
)('each slot runs once if the services die at write %i, %s it is stored', async (fatal, when) => {
  const { boot, ran, clock } = makeRig();
  await (await boot(configOf())).stop();
  let writes = 0;
  const dying =
    (write) =>
    async (...args) => {
      writes += 1;
      const result = (writes < fatal || (writes === fatal && when === 'after')) && (await write(...args));
      if (writes >= fatal) throw new StoreUnavailable('Dead');
      return result;
    };
  const wrap = ({ store, engine }) => ({
    store: replacing(store, { entries: replacing(store.entries, { put: dying(store.entries.put) }) }),
    engine: replacing(engine, { create: dying(engine.create.bind(engine)) }),
  });
  const first = await boot(configOf(), { wrap });
  const slots = fatal <= 3 ? 1 : 2;
  await first.pass(MINUTE, slots);
  await first.stop();
  expect(writes).toBeGreaterThanOrEqual(fatal);
  clock.jump(MINUTE / 4);
  const second = await boot(configOf());
  await second.settle();
  expect(ran).toEqual(minutes(1, 2).slice(0, slots));
  expect((await second.schedules.get('job')).counts).toEqual({ started: slots, skipped: 0, missed: 0, failed: 0 });
});

test('three daemons on one store start each slot once', async () => {
  const { boot, ran } = makeRig();
  const { pass, schedules } = await boot(configOf(), { copies: 3, wrap: shared });
  await pass(MINUTE, 5);
  expect(ran).toEqual(minutes(1, 2, 3, 4, 5));
  expect((await schedules.get('job')).counts).toEqual({ started: 5, skipped: 0, missed: 0, failed: 0 });
});

test("on a shared store, a daemon leaves alone what is in another's config", async () => {
  const { boot, ran } = makeRig();
  await (await boot(configOf(), { wrap: shared })).stop();
  const { pass, schedules } = await boot({}, { wrap: shared });
  await pass(MINUTE);
  expect(ran).toEqual([]);
  expect((await schedules.get('job')).warning).toMatch(/not in this daemon's config/);
});
