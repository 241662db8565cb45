import { expect, test } from 'vitest';
import { startGitHub } from '../support/github.js';
import { startModelServer } from '../support/model-server.js';
import { button, confirm, expectUsable, inBrowser, region, shows, tabTo } from './browser.js';
import { choose, dialog, startWithTasks, tab } from './one-task.js';

const needs = (page) => region(page, 'Needs you');
const standing = (page) => region(page, 'How it stands');
const header = (page) => page.getByRole('main').locator('header').first();

inBrowser("one task's view", (open) => {
  test('every failure is shown with its stack, and they are retried one by one or all at once', async () => {
    const daemon = await startWithTasks();
    await daemon.start('invoices', 'a', { goal: 'Parse the invoices' });
    await daemon.until('a', { phase: 'failed' });
    const page = await open(daemon, '/tasks/a');
    await shows(needs(page), '6 steps have failed');
    await expectUsable(page, 'failures');
    await button(needs(page), 'and 2 more').click();
    const row = needs(page).getByRole('listitem').filter({ hasText: 'Invoice 21 has no total' });
    await button(row, 'Stack and log').click();
    await shows(dialog(page), 'at parseInvoice');
    await page.keyboard.press('Escape');

    daemon.home.write('mended', '');
    await choose(row, 'More actions', 'Retry');
    await confirm(page);
    await shows(needs(page), '5 steps have failed');
    await button(page, 'Retry all').click();
    await confirm(page);
    await daemon.until('a', { phase: 'done' });
  });

  test('tolerated failures are listed and retried, and one step is found among thousands', async () => {
    const daemon = await startWithTasks();
    await daemon.start('lenient', 'a');
    await daemon.start('thousands', 'b');
    const page = await open(daemon, '/tasks/a');
    await shows(standing(page), '2 failures tolerated');
    await shows(standing(page), 'Invoice 5 has no total');
    await daemon.until('a', { phase: 'done' });
    await expectUsable(page, 'tolerated');
    daemon.home.write('mended', '');
    await button(page, 'Retry them').click();
    await confirm(page);
    await standing(page).waitFor({ state: 'hidden' });

    await daemon.until('b', { phase: 'done' });
    await page.goto(`${daemon.url}/#/tasks/b/steps`);
    const found = (steps) => expect.poll(() => page.locator('.step-row code').allInnerTexts()).toEqual(steps);
    await shows(page.getByRole('main'), '3,000 steps');
    await tabTo(page.getByRole('searchbox'));
    await page.keyboard.type('order 52999');
    await found(['row[2999]']);
    await page.getByLabel('State').selectOption('Failed');
    await shows(page.getByRole('main'), 'No step matches');
    await page.getByRole('searchbox').fill('');
    await found(['row[2345]']);
    await page.reload();
    await found(['row[2345]']);
    await expectUsable(page, 'steps');
  });

  test('what a grandchild needs is shown on the parent, and settled there', async () => {
    const daemon = await startWithTasks();
    await daemon.start('family', 'a', { input: { depth: 1 } });
    const page = await open(daemon, '/tasks/a');
    const child = region(page, 'A child task needs you');
    await shows(child, 'Ship it?');
    await expectUsable(page, 'child');
    await button(child, 'Yes').click();
    await confirm(page);
    await daemon.until('a', { phase: 'done', result: true });
    await child.waitFor({ state: 'detached' });
  });

  test('a second tab is told who answered what, and "Mark as done" says what it counts as', async () => {
    const daemon = await startWithTasks();
    for (const id of ['a', 'b']) await daemon.start('sign-off', id);
    const page = await open(daemon, '/tasks/a');
    await button(page, 'Yes').click();
    await page.getByLabel('Your name').waitFor();
    const other = await open(daemon, '/tasks/a');
    await button(other, 'No').click();
    await other.getByLabel('Your name').fill('Bo');
    await confirm(other);
    await shows(dialog(page), 'Bo answered “No” on');
    expect(await dialog(page).innerText()).not.toContain('stepledger');
    await expectUsable(page, 'answered');
    await page.keyboard.press('Escape');
    await shows(region(page, 'Questions answered'), 'Bo answered “No”');

    await page.goto(`${daemon.url}/#/tasks/b`);
    await choose(header(page), 'More actions', 'Skip');
    await shows(dialog(page), 'that counts as No');
    await page.keyboard.press('Escape');
    await choose(header(page), 'More actions', 'Mark as done · Yes');
    await shows(dialog(page), 'It counts as: Yes');
    await expectUsable(page, 'override');
    await confirm(page);
    await daemon.until('b', { phase: 'done', result: true });
  });

  test('an unknown effect shows what was being sent, when, and its key', async () => {
    const daemon = await startWithTasks();
    await daemon.start('refund', 'a');
    await daemon.until('a', { phase: 'blocked' });
    const [{ key, at }] = (await daemon.get('/tasks/a/steps')).body.steps[0].effects;
    const page = await open(daemon, '/tasks/a');
    for (const text of [key, at.slice(11, 19), '"order": "A-17"']) await shows(needs(page).locator('.facts'), text);
    await expectUsable(page, 'unknown');
    await button(page, 'It happened').click();
    await shows(dialog(page), '"cents": 4200');
    await daemon.post('/tasks/a/resolve', { step: 'pay', happened: true, by: 'Cy' });
    await shows(dialog(page), 'Cy chose');
  });

  test('a cancel undoes or leaves as chosen, the undoing can be stopped, and the task is then forked', async () => {
    const daemon = await startWithTasks();
    await daemon.start('trip', 'left', { input: { city: 'Oslo' } });
    const page = await open(daemon, '/tasks/left');
    await needs(page).waitFor();
    await choose(header(page), 'More actions', 'Cancel the task');
    await shows(dialog(page), 'Taken back, last first: hotel, flight');
    await expectUsable(page, 'cancel');
    await tabTo(page.getByRole('radio', { name: 'Undo it' }));
    await page.keyboard.press('ArrowDown');
    await confirm(page);
    await daemon.until('left', { phase: 'cancelled' });
    expect(daemon.home.lines('world.txt')).toEqual(['flight Oslo', 'hotel Oslo']);

    await tab(page, 'Steps').click();
    await page.getByRole('button', { name: /^hotel/ }).click();
    await button(page, 'Fork from here').click();
    await page.getByLabel('Give it another input').check();
    expect(await page.getByLabel('City').inputValue()).toBe('Oslo');
    await page.getByLabel('City').fill('Bergen');
    await expectUsable(page, 'fork');
    await confirm(page, 'Start the fork');
    await shows(header(page), 'Forked from left');
    await needs(page).waitFor();
    expect(daemon.home.lines('world.txt').slice(2)).toEqual(['hotel Bergen']);

    await daemon.start('trip', 'undone', { input: { city: 'Rome' } });
    await page.goto(`${daemon.url}/#/tasks/undone`);
    await shows(header(page), 'undone');
    await needs(page).waitFor();
    await choose(header(page), 'More actions', 'Cancel the task');
    await confirm(page);
    await shows(standing(page), 'Still to do: undo:hotel, undo:flight');
    await expectUsable(page, 'undoing');
    daemon.home.write('may-undo-hotel', '');
    await shows(standing(page), 'Still to do: undo:flight');
    await button(standing(page), 'Stop undoing').click();
    await confirm(page);
    await daemon.until('undone', { phase: 'cancelled' });
    await shows(standing(page), 'hotel');
    expect(daemon.home.lines('world.txt').slice(5)).toEqual(['undo hotel']);
  });

  test('a task that is not moving says why: its start time, a limit, a busy runner, a step that hangs on', async () => {
    const daemon = await startWithTasks({ config: { limits: { vendor: { concurrency: 1 } } } });
    const startAt = new Date(Date.now() + 3 * 3_600_000).toISOString();
    await daemon.start('quick', 'later', { startAt, deadline: '2h', tags: ['eu', 'nightly'] });
    const page = await open(daemon, '/tasks/later');
    await shows(standing(page), 'Delayed start');
    for (const text of ['Starts in 3 hours', 'Deadline in 5 hours']) await shows(header(page), text);
    await expectUsable(page, 'delayed');
    await page.getByRole('link', { name: 'nightly' }).click();
    await shows(page.locator('.task-row'), 'later');

    await daemon.start('limited', 'first', { stallAfter: '100ms' });
    await daemon.until('first', { health: 'stalled' });
    await page.goto(`${daemon.url}/#/tasks/first`);
    await button(page, 'Pause').click();
    await confirm(page);
    await shows(needs(page), 'this step still hangs');
    await expectUsable(page, 'paused');

    await daemon.start('limited', 'second');
    await page.goto(`${daemon.url}/#/tasks/second`);
    await shows(standing(page), 'shared limit "vendor"');

    await daemon.start('spins', 'busy');
    await page.goto(`${daemon.url}/#/tasks/busy`);
    await shows(standing(page), 'crunch of busy');
    daemon.home.write('go', '');
    await standing(page).waitFor({ state: 'hidden' });
  });

  test('a quorum shows its progress, and each role has only its own buttons', async () => {
    const roles = { vera: 'viewer', ana: 'approver', bo: 'approver', cy: 'approver', root: 'admin' };
    const tokenOf = (name) => `token-of-${name}-0123`;
    const users = Object.fromEntries(
      Object.entries(roles).map(([name, role]) => [name, { role, token: tokenOf(name) }]),
    );
    const daemon = await startWithTasks({ config: { users }, env: { STEPLEDGER_TOKEN: tokenOf('owner') } });
    await daemon.request('PUT', '/materials/notes.md', '## Done\n- Ana: fixed the basket total\n');
    await daemon.start('board', 'a');
    await daemon.start('weekly-report', 'w');
    async function as(name) {
      const page = await open(daemon, '/tasks/a');
      await page.getByLabel('Token').fill(tokenOf(name));
      await page.keyboard.press('Enter');
      await shows(needs(page), 'Raise the budget?');
      return page;
    }
    const buttons = (page) =>
      page.getByRole('main').locator('button:not(.link):visible, summary.button').allInnerTexts();

    const viewer = await as('vera');
    await shows(needs(viewer), '0 of 2 approvals');
    expect(await buttons(viewer)).toEqual([]);
    const approver = await as('ana');
    expect(await buttons(approver)).toEqual(['Yes', 'No']);
    await button(approver, 'Yes').click();
    await approver.getByLabel('Note').waitFor();
    expect(await approver.getByLabel('Your name').count()).toBe(0);
    await confirm(approver);
    for (const text of ['1 of 2 approvals', 'Yes from ana', 'Still to answer: bo, cy'])
      await shows(needs(viewer), text);
    await expectUsable(viewer, 'quorum');

    await approver.goto(`${daemon.url}/#/tasks/w/report`);
    await shows(region(approver, 'report.md'), 'basket total');
    expect((await buttons(approver)).map((text) => text.trim())).toEqual(['Download']);
    await tab(approver, 'Materials').click();
    await shows(approver.locator('.material'), 'notes.md');
    expect(await buttons(approver)).toEqual([]);
  });

  test("a mirrored task links to the tracker's issue, also if that is made after the view was opened", async () => {
    const hub = await startGitHub();
    const mirror = { when: 'attention', every: '1s' };
    const daemon = await startWithTasks({ config: { trackers: { work: { ...hub.config, mirror } } } });
    await daemon.start('chatty', 'a');
    const page = await open(daemon, '/tasks/a');
    await shows(header(page), 'Working');
    daemon.home.write('go', '');
    const link = header(page).locator('a[target]');
    await shows(link, 'Issue #1 in work');
    expect(await link.getAttribute('href')).toBe(hub.issues[0].html_url);
    await expectUsable(page, 'issue');
  });

  test('a message reaches the agent at its next turn', async () => {
    const model = await startModelServer([
      { calls: [{ name: 'ask_user', input: { question: 'How long?' } }] },
      { calls: [{ name: 'finish', input: { summary: 'Written' } }] },
    ]);
    const daemon = await startWithTasks({ config: { models: { main: model.model() } } });
    await daemon.start('agent', 'a', { goal: 'Write the notes up' });
    const { blocked } = await daemon.until('a', { phase: 'blocked' });
    const page = await open(daemon, '/tasks/a');
    await tabTo(page.getByRole('textbox', { name: 'Message to the agent' }));
    await page.keyboard.insertText('Leave the prices out, 谢谢');
    await tabTo(button(page, 'Send'));
    await page.keyboard.press('Enter');
    await shows(region(page, 'Message to the agent').locator('.quote'), 'Leave the prices out');
    await expectUsable(page, 'message');
    await daemon.post('/tasks/a/answer', { block: blocked[0].id, value: 'One page' });
    await daemon.until('a', { phase: 'done' });
    expect(JSON.stringify(model.requests.at(-1))).toContain('Leave the prices out, 谢谢');
  });
});
