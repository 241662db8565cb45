import { expect, test } from 'vitest';
import { tokenOf, USERS } from '../people/team.js';
import { button, expectUsable, inBrowser, press, region, shows, startDaemon } from './browser.js';

const taskFile = (body) => `import { task } from 'stepledger';\n\nexport default ${body};\n`;

inBrowser('the shell', (open) => {
  test('a failed reload is told with its file and line, and a good one brings the new type to the form', async () => {
    const daemon = await startDaemon();
    await daemon.start('stuck', 'long-job');
    const page = await open(daemon, '/tasks');
    daemon.home.write('tasks/new.mjs', taskFile("task('novel').step('a', () => )"));
    await daemon.post('/reload');
    await press(page.getByRole('link', { name: 'See why' }));
    await shows(page.getByRole('alert'), 'tasks/new.mjs:3');
    await shows(page.getByRole('list', { name: 'Runners' }), 'long-job');
    await expectUsable(page, 'runners');

    daemon.home.write('tasks/new.mjs', taskFile("task('novel').step('a', () => 1)"));
    await press(button(page, 'Reload'));
    await shows(region(page, 'Task code'), 'novel');
    expect(await page.getByRole('alert').count()).toBe(0);
    await page.getByRole('link', { name: 'New task' }).click();
    await page.getByRole('radio', { name: 'novel' }).waitFor();
  });

  test('a runner whose step keeps the thread is shown as busy', async () => {
    const spins = "task('spins').step('a', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0))";
    const daemon = await startDaemon({ files: { 'tasks/spins.mjs': taskFile(spins) } });
    await daemon.start('spins', 'a');
    const page = await open(daemon, '/runners');
    await shows(page.getByRole('listitem').filter({ hasText: 'Busy' }), 'has kept its thread');
  });

  test('each role sees who is signed in and only its own buttons, and signing out leaves no draft', async () => {
    const files = { 'stepledger.config.json': { users: USERS } };
    const daemon = await startDaemon({ files, env: { STEPLEDGER_TOKEN: tokenOf('owner') } });
    await daemon.start('question', 'a');
    await daemon.request('PUT', '/schedules/yearly', { cron: '0 9 1 1 *', task: { type: 'quick' } });
    const page = await open(daemon);
    const main = page.getByRole('main');
    async function visit(hash, text) {
      await page.goto(`${daemon.url}/#${hash}`);
      await shows(main, text);
    }
    async function signIn(name) {
      await page.getByLabel('Token').fill(tokenOf(name));
      await page.keyboard.press('Enter');
      await button(page, `Signed in as ${name}`).waitFor();
    }
    async function signOut(name) {
      await press(button(page, `Signed in as ${name}`));
      await press(button(page, 'Sign out'));
    }
    const offered = async (name) => {
      await signIn(name);
      const found = await page.getByRole('link', { name: 'New task' }).allInnerTexts();
      for (const [hash, text] of Object.entries({ '/tasks': '0/1', '/schedules': 'yearly', '/runners': 'Daemons' })) {
        await visit(hash, text);
        found.push(...(await main.getByRole('button').allInnerTexts()));
      }
      return found.map((text) => text.trim());
    };

    expect(await offered('vera')).toEqual([]);
    await visit('/new', 'Your role cannot start tasks');
    await signOut('vera');
    expect(await offered('bot')).toEqual(['New task']);
    await signOut('bot');
    expect(await offered('ana')).toEqual([]);
    await visit('/', 'Shall we?');
    await button(page, 'Yes').waitFor();
    await signOut('ana');
    const all = ['New task', 'Act on all that match', 'New schedule', 'Run now', 'Pause', 'Edit', 'Delete', 'Reload'];
    expect(await offered('root')).toEqual(all);
    await visit('/new', 'Goal');
    await page.getByRole('textbox', { name: 'Goal' }).fill('Not for the next person');
    await button(page, 'Signed in as root').click();
    await shows(page.getByRole('dialog'), 'Admin');
    await expectUsable(page, 'account');
    await button(page, 'Sign out').click();
    await page.getByLabel('Token').waitFor();
    await expectUsable(page, 'token');
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toMatch(
      /token-of|next person/,
    );
  });
});
