import { expect, test } from 'vitest';
import { describe, PATTERNS, patternOf, readPattern, USUAL } from '../../src/web/views/schedules/patterns.ts';
import { button, confirm, expectUsable, inBrowser, press, region, shows, startDaemon } from './browser.js';

const loader = (input) => `import { task, z } from 'stepledger';
export default task('load', { input: z.strictObject({ ${input} }) }).step('echo', ({ input }) => input);`;

test('a common pattern is read back as it was made, and no other is taken for one', () => {
  for (const kind of Object.keys(PATTERNS)) expect(readPattern(patternOf(kind, USUAL)).kind).toBe(kind);
  expect(readPattern('30  17 * * 0').parts).toEqual({ minute: '30', hour: '17', weekday: 'SUN' });
  expect(readPattern('0 9 * * 1-5').kind).toBe('weekdays');
  for (const cron of ['0 9 * * 1,3', '0 0 9 * * *', '*/7 * * * *', '0 9 1 1 *', '0 24 * * *', '@daily', '']) {
    expect(readPattern(cron), cron).toBeUndefined();
  }
});

test('six fields are put in words as the daemon reads them, with seconds first', () => {
  expect(describe('0 12 * * ? *', 'en')).toMatch(/12 minutes past the hour/);
  expect(describe('not a pattern', 'en')).toBeUndefined();
});

inBrowser('schedules', (open) => {
  async function withSchedule(input = 'region: z.string()', task = { input: { region: 'eu' } }) {
    const daemon = await startDaemon({ files: { 'tasks/load.mjs': loader(input) } });
    const saved = async () => (await daemon.get('/schedules/job')).body;
    const put = (body) => daemon.request('PUT', '/schedules/job', body);
    expect(await put({ cron: '0 9 1 * *', task: { type: 'load', ...task } })).toMatchObject({ status: 201 });
    const page = await open(daemon, '/schedules');
    return { daemon, page, saved, put, dialog: page.getByRole('dialog') };
  }

  test('one is made from a common pattern, seen in words with its next runs, and run now', async () => {
    const daemon = await startDaemon();
    const page = await open(daemon, '/schedules', { timezoneId: 'Europe/London' });
    const preview = region(page, 'When it would run');
    await press(button(page, 'New schedule'));
    await page.getByRole('textbox', { name: 'Name', exact: true }).fill('friday');
    await page.getByLabel('Repeats').selectOption('Every week');
    await page.getByLabel('On', { exact: true }).selectOption('Friday');
    await page.getByLabel('At', { exact: true }).fill('17:30');
    expect(await page.getByLabel('Cron').inputValue()).toBe('30 17 * * FRI');
    await page.getByRole('radio', { name: 'quick' }).check();
    expect(await page.locator('datalist option[value="Asia/Shanghai"]').count()).toBe(1);
    await page.getByLabel('Time zone').fill('CST');
    await shows(preview, 'can stand for several zones');
    await press(button(page, 'Save the schedule'));
    await shows(page.locator('.mistake'), 'America/Chicago');
    await page.getByLabel('Time zone').fill('Asia/Shanghai');
    await shows(preview, 'Next runs, in Asia/Shanghai');
    await shows(preview, 'At 17:30, only on Friday');
    expect(await preview.getByRole('listitem').first().innerText()).toMatch(/^Fri.*17:30 GMT\+8\s+Fri.*:30 for you$/);

    await page.keyboard.press('Escape');
    await press(button(page, 'New schedule'));
    await shows(preview, 'Asia/Shanghai');
    await expectUsable(page, 'schedule-form');
    await confirm(page, 'Save the schedule');
    const { body } = await daemon.get('/schedules/friday');
    expect(body).toMatchObject({ cron: '30 17 * * FRI', timezone: 'Asia/Shanghai', task: { type: 'quick' } });

    await press(button(page, 'Run now'));
    await press(button(page, 'Confirm'));
    await page.waitForURL(/#\/tasks\/./);
    await daemon.until(page.url().split('/').at(-1), { schedule: 'friday', phase: 'done' });
    await page.goBack();
    await shows(region(page, 'Past runs'), 'Done');
    await expectUsable(page, 'schedules');
    await button(page, '中文').click();
    await shows(page.locator('.entry'), '星期五');
  });

  test('an edit meets what was changed meanwhile, keeps both, and pins no zone', async () => {
    const { page, saved, put, dialog } = await withSchedule();
    await button(page, 'Edit').click();
    await page.getByLabel('At', { exact: true }).fill('10:00');
    await put({ ...(await saved()), paused: true, task: { type: 'load', input: { region: 'us' } } });
    await press(button(page, 'Save the schedule'));
    await shows(dialog.getByRole('alert'), 'Paused: No changed to Yes');
    await shows(dialog.getByRole('alert'), 'Region: eu changed to us');
    expect(await saved()).toMatchObject({ cron: '0 9 1 * *', paused: true });
    await expectUsable(page, 'schedule-conflict');
    await confirm(page, 'Save the schedule');
    expect(await saved()).toMatchObject({
      cron: '0 10 1 * *',
      paused: true,
      timezoneFrom: 'daemon',
      task: { input: { region: 'us' } },
    });
  });

  test('one that was deleted meanwhile is not revived by a pause or an edit, unless the person says so', async () => {
    const { daemon, page, saved, dialog } = await withSchedule();
    await button(page, 'Edit').click();
    await daemon.request('DELETE', '/schedules/job');
    await button(page, 'Save the schedule').click();
    await shows(dialog.getByRole('alert'), 'has deleted this schedule');
    expect(await saved()).toMatchObject({ status: 404 });
    await confirm(page, 'Make it again');
    expect(await saved()).toMatchObject({ cron: '0 9 1 * *' });

    // It goes between the click and the request.
    await page.route('**/schedules/job', (route) =>
      daemon.request('DELETE', '/schedules/job').then(() => route.continue()),
    );
    await button(page, 'Pause').click();
    await shows(page.getByRole('status'), 'has deleted this schedule');
    expect(await saved()).toMatchObject({ status: 404 });
  });

  test('a deletion stops at a change that its author has not seen', async () => {
    const { page, saved, put, dialog } = await withSchedule();
    await button(page, 'Delete').click();
    await put({ ...(await saved()), cron: '0 8 1 * *' });
    await button(page, 'Confirm').click();
    await shows(dialog.getByRole('alert'), 'changed to 0 8 1 * *');
    await confirm(page);
    expect(await saved()).toMatchObject({ status: 404 });
  });

  test('values that the type has since renamed, or takes in another form, can be removed', async () => {
    const input = { region: 'eu', size: 'big', to: { host: 'a', port: 1 } };
    const before = 'region: z.string(), size: z.string(), to: z.object({ host: z.string(), port: z.int() })';
    const { daemon, page, saved, dialog } = await withSchedule(before, { input });
    daemon.home.write(
      'tasks/load.mjs',
      loader('area: z.string(), size: z.int().optional(), to: z.strictObject({ host: z.string() })'),
    );
    await daemon.post('/reload');
    await button(page, 'Edit').click();
    await page.getByLabel('Area').fill('eu');
    await button(page, 'Save the schedule').click();
    await shows(dialog.getByRole('alert'), 'Check: Input, Size, To');
    await expectUsable(page, 'schedule-renamed');
    for (const name of ['region', 'Size', 'port']) await press(button(page, `Remove ${name}`));
    await confirm(page, 'Save the schedule');
    expect((await saved()).task.input).toEqual({ area: 'eu', to: { host: 'a' } });
  });
});
