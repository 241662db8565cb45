// Patterns that were written for another cron.
import { expect, test } from 'vitest';
import { updateSchedule } from '../../src/schedules/state.ts';
import { HOUR, makeRig } from './rig.js';

const NOON_ON_AWS = '0 12 * * ? *';
const job = (cron, more) => ({ cron, task: { type: 'tick' }, ...more });

test.each([
  [NOON_ON_AWS, 'AWS'],
  ['0 12 ? * 2 *', 'AWS'],
  ['0 12 ? * MON-FRI *', 'AWS'],
  ['cron(0 12 * * ? 2027)', 'AWS'],
  ['CRON_TZ=Asia/Tokyo 0 9 * * *', '"timezone": "Asia/Tokyo"'],
  ['TZ=UTC @daily', '"timezone": "UTC"'],
])('%s is refused, naming %s', async (cron, words) => {
  const { schedules } = await makeRig().boot();
  await expect(schedules.put('job', job(cron))).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining(words),
  });
});

test("Quartz's question marks are taken, and AWS's are refused in a config too", async () => {
  const { schedules } = await makeRig().boot();
  for (const cron of ['0 0 12 * * ?', '0 0 12 ? * MON']) {
    expect((await schedules.put('job', job(cron))).schedule.upcoming[0]).toContain('T12:00:00');
  }
  await expect(makeRig().boot({ schedules: { job: job(NOON_ON_AWS) } })).rejects.toThrow(/schedules\.job.*AWS/);
});

test.each(['api', 'config'])('one that an earlier release took from the %s runs on, with a warning', async (source) => {
  const { boot, ran, logged } = makeRig();
  const first = await boot();
  await first.schedules.put('job', job('0 12 * * * *'));
  const schedule = job(NOON_ON_AWS);
  const configured = source === 'config' ? JSON.stringify(schedule) : undefined;
  await updateSchedule(first.store.entries, 'job', (state) => ({ ...state, schedule, configured }));
  await first.stop();

  const { schedules, pass } = await boot(configured && { schedules: { job: schedule } });
  await pass(HOUR / 2);
  expect([ran, logged]).toEqual([['2026-10-31T09:12:00.000Z'], [expect.stringMatching(/"job".*AWS/)]]);
  for (const paused of [true, false]) {
    const saved = await schedules.put('job', { ...schedule, paused });
    expect(saved.schedule).toMatchObject({ paused, warning: expect.stringContaining('AWS') });
  }
});
