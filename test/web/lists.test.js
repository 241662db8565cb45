import { expect, test } from 'vitest';
import { button, expectUsable, inBrowser, startDaemon, tabTo } from './browser.js';

inBrowser('the lists', (open) => {
  test('the check of a page finds what has no name and what is too wide', async () => {
    const daemon = await startDaemon();
    await daemon.start('question', 'a');
    const page = await open(daemon);
    await button(page, 'No').waitFor();
    await expectUsable(page, 'needs-you');
    await tabTo(button(page, 'No'));
    await page.keyboard.press('Enter');
    await page.getByLabel('Your name').waitFor();
    await expectUsable(page, 'answer');
    await page.locator('dialog').evaluate((dialog) => dialog.insertAdjacentHTML('beforeend', '<input size=60>'));
    const { actual } = await expectUsable(page, 'spoilt').catch((error) => error);
    expect(String(actual)).toMatch(/label at .*dialog is \d+px wide/s);
  });
});
