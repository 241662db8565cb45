import { expect, onTestFinished, test } from 'vitest';
import { startChannelServer } from '../support/channel-servers.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres, startPostgres } from '../support/postgres.js';
import { serve } from '../support/process.js';

test.skipIf(lacksPostgres())(
  'two daemons start each slot once and tell of it once, and one goes on alone',
  async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.remove());
    const url = await postgres.database();
    const server = await startChannelServer('webhook');
    const home = makeHome({
      'tasks/asks.mjs': `import { task } from 'stepledger';
        export default task('asks').step('approve', ({ ask }) => ask('ok'));`,
      'stepledger.config.json': { channels: { ops: server.config }, notify: 'ops' },
    });
    const start = () => serve(home, { env: { STEPLEDGER_DATABASE_URL: url } });
    const [first, second] = await Promise.all([start(), start()]);
    const schedule = { cron: '* * * * * *', task: { type: 'asks' }, catchUp: 'all', overlap: 'allow' };
    await first.request('PUT', '/schedules/job', schedule);
    await expect.poll(() => server.messages.length).toBeGreaterThan(2);
    await first.kill('SIGTERM');
    const before = server.messages.length;
    await expect.poll(() => server.messages.length).toBeGreaterThan(before + 1);
    await second.request('PUT', '/schedules/job', { ...schedule, paused: true });

    const told = () => server.messages.map(({ body }) => body.data.id).sort();
    const runs = async () => (await second.get('/tasks?limit=200')).body.tasks;
    await expect.poll(async () => `${(await runs()).map(({ id }) => id).sort()}` === `${told()}`).toBe(true);
    const slots = (await runs()).map(({ slot }) => Date.parse(slot)).sort();
    expect(slots).toEqual(slots.map((_, n) => slots[0] + n * 1000));
  },
);
