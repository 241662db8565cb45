import { mkdirSync, readFileSync } from 'node:fs';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.js';
import { button, confirm, expectUsable, inBrowser, press, region, shows, startDaemon, tabTo } from './browser.js';
import { choose, dialog, tab } from './one-task.js';

const NOTES = `# Monday 26 October 2026

## Done
- Ana: fixed the basket total
- Bo: ordered lunch for the offsite
- Cy: the vendor contract is still unsigned

## Next week
- Ana: start on gift cards
`;
const TICKETS = `Key,Summary,Status,Assignee,Updated
PAY-12,Card payments,Frobnicating,Bo,2026-10-27
PAY-13,Saved addresses,Marinating,Cy,2026-10-28
`;
const SETTINGS = '# Ask Ana before you change this.\r\ntitle:   Payments weekly   # as in the wiki\r\n';
const FILES = { 'materials/monday.md': NOTES, 'materials/tickets.csv': TICKETS };

const item = (page, text) => page.locator('section:not([aria-label="Corrections"]) > ul > .item', { hasText: text });
const draft = (page) => region(page, 'report.md');

async function startReport({ files = FILES, input = { approve: true }, phase = 'blocked' } = {}) {
  const receiver = await startReceiver();
  const config = { channels: { team: { kind: 'webhook', url: receiver.url } } };
  const daemon = await startDaemon({ files: { ...files, 'stepledger.config.json': config } });
  await daemon.start('weekly-report', 'w', { input: { week: '2026-W44', deliver: ['team'], ...input } });
  await daemon.until('w', { phase });
  return { daemon, sent: () => receiver.requests.map(({ body }) => JSON.stringify(body)).join('\n') };
}

/** A real drag from the desktop, of files and folders on disk. */
async function drop(page, files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
}

async function editDraft(page, change) {
  await button(draft(page), 'Edit').click();
  const box = draft(page).getByRole('textbox');
  await box.fill(change(await box.inputValue()));
}

inBrowser('a weekly report', (open) => {
  test('in an empty home, files are dropped in and notes pasted, and the report follows its materials', async () => {
    const daemon = await startDaemon({
      files: {
        'desk/monday.md': NOTES,
        'desk/exports/tickets.csv': TICKETS,
        'desk/exports/.DS_Store': '',
        'desk/plan.doc': 'x',
      },
    });
    const page = await open(daemon);
    await press(page.getByRole('link', { name: 'New task' }));
    await page.getByRole('radio', { name: 'weekly-report' }).check();
    await page.getByRole('textbox', { name: 'Goal' }).fill('Our first report');
    await press(page.getByRole('link', { name: 'Add materials' }));
    await shows(page.getByRole('main'), 'No materials yet');
    await drop(
      page,
      ['monday.md', 'exports', 'plan.doc'].map((name) => daemon.home.path(`desk/${name}`)),
    );
    const names = () => page.locator('.material code').allInnerTexts();
    await expect.poll(names).toEqual(['exports/tickets.csv', 'monday.md', 'plan.doc']);

    const again = { name: 'monday.md', mimeType: 'text/markdown', buffer: Buffer.from('## Done\n- Di: shipped 搜索') };
    await page.locator('input[type=file]').setInputFiles(again);
    await shows(page.locator('.notice'), 'There is already a file of this name');
    await expectUsable(page, 'materials');
    await button(page, 'Keep both').click();
    await expect.poll(names).toContain('monday (2).md');
    expect(daemon.home.read('materials/monday.md')).toBe(NOTES);

    await page.getByRole('link', { name: 'Make the weekly report' }).click();
    await button(page, 'Start the task').click();
    await shows(page.getByRole('heading', { level: 1 }), 'Our first report');
    await page.getByRole('link', { name: 'Add materials' }).click();
    const id = page.url().split('/').at(-2);
    await shows(page.locator('.material', { hasText: 'plan.doc' }), 'Not read');
    await tabTo(page.getByLabel('Or paste notes'));
    await page.keyboard.insertText('Risks\n- The courier may strike in November');
    await tabTo(button(page, 'Add the notes'));
    await page.keyboard.press('Enter');
    await expect.poll(() => daemon.home.read(`out/${id}/report.md`)).toContain('The courier may strike');
    await shows(page.locator('.material', { hasText: '-notes.md' }), '1 item');
    await expectUsable(page, 'task-materials');

    await button(page, 'Remove monday (2).md').click();
    await confirm(page, 'Remove');
    await expect.poll(() => daemon.home.read(`out/${id}/report.md`)).not.toContain('搜索');
    expect(daemon.home.has('materials/monday (2).md')).toBe(false);
  });

  test('a file that is too large or badly named is refused by name, and the others are added', async () => {
    const daemon = await startDaemon({
      files: { 'desk/huge.csv': Buffer.alloc(51 * 2 ** 20), 'desk/a\\b.md': '', 'desk/ok.md': NOTES },
    });
    mkdirSync(daemon.home.path('materials'));
    const page = await open(daemon, '/materials?folder=../2026-W44');
    await page.locator('.drop').waitFor();
    await drop(
      page,
      ['huge.csv', 'a\\b.md', 'ok.md'].map((name) => daemon.home.path(`desk/${name}`)),
    );
    await shows(page.locator('.notice'), '2 files could not be added');
    await shows(page.locator('.notice'), 'huge.csv It is over 50 MiB');
    await shows(page.locator('.material'), 'ok.md');
    expect(daemon.home.read('materials/2026-W44/ok.md')).toBe(NOTES);
  });

  test("items are placed, moved, dropped, pinned and reworded in report.yaml, around the team's comments", async () => {
    const { daemon } = await startReport({ files: { ...FILES, 'materials/report.yaml': SETTINGS } });
    const page = await open(daemon, '/tasks/w');
    await page.getByRole('link', { name: 'Go through the report' }).click();
    await shows(region(page, 'To check'), 'Frobnicating');
    await expectUsable(page, 'report');

    await tabTo(item(page, 'Card payments').locator('summary'));
    await page.keyboard.press('Enter');
    await button(page, 'Put in In progress').waitFor();
    await expectUsable(page, 'report-menu');
    await press(button(page, 'Put in In progress'));
    await shows(region(page, 'In progress'), 'Card payments');
    expect(await item(page, 'Saved addresses').evaluate((row) => row.contains(document.activeElement))).toBe(true);
    await choose(item(page, 'Saved addresses'), 'Correct', 'Drop');
    await shows(region(page, 'To check'), 'Nothing is unsure');

    await choose(item(page, 'vendor contract'), 'Correct', 'Move to Decisions');
    await shows(region(page, 'Decisions'), 'vendor contract');
    // Someone else adds to the file meanwhile.
    daemon.home.write('materials/report.yaml', `${daemon.home.read('materials/report.yaml')}# Seen by Cy\r\n`);
    await choose(item(page, 'lunch'), 'Correct', 'Drop');
    await item(page, 'lunch').waitFor({ state: 'detached' });
    await choose(item(page, 'gift cards'), 'Correct', 'Pin');
    await shows(item(page, 'gift cards'), 'Pinned');
    await choose(item(page, 'basket total'), 'Correct', 'Reword');
    await page.getByLabel('Wording').fill('Totals: "right" again, #1');
    await page.keyboard.press('Enter');
    await shows(draft(page), '"right" again');
    await expectUsable(page, 'report-corrected');

    const yaml = daemon.home.read('materials/report.yaml');
    expect(yaml.startsWith(SETTINGS)).toBe(true);
    expect(yaml).toMatch(/drop: true } # ordered lunch for the offsite\r\n.*# Seen by Cy\r\n$/s);
    const { items } = JSON.parse(daemon.home.read('out/w/report.json'));
    expect(items.find(({ rank }) => rank === 1).text).toContain('gift cards');
    expect(await draft(page).innerText()).not.toContain('lunch');

    await button(region(page, 'Corrections').locator('.item', { hasText: 'lunch' }), 'Take back').click();
    await shows(draft(page), 'ordered lunch');
  });

  test('an item opens its source: in its place, in any encoding, or as a file to download', async () => {
    const word = readFileSync(new URL('../../materials/updates/design.docx', import.meta.url));
    const chinese = iconv.encode('本周完成\n- 小魏：已修复安卓端推送重复的问题，并通知了所有受影响的客户\n', 'gbk');
    const files = {
      'materials/t/monday.md': NOTES,
      'materials/t/周报 #1.txt': chinese,
      'materials/t/design.docx': word,
    };
    const { daemon } = await startReport({ files, input: { approve: true, folder: 't' } });
    daemon.home.write('materials/t/monday.md', `${'A line that was added later.\n'.repeat(400)}${NOTES}`);
    const page = await open(daemon, '/tasks/w/report');
    const source = (text) => item(page, text).getByRole('button', { name: /^Source/ });

    await tabTo(source('basket total'));
    await page.keyboard.press('Enter');
    await shows(dialog(page).locator('[aria-current]'), '404\n- Ana: fixed the basket total');
    await expectUsable(page, 'source');
    await page.keyboard.press('Escape');
    await source('安卓').click();
    await shows(dialog(page).locator('mark'), '已修复安卓端');
    await button(dialog(page), 'Close').click();
    await source('eight customers').click();
    await shows(dialog(page), 'design.docx · paragraph 3');
    const [download] = await Promise.all([page.waitForEvent('download'), button(dialog(page), 'Download').click()]);
    expect(readFileSync(await download.path()).equals(word)).toBe(true);
  });

  test('the draft is edited in place, and what the approval shows, whole, is what is sent', async () => {
    const { daemon, sent } = await startReport();
    const page = await open(daemon, '/tasks/w');
    const long = `${'- One more line of a very long report.\n'.repeat(900)}The last line.\n`;
    await editDraft(page, (text) => `${text.replace('basket total', 'basket sum')}${long}`);
    await tab(page, 'Steps').click();
    await tab(page, 'Overview').click();
    await draft(page).getByRole('textbox').waitFor();
    await expectUsable(page, 'editing');
    await draft(page).getByRole('textbox').press('Control+s');
    await shows(draft(page), 'Edited by hand');
    await shows(draft(page).getByRole('article'), 'The last line.');

    await button(page, 'Yes').click();
    await shows(dialog(page), 'basket sum');
    await shows(dialog(page), 'The last line.');
    await expectUsable(page, 'approval');
    await page.keyboard.press('Escape');
    await button(page, 'Yes').click();
    await shows(dialog(page), 'The last line.');
    daemon.home.write('out/w/report.md', '# Slipped in\n\nAll is well.\n');
    await button(dialog(page), 'Confirm').click();
    await shows(dialog(page), 'The text has changed since you opened it');
    await shows(dialog(page), 'All is well.');
    expect([sent(), (await daemon.task('w')).phase]).toEqual(['', 'blocked']);
    await expectUsable(page, 'approval-changed');
    await confirm(page);
    await daemon.until('w', { phase: 'done' });
    expect(sent()).toContain('All is well.');
    await shows(draft(page), 'All is well.');
  });

  test('an edit is never lost unsaid: not to another edit, a redo or a correction', async () => {
    const { daemon } = await startReport();
    const page = await open(daemon, '/tasks/w/report');
    await editDraft(page, (text) => `${text}Mine.\n`);
    daemon.home.write('out/w/report.md', 'Theirs.\n');
    await button(draft(page), 'Save').click();
    await shows(page.getByRole('article', { name: 'The file as it is now' }), 'Theirs.');
    expect(daemon.home.read('out/w/report.md')).toBe('Theirs.\n');
    await expectUsable(page, 'edit-conflict');
    await button(draft(page), 'Save').click();
    await shows(draft(page).getByRole('article'), 'Mine.');

    await choose(page.getByRole('main').locator('header').first(), 'More actions', 'Redo write');
    await shows(dialog(page), 'Edited by hand: out/w/report.md');
    await expectUsable(page, 'redo');
    await confirm(page);
    await expect.poll(() => draft(page).innerText()).not.toContain('Mine.');

    await editDraft(page, (text) => `${text}Mine again.\n`);
    await button(draft(page), 'Save').click();
    await shows(draft(page), 'Edited by hand');
    await choose(item(page, 'lunch'), 'Correct', 'Drop');
    await button(dialog(page), 'Close').click();
    expect(daemon.home.has('materials/report.yaml')).toBe(false);
    await choose(item(page, 'lunch'), 'Correct', 'Drop');
    await confirm(page);
    await expect.poll(() => draft(page).innerText()).not.toMatch(/lunch|Mine again/);

    await tab(page, 'Files').click();
    const copies = region(page, 'Copies kept before a file was written over').getByRole('button');
    await expect.poll(() => copies.count()).toBe(2);
    await copies.first().click();
    await shows(page.getByRole('article'), 'Mine again.');
    await copies.last().click();
    await shows(page.getByRole('article'), 'Mine.');
    await expectUsable(page, 'kept');
  });

  test('a report that needs no approval is not sent while materials are still being added', async () => {
    const { daemon, sent } = await startReport({ files: { 'materials/.keep': '' }, input: {} });
    const page = await open(daemon, '/tasks/w/materials');
    await page.getByLabel('Or paste notes').fill(NOTES);
    await button(page, 'Add the notes').click();
    await shows(page.locator('.notice'), 'updating it may send it');
    expect([sent(), (await daemon.task('w')).phase]).toEqual(['', 'blocked']);
    await button(page, 'Update the report').click();
    await expect.poll(sent).toContain('basket total');
  });
});
