import axe from 'axe-core';
import { expect, test } from 'vitest';
import { tokenOf, USERS } from '../people/team.js';
import { startReceiver } from '../support/receiver.js';
import { button, inBrowser, shows, startDaemon } from './browser.js';

const ASKS = `import { task, z } from 'stepledger';
const order = z.object({
  size: z.enum(['small', 'large']),
  count: z.int().min(2).describe('How many boxes'),
  by: z.iso.date().optional(),
  extras: z.array(z.enum(['ice', 'cups'])).default(['ice']),
});
export default task('party', { goal: 'Plan the <i>party</i>' })
  .step('plan', ({ id, writeFile }) => writeFile('out/' + id + '/plan.md', '# Plan\\n<script>alert(1)</script>\\n' + 'long'.repeat(40)))
  .step('order', ({ ask }) => ask('order', { what: 'What shall we order?', answer: order }))
  .step('ok', async ({ id, ask, results }) =>
    (await ask('ok', { what: 'Go ahead?', file: 'out/' + id + '/plan.md', only: ['ana', 'bo'], quorum: 1 })) && results.order);`;

async function expectFitsAPhone(page, name) {
  await page.evaluate(axe.source);
  const found = await page.evaluate(async () => ({
    violations: (await window.axe.run()).violations.map(({ id }) => id),
    wide: document.documentElement.scrollWidth > window.innerWidth,
  }));
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
  expect(found).toEqual({ violations: [], wide: false });
}

inBrowser("an answer link's page", (open) => {
  test('takes an answer of any shape on a phone, in either language', async () => {
    const { url, requests } = await startReceiver();
    const channels = { hook: { kind: 'webhook', url: `${url}/notices` } };
    const config = { users: USERS, publicUrl: 'https://tasks.example', channels, notify: 'hook' };
    const files = { 'stepledger.config.json': config, 'tasks/party.mjs': ASKS };
    const daemon = await startDaemon({ files, env: { STEPLEDGER_TOKEN: tokenOf('owner') } });
    await daemon.start('party', 'a');
    async function follow(nth, locale) {
      await expect.poll(() => requests.length).toBeGreaterThan(nth);
      const page = await open(daemon, '/', { locale, viewport: { width: 360, height: 740 } });
      await page.goto(daemon.url + new URL(JSON.parse(requests[nth].body).data.link).pathname);
      return page;
    }

    const form = await follow(0, 'en-GB');
    await form.getByLabel('size').selectOption('large');
    await form.getByLabel('count').fill('1');
    await form.getByLabel('cups').check();
    await button(form, 'Send').click();
    await shows(form.getByRole('alert'), 'count:');
    await expectFitsAPhone(form, 'link-form');
    await form.getByLabel('count').fill('3');
    await button(form, 'Send').click();
    await shows(form.getByRole('heading'), 'Your answer is recorded');

    const approval = await follow(1, 'zh-CN');
    await shows(approval.getByRole('main'), '<script>alert(1)</script>');
    await expectFitsAPhone(approval, 'link-approval');
    await approval.getByLabel('你的令牌').fill(tokenOf('bo'));
    // Enter in a field says neither yes nor no.
    await approval.keyboard.press('Enter');
    await button(approval, '是').click();
    await shows(approval.getByRole('heading'), '你的回答已记录');
    await daemon.until('a', { result: { size: 'large', count: 3, extras: ['ice', 'cups'] } });
    await approval.goto(approval.url());
    await shows(approval.getByRole('heading'), '此链接无效');
  });
});
