import { expect, test } from 'vitest';
import { startChannelServer } from '../support/channel-servers.js';
import { makeHome } from '../support/home.js';
import { cli, serve } from '../support/process.js';

const TASKS = `import { task } from 'stepledger';
export default task('asks').step('approve', ({ ask }) => ask('ok'));`;

test('a schedule that is saved while no daemon runs is there when one starts', async () => {
  const home = makeHome({ 'tasks/asks.mjs': TASKS });
  const { code, stderr } = await cli(home, ['schedule', 'set', 'job', '--cron', '@yearly', '--type', 'asks']);
  expect(code, stderr).toBe(0);
  expect((await (await serve(home)).get('/schedules/job')).body).toMatchObject({ cron: '@yearly' });
});

test('a foreground run that blocks sends its notice before it exits', async () => {
  const server = await startChannelServer('webhook');
  const config = { channels: { ops: server.config }, notify: 'ops' };
  const home = makeHome({ 'tasks/asks.mjs': TASKS, 'stepledger.config.json': config });
  expect((await cli(home, ['run', 'asks', '--id', 'one'])).code).toBe(3);
  expect(server.messages).toMatchObject([{ title: 'Task one is blocked' }]);
});
