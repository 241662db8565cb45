import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.js';
import { button, confirm, inBrowser, region, shows, startDaemon } from './browser.js';

const BUILT = new URL('../../dist/web/', import.meta.url);
const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>';

test("the page's first script is under 100 KB gzipped, all are under 150 KB, and they hold none of the daemon's packages", () => {
  const scripts = readdirSync(BUILT, { recursive: true }).filter((name) => name.endsWith('.js'));
  const read = (name) => readFileSync(new URL(name, BUILT), 'utf8');
  const [first, code] = [read('page.js'), scripts.map(read).join('')];
  expect(first).toContain('Needs you');
  expect(first).not.toMatch(/from\s*["`]\.\/page-/);
  expect(gzipSync(first).length).toBeLessThan(100_000);
  expect(gzipSync(code).length).toBeLessThan(150_000);
  expect(code).not.toContain('_zod');
});

inBrowser('what the page lets in and out', (open) => {
  test('every view loads only from the daemon, and breaks none of its policy', async () => {
    const daemon = await startDaemon();
    await daemon.start('question', 'a');
    const page = await open(daemon);
    const origins = new Set();
    const complaints = [];
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    page.on('console', (message) => complaints.push(message.text()));
    await page.reload();
    for (const [hash, text] of [
      ['/', 'Shall we?'],
      ['/tasks', 'Overdue'],
      ['/tasks/a', 'Timeline'],
      ['/new', 'Goal'],
      ['/schedules', 'No schedules'],
    ]) {
      await page.goto(`${daemon.url}/#${hash}`);
      await shows(page.getByRole('main'), text);
    }
    expect([...origins]).toEqual([daemon.url]);
    expect(complaints).toEqual([]);
  });

  test("markup in a goal, a step's name, a question and a result shows as text", async () => {
    const text = '<img src=x class=planted><b class=planted>bold</b>';
    const daemon = await startDaemon();
    await daemon.start('says', 'a', { goal: text, input: { text } });
    const page = await open(daemon);
    async function asText(locator, expected = text) {
      await shows(locator, expected);
      expect(await page.locator('.planted').count()).toBe(0);
    }
    await asText(page.locator('.entry h2'));
    await button(page, text).click();
    await asText(page.getByRole('dialog'));
    await confirm(page);
    await page.getByRole('link', { name: 'Tasks', exact: true }).click();
    await asText(page.locator('.task-row'));
    await page.locator('.task-row').click();
    await asText(page.getByRole('heading', { level: 1 }));
    await asText(region(page, 'Done'), `say[${text}]`);
    await asText(region(page, 'Timeline'), `say[${text}]`);
    for (const name of ['Result', 'Plan', text]) await asText(region(page, name));
    await page.getByRole('link', { name: 'Steps' }).click();
    await page.locator('.step-row').first().click();
    await asText(page.locator('.evidence'));
    for (const [tab, selector] of [
      ['Effects', '.effect'],
      ['History', '.history'],
    ]) {
      await page.getByRole('link', { name: tab }).click();
      await asText(page.locator(selector));
    }
  });

  test('delivered HTML shows with its own pictures, but runs nothing, loads nothing and cannot act on the API', async () => {
    const elsewhere = await startReceiver();
    const daemon = await startDaemon();
    await daemon.start('question', 'other');
    const html = `<meta http-equiv="refresh" content="0;url=${elsewhere.url}"><link rel="stylesheet" href="look.css">
      <link rel="stylesheet" href="${elsewhere.url}/a.css"><h1>Delivered</h1>
      <script>fetch('/tasks/other/cancel', { method: 'POST' })</script>
      <img src="${elsewhere.url}/a.png" onerror="document.querySelector('h1').remove()"><img src="/tasks/other">
      <img id="own" src="art/a b.svg"><iframe src="${elsewhere.url}"></iframe>
      <form method="post" action="/tasks/other/cancel"><button>Send</button></form>
      <a href="${elsewhere.url}" target="_top">Away</a> <a href="#end">Down</a><p id="end">The end</p>`;
    const files = { 'index.html': html, 'look.css': 'h1 { color: rgb(1, 2, 3) }', 'art/a b.svg': PICTURE };
    await daemon.start('writes', 'a', { input: { files } });
    await daemon.until('a', { phase: 'done' });
    const page = await open(daemon, '/tasks/a/files');
    const answered = [];
    page.on('response', (response) => response.url().includes('/other') && answered.push(response.url()));
    await page.reload();

    const frame = page.frameLocator('iframe');
    await frame.getByText('Send').click({ noWaitAfter: true });
    await frame.getByText('Away').click();
    await frame.getByText('Down').click();
    await shows(frame.locator(':target'), 'The end');
    expect(await frame.locator('h1').evaluate((h1) => [getComputedStyle(h1).color, origin])).toEqual([
      'rgb(1, 2, 3)',
      'null',
    ]);
    expect(await frame.locator('#own').evaluate((image) => image.naturalWidth)).toBe(7);
    expect(await page.locator('iframe').getAttribute('sandbox')).toBe('');
    expect([...answered, ...elsewhere.requests]).toEqual([]);
    expect(await daemon.task('other')).toMatchObject({ phase: 'blocked' });
  });

  test('it asks for the token, sends it only in a header, and then streams, shows and downloads', async () => {
    const token = 'open-sesame';
    const daemon = await startDaemon({ env: { STEPLEDGER_TOKEN: token } });
    const page = await open(daemon, '/tasks');
    const addresses = [];
    page.on('request', (request) => addresses.push(request.url()));
    await page.getByLabel('Token').fill('wrong');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('alert'), 'That token is wrong');
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    await shows(page.getByRole('main'), 'No tasks yet');

    const files = {
      'report.html': '<h1>Secret</h1>',
      '周 #1?.txt': 'plain',
      'a.svg': PICTURE,
      'b.bin': 'a\0b',
      'c.log': 'x\n'.repeat(150_000),
    };
    await daemon.start('writes', 'a', { input: { files } });
    await page.locator('.task-row').click();
    await page.reload();
    await shows(page.frameLocator('iframe').locator('h1'), 'Secret');
    await page.getByRole('link', { name: 'Files' }).click();
    await page.getByRole('button', { name: 'a.svg' }).click();
    await expect.poll(() => page.getByAltText('a.svg').evaluate((image) => image.naturalWidth)).toBe(7);
    for (const [name, text] of [
      ['b.bin', 'cannot be shown here'],
      ['c.log', 'Only the first 256 KiB'],
      ['周 #1?.txt', 'plain'],
    ]) {
      await page.getByRole('button', { name }).click();
      await shows(region(page, name), text);
    }
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toBe('plain');
    expect(addresses.filter((address) => address.includes(token))).toEqual([]);

    await button(page, 'Forget the token').click();
    await shows(page.getByRole('heading'), 'This daemon needs a token');
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(token);
  });
});
