import { expect, test } from 'vitest';
import { button, expectUsable, inBrowser, press, shows, startDaemon } from './browser.js';

const many = (count, make) => Promise.all(Array.from({ length: count }, (_, number) => make(number)));
const rows = (page, count) => expect.poll(() => page.locator('.task-row').count()).toBe(count);

inBrowser('the lists', (open) => {
  test('the check of a page finds what has no name and what is too wide', async () => {
    const page = await open(await startDaemon());
    await shows(page.getByRole('main'), 'Nothing needs you');
    await page.getByRole('main').evaluate((main) => main.insertAdjacentHTML('afterend', '<p><input size=60></p>'));
    const { actual } = await expectUsable(page, 'spoilt').catch((error) => error);
    expect(String(actual)).toMatch(/label at .*html is \d+px wide/s);
  });

  test('when the last entry of page 2 no longer needs anyone, page 1 is shown', async () => {
    const daemon = await startDaemon();
    await many(21, (number) => daemon.start('question', `q${number}`, { tags: ['eu'] }));
    await expect.poll(async () => (await daemon.get('/tasks?attention=true')).body.tasks.length).toBe(21);
    const page = await open(daemon);
    await button(page, 'Next').click();
    await expect.poll(() => page.locator('.entry').count()).toBe(1);
    await button(page, 'Yes').waitFor();
    await expectUsable(page, 'needs-you');
    const id = await page.locator('.entry header code').innerText();
    await daemon.post(`/tasks/${id}/answer`, { step: 'ask', value: true });
    await expect.poll(() => page.locator('.entry').count()).toBe(20);
    expect(await page.locator('.pager').count()).toBe(0);
  });

  test('page 3 of a filtered list is still there after Back and after a reload', async () => {
    const daemon = await startDaemon();
    await many(103, (number) => daemon.start('quick', `t${number}`, { startAt: '2099-01-01T00:00:00Z' }));
    await daemon.start('broken', 'other');
    const page = await open(daemon, '/tasks');
    await page.getByLabel('Type').selectOption('quick');
    await expect.poll(() => page.locator('.task-row', { hasText: 'other' }).count()).toBe(0);
    const ids = () => page.locator('.task-row code').allInnerTexts();
    for (const number of [2, 3]) {
      await rows(page, 50);
      const [first] = await ids();
      await button(page, 'Next').click();
      await shows(page.locator('.pager'), `Page ${number}`);
      await expect.poll(ids).not.toContain(first);
    }
    await rows(page, 3);
    const third = await ids();
    await press(page.locator('.task-row a').first());
    await page.getByRole('link', { name: 'Steps' }).waitFor();
    for (const move of [() => page.goBack(), () => page.reload()]) {
      await move();
      await expect.poll(ids).toEqual(third);
      await shows(page.locator('.pager'), 'Page 3');
      expect(await page.getByLabel('Type').inputValue()).toBe('quick');
    }
    await button(page, 'Previous').click();
    await rows(page, 50);
    await page.getByLabel('Phase').selectOption('Waiting');
    await shows(page.locator('.pager'), 'Page 1');
  });

  test('a bulk action on tasks found by a tag is counted first, and never reaches more than were counted', async () => {
    const daemon = await startDaemon();
    const start = (type, id, tags) =>
      daemon.start(type, id, { tags, goal: `Load the orders of ${id}`, deadline: '3h' });
    await start('payment', 'paris', ['eu', '夜间']);
    await start('quick', 'rome', ['eu']);
    await start('payment', 'austin', ['us', '夜间']);
    await daemon.until('rome', { phase: 'done' });
    const page = await open(daemon, '/tasks');
    const dialog = page.getByRole('dialog');
    await rows(page, 3);
    await expectUsable(page, 'tasks');
    await button(page, 'Act on all that match').click();
    await shows(dialog, 'Search or choose a filter first');
    await page.keyboard.press('Escape');
    await page.getByLabel('Tags').pressSequentially('夜间, us');
    await rows(page, 1);
    await page.getByLabel('Tags').fill('');
    await rows(page, 3);
    await page.getByRole('link', { name: 'eu', exact: true }).first().click();
    await rows(page, 2);

    await press(button(page, 'Act on all that match'));
    await shows(dialog, '2 tasks match');
    await page.getByRole('radio', { name: /^Retry/ }).focus();
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press('ArrowDown');
    await page.getByLabel('Note').fill('Bad export');
    await expectUsable(page, 'bulk');
    // Another comes between the count and the request.
    const overtaken = (route) => start('payment', 'oslo', ['eu']).then(() => route.continue());
    await page.route('**/bulk/cancel', overtaken, { times: 1 });
    await press(button(dialog, 'Cancel 2 tasks'));
    await shows(dialog.getByRole('alert'), '3 tasks match now');
    expect((await daemon.get('/tasks?phase=cancelled')).body.tasks).toEqual([]);
    await press(button(dialog, 'Cancel 3 tasks'));
    await shows(dialog, 'done for 2 of 3 tasks');
    await shows(dialog, 'rome is done');
    await expectUsable(page, 'bulk-done');
    await page.keyboard.press('Enter');
    await dialog.waitFor({ state: 'detached' });
    expect((await daemon.get('/tasks?phase=cancelled')).body.tasks.map(({ id }) => id)).toEqual(['oslo', 'paris']);
    expect((await daemon.get('/tasks/oslo/history')).text).toContain('Bad export');
  });
});
