import { beforeAll, describe, expect, test } from 'vitest';
import { startGitHub } from '../support/github.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres, startPostgres } from '../support/postgres.js';
import { serve } from '../support/process.js';
import { survivesKills } from './kills.js';

describe.skipIf(lacksPostgres())('two daemons on one database', () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres({ settings: { fsync: 'off' } });
    return postgres.remove;
  });

  test('make one issue, one question and one answer, though each is killed as it writes', {
    timeout: 400_000,
  }, async () => {
    const host = await startGitHub();
    const env = { STEPLEDGER_DATABASE_URL: await postgres.database() };
    await survivesKills({ host, config: host.config }, { daemons: 2, fates: ['arrives'], env });
  });

  test('start one task for a delivery to both, mirror all tasks once, and hand the tracker over at a reload', async () => {
    const host = await startGitHub();
    const env = { STEPLEDGER_DATABASE_URL: await postgres.database() };
    const config = (mirror) => ({
      // biome-ignore lint/suspicious/noTemplateCurlyInString: the config fills it in
      trackers: { work: { ...host.config, token: '${LOGIN}-token', mirror } },
      hooks: { go: { verify: 'bearer', secret: 'the-hook-secret', task: { type: 'asks' } } },
    });
    const home = makeHome({
      'tasks/asks.yaml': 'steps:\n  - name: ok\n    ask: Go on?\n',
      'stepledger.config.json': config({ from: ['ana'], every: '1s' }),
    });
    const start = (LOGIN) => serve(home, { env: { ...env, LOGIN } });
    const daemons = { one: await start('one'), two: await start('two') };
    const deliver = (n, key) =>
      daemons[n % 2 ? 'one' : 'two'].post(
        '/hooks/go',
        {},
        { authorization: 'Bearer the-hook-secret', 'idempotency-key': key },
      );
    const replies = await Promise.all(Array.from({ length: 10 }, (_, n) => deliver(n, 'same')));
    expect(replies.map(({ status }) => status).sort()).toEqual([...Array(9).fill(200), 201]);
    await Promise.all([0, 1, 2, 3].map((n) => deliver(n, `other ${n}`)));
    await expect.poll(() => host.comments).toHaveLength(5);

    const leader = host.issues[0].user.login;
    home.write('stepledger.config.json', config());
    await daemons[leader].post('/reload');
    for (let n = 1; n <= 5; n++)
      await host.as('ana', 'POST', `/repos/acme/shop/issues/${n}/comments`, { body: '/answer true' });
    await expect.poll(() => host.issues.map(({ state }) => state)).toEqual(Array(5).fill('closed'));
    expect(host.comments).toHaveLength(15);
    expect(host.comments.at(-1).user.login).not.toBe(leader);
  });
});
