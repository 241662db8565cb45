// A schedule's time zone: abbreviations that mislead, and the daemon's default.
import { expect, test } from 'vitest';
import { updateSchedule } from '../../src/schedules/state.ts';
import { expectProblem, startDaemon } from '../http/daemon.js';
import { HOUR, makeRig } from './rig.js';

const job = (timezone, more) => ({ cron: '12 * * * *', timezone, task: { type: 'tick' }, ...more });

test('an abbreviation that can stand for several zones is refused, in a config too', async () => {
  const { schedules } = await makeRig().boot();
  for (const zone of ['CST', 'cst', 'IST', 'BST', 'EST', 'PST', 'AST']) {
    await expect(schedules.put('job', job(zone)), zone).rejects.toMatchObject({
      status: 400,
      details: { errors: [{ field: 'timezone', message: expect.stringContaining('abbreviation') }] },
    });
  }
  for (const zone of ['UTC', 'GMT', 'CET', 'PRC', 'EST5EDT', 'Asia/Shanghai']) {
    expect((await schedules.put('job', job(zone))).schedule).not.toHaveProperty('warning');
  }
  await expect(makeRig().boot({ schedules: { job: job('CST') } })).rejects.toThrow(/schedules\.job.*America\/Chicago/);
});

test.each(['api', 'config'])(
  'one that is stored from the %s runs on with a warning, and can be changed',
  async (source) => {
    const { boot, ran } = makeRig();
    const first = await boot();
    await first.schedules.put('job', job('UTC'));
    const schedule = job('CST');
    const configured = source === 'config' ? JSON.stringify(schedule) : undefined;
    await updateSchedule(first.store.entries, 'job', (state) => ({ ...state, schedule, configured }));
    await first.stop();

    const changed = job('CST', { overlap: 'allow' });
    const { schedules, pass } = await boot(configured && { schedules: { job: changed } });
    await pass(HOUR / 2);
    expect(ran).toEqual(['2026-10-31T09:12:00.000Z']);
    expect((await schedules.put('job', changed)).schedule).toMatchObject({
      overlap: 'allow',
      warning: expect.stringContaining('America/Chicago'),
    });
  },
);

test('a reply that is changed and sent back pins no zone, unless the zone is what was changed', async () => {
  const { schedules } = await makeRig().boot();
  const save = async (body) => (await schedules.put('job', body)).schedule;
  const read = await save(job());
  expect(await save({ ...read, cron: '0 9 * * *' })).toMatchObject({ cron: '0 9 * * *', timezoneFrom: 'daemon' });
  expect(await save({ ...read, timezone: 'Asia/Tokyo' })).toMatchObject({ timezoneFrom: 'schedule' });
  expect(await save(job(read.timezone))).toMatchObject({ timezone: read.timezone, timezoneFrom: 'schedule' });
});

test('a preview has the slots that the schedule gets once it is saved, and saves nothing', async () => {
  const api = await startDaemon();
  const timing = { cron: '0 9 1 1 *', timezone: 'Asia/Tokyo' };
  const preview = (query) => api.get(`/schedule-preview?${new URLSearchParams(query)}`);
  const { body } = await preview(timing);
  expect((await api.get('/schedules')).body.schedules).toEqual([]);
  const saved = await api.request('PUT', '/schedules/job', { ...timing, task: { type: 'approval' } });
  expect(body).toEqual({ timezone: 'Asia/Tokyo', upcoming: saved.body.upcoming });
  expect(body.upcoming[0]).toMatch(/-01-01T00:00:00/);
  expect((await preview({ ...timing, timezone: 'CST' })).body.warning).toContain('abbreviation');
  expectProblem(await preview({ cron: '0 9 30 2 *' }), 400, /never comes/);
  expectProblem(await preview({ ...timing, timezone: 'Mars' }), 400, /Not a time zone/);
});
