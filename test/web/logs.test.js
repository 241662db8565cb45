import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { button, confirm, expectUsable, inBrowser, region, shows, tabTo } from './browser.js';
import { dialog, startWithTasks, tab } from './one-task.js';

const said = (within) => within.locator('.log .said').allInnerTexts();

inBrowser("a task's log", (open) => {
  test('it is followed live, by step, and a failure is one press from its stack', async () => {
    const daemon = await startWithTasks();
    await daemon.start('chatty', 'a', { goal: 'Load the orders' });
    const page = await open(daemon, '/tasks/a/logs');
    await expect.poll(() => said(page)).toEqual(['Fetched <b>12</b> orders', 'Connected']);
    await shows(page.locator('.log-foot'), 'Following');
    daemon.home.write('go', '');
    await shows(page.locator('.log'), 'The table is locked');
    await daemon.until('a', { phase: 'failed' });
    const borders = (lines) => [...new Set(lines.map((line) => getComputedStyle(line).borderTopWidth))];
    expect(await page.locator('.line').evaluateAll(borders), 'lines of all streams are drawn alike').toEqual(['0px']);
    await expectUsable(page, 'log');

    await tabTo(button(region(page, 'Needs you'), 'Stack and log'));
    await page.keyboard.press('Enter');
    await shows(dialog(page), 'at parseInvoice');
    await shows(dialog(page), 'Caused by: Error: Unexpected end of the file');
    expect(await said(dialog(page))).not.toContain('Fetched <b>12</b> orders');
    await expectUsable(page, 'stack');
    await page.keyboard.press('Escape');

    // The log of a task that had ended goes on, with no line twice.
    daemon.home.write('mended', '');
    await button(page, 'Retry').click();
    await confirm(page);
    await shows(page.locator('.log'), 'Loaded');
    const { lines } = (await daemon.get('/tasks/a/logs')).body;
    expect(await said(page)).toHaveLength(lines.length);

    await page.getByLabel('Step', { exact: true }).selectOption('fetch');
    await page.reload();
    await expect.poll(() => said(page)).toEqual(['Fetched <b>12</b> orders']);

    await tab(page, 'History').click();
    await button(page, 'Stack and log').click();
    await shows(dialog(page), 'at parseInvoice');
  });

  test('100,000 lines scroll with few in the page, are searched, and can be saved', async () => {
    const daemon = await startWithTasks();
    await daemon.start('flood', 'a');
    await daemon.until('a', { phase: 'done' });
    const page = await open(daemon, '/tasks/a/logs');
    const log = region(page, 'Log');
    const isInView = (text) =>
      expect
        .poll(() =>
          log.evaluate((box, wanted) => {
            const line = [...box.querySelectorAll('.said')].find(({ textContent }) => textContent === wanted);
            const [outer, inner] = [box, line].map((element) => element?.getBoundingClientRect());
            return inner?.top >= outer.top && inner.bottom <= outer.bottom;
          }, text),
        )
        .toBe(true);
    await shows(page.locator('.log-foot'), '100,001 lines');
    await isInView('All counted');

    await tabTo(log);
    await page.keyboard.press('Home');
    await isInView('line 1 of the flood');
    // After each frame of a fast scroll, the lines in view are there, and are the right ones.
    const frames = await log.evaluate(async (box) => {
      const seen = [];
      for (let frame = 1; frame <= 100; frame++) {
        box.scrollTop = frame * 19_000;
        await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve));
        const lines = [...box.querySelectorAll('.said')];
        const top = lines.find((line) => line.getBoundingClientRect().top >= box.getBoundingClientRect().top);
        seen.push([top?.textContent === `line ${frame * 950 + 1} of the flood`, lines.length < 400]);
      }
      return seen;
    });
    expect(frames).toEqual(Array(100).fill([true, true]));
    await button(page, 'Go to the end').click();
    await isInView('All counted');

    await page.getByRole('searchbox').fill('LINE 4242');
    await shows(page.locator('.log-foot'), '11 of 100,001 lines');
    await expectUsable(page, 'log-search');
    await log.locator('.line', { hasText: 'line 42424 ' }).getByRole('button').click();
    await isInView('line 42425 of the flood');
    await expectUsable(page, 'log-long');
    await page.getByRole('searchbox').fill('(.*');
    await shows(page.getByRole('main'), 'No line matches');

    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
    expect(
      readFileSync(await download.path(), 'utf8')
        .trimEnd()
        .split('\n'),
    ).toHaveLength(100_001);
  });
});
