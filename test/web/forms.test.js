import { expect, test } from 'vitest';
import { button, confirm, inBrowser, region, shows, startDaemon } from './browser.js';

inBrowser('forms and actions', (open) => {
  test("a type's schema makes its form, and what is left empty is left out", async () => {
    const daemon = await startDaemon();
    const page = await open(daemon, '/new');
    const box = (name) => page.getByRole('textbox', { name, exact: true });
    await page.getByLabel('Week', { exact: true }).fill('soon');
    await button(page, 'Start the task').click();
    await shows(page.locator('.field .bad'), 'must be latest');

    await page.getByRole('radio', { name: 'shapes' }).check();
    await box('Title').fill('周报');
    await page.getByLabel('Urgent').selectOption('No');
    await box('Tags').fill('one\n\n two ');
    await box('Mail').fill('typed, then cleared');
    await box('Mail').fill('');
    for (let row = 0; row < 3; row++) await button(page, 'Add').first().click();
    await page.getByLabel('Size').nth(1).pressSequentially('1.05');
    await page.getByLabel('Targets 3', { exact: true }).selectOption('cloud');
    await box('Bucket').fill('eu');
    await button(page, 'Remove').first().click();
    expect(await page.getByLabel('Size').inputValue()).toBe('1.05');
    await box('Labels').fill('{"a":');
    await button(page, 'Start the task').click();
    expect(await box('Labels').evaluate((element) => element.validationMessage)).toBe('This is not valid JSON.');
    await box('Labels').fill('{"a":1}');
    await page.getByText('More options').click();
    await box('Id').fill('made');
    await page.keyboard.press('Enter');

    await page.waitForURL(/tasks\/made/);
    expect((await daemon.until('made', { phase: 'done' })).result).toEqual({
      title: '周报',
      copies: 2,
      urgent: false,
      tags: ['one', 'two'],
      targets: [
        { kind: 'disk', size: 1.05 },
        { kind: 'cloud', bucket: 'eu' },
      ],
      labels: { a: 1 },
    });
  });

  test("a question's schema makes its form, which keeps what was typed when the answer is refused", async () => {
    const daemon = await startDaemon();
    await daemon.start('venue', 'a');
    const page = await open(daemon);
    await button(page, 'Answer').click();
    await page.getByLabel('Place').selectOption('loft');
    await page.getByLabel('Guests').fill('12');
    await page.getByLabel('Code').fill('abc');
    await button(page, 'Confirm').click();
    await shows(page.getByRole('dialog').getByRole('alert'), 'Code');
    await page.getByLabel('Code').fill('007');
    await confirm(page);
    await daemon.until('a', { result: { place: 'loft', guests: 12, code: '007' } });
  });

  test('the second of two people to answer is told so', async () => {
    const daemon = await startDaemon();
    await daemon.start('question', 'a');
    const page = await open(daemon);
    await button(page, 'No').click();
    await daemon.post('/tasks/a/answer', { step: 'ask', value: true, by: 'Bo' });
    await shows(page.getByRole('main'), 'Nothing needs you');
    await shows(page.getByRole('dialog'), 'Bo answered “Yes”');
    expect(await button(page, 'Confirm').count()).toBe(0);
    await daemon.until('a', { result: true });
  });

  test('an event, a pause, a retry, a redo and a deletion go where the daemon says, signed', async () => {
    const daemon = await startDaemon();
    await daemon.start('payment', 'pay');
    await daemon.start('broken', 'copy');
    const page = await open(daemon, '/tasks/pay');
    for (const [name, phase] of [
      ['Pause', 'paused'],
      ['Resume', 'blocked'],
    ]) {
      await button(page, name).click();
      await confirm(page);
      await daemon.until('pay', { phase });
    }
    await button(page, 'Send the event').click();
    await page.getByLabel('Value').fill('{"amount":40}');
    await page.getByLabel('Your name').fill('Ada & Co');
    await confirm(page);
    await daemon.until('pay', { result: { amount: 40 } });
    expect((await daemon.get('/tasks/pay/history')).body.history).toContainEqual(
      expect.objectContaining({ action: 'event', by: 'Ada & Co' }),
    );

    await page.goto(`${daemon.url}/#/tasks/copy/steps`);
    await shows(region(page, 'Needs you'), 'The bucket is missing');
    daemon.home.write('mended', '');
    await button(page, 'Retry').click();
    await confirm(page);
    await page.getByRole('button', { name: /^copy.*Done/ }).click();
    await button(page, 'Redo').click();
    await confirm(page);
    await shows(page.locator('.facts'), 'Ada & Co asked for it');

    await page.getByText('More actions').click();
    await page.getByRole('button', { name: /^Delete/ }).click();
    await confirm(page);
    await page.waitForURL(/#\/tasks$/);
    expect(await daemon.get('/tasks/copy')).toMatchObject({ status: 404 });
  });

  test('a schedule is made, shows its next and past runs, and is paused, edited and deleted', async () => {
    const daemon = await startDaemon();
    const page = await open(daemon, '/schedules');
    const saved = async () => (await daemon.get('/schedules/often')).body;
    async function add() {
      await button(page, 'New schedule').click();
      await page.getByRole('textbox', { name: 'Name', exact: true }).fill('often');
      await page.getByLabel('Cron').fill('* * * * * *');
      await page.getByRole('radio', { name: 'checklist' }).check();
      await page.getByLabel('Steps').fill('a\nb');
    }
    await add();
    await confirm(page, 'Save the schedule');
    await shows(region(page, 'Past runs'), 'Working');
    await shows(region(page, 'Past runs'), 'Skipped');
    expect(await region(page, 'Next runs').getByRole('listitem').count()).toBe(5);

    await button(page, 'Pause').click();
    await shows(region(page, 'Next runs'), 'None is planned');
    await button(page, 'Edit').click();
    await page.getByLabel('Cron').fill('0 9 * * 1');
    await confirm(page, 'Save the schedule');
    expect(await saved()).toMatchObject({ cron: '0 9 * * 1', paused: true, task: { input: { steps: ['a', 'b'] } } });

    await add();
    await button(page, 'Save the schedule').click();
    await shows(page.getByRole('alert'), 'There is already a schedule named often');
    await button(page, 'Close').click();
    await button(page, 'Delete').click();
    await confirm(page);
    await shows(page.getByRole('main'), 'No schedules');
  });
});
