import { expect, test } from 'vitest';
import { notifyConfigSchema } from '../../src/channels/notices/config.ts';
import { closedPort, startChannelServer } from '../support/channel-servers.js';
import { DAY, HOUR, MINUTE, makeRig, shared } from './rig.js';

const titles = ({ messages }) => messages.map(({ title }) => title);
const configOf = ({ config }, notify = 'ops') => ({
  channels: { ops: config },
  notify: notifyConfigSchema.parse(notify),
});
const deadChannel = async () => ({ config: { kind: 'webhook', url: `http://127.0.0.1:${await closedPort()}/` } });

async function run({ engine, settle }, ...types) {
  for (const type of types) {
    await engine.create({ type, id: type });
    await settle();
  }
}

test('each change is told once, across restarts, with the command that moves the task on', async () => {
  const server = await startChannelServer('webhook');
  const { boot } = makeRig();
  const first = await boot(configOf(server));
  await run(first, 'tick', 'asks', 'fails');
  await first.stop();
  const second = await boot(configOf(server));
  await second.pass(DAY, 2);
  await second.stop();
  await (await boot(configOf(server))).pass(HOUR);
  expect(titles(server)).toEqual(['Task asks is blocked', 'Task fails has failed', 'Task asks is overdue']);
  expect(server.messages[0].text).toMatch(/Get a yes.*editor.*Ship it\?.*stepledger answer asks/s);
  expect(server.messages[1].text).toMatch(/Out of paper.*stepledger retry fails/s);
  expect(server.messages[1].body.data).toMatchObject({ kind: 'failed', id: 'fails', type: 'fails' });
});

test('a stalled task is told of', async () => {
  const server = await startChannelServer('webhook');
  const { boot, wedge, ran } = makeRig();
  const release = wedge();
  const { engine, pass, idle } = await boot(configOf(server));
  await engine.create({ type: 'tick', id: 'slow', stallAfter: '5s' });
  await expect.poll(() => ran).toHaveLength(1);
  await expect.poll(() => pass(1000, 1, idle).then(() => titles(server))).toEqual(['Task slow is stalled']);
  release();
});

test.each([
  [['ops', 'ops'], 2],
  [{ channel: 'ops' }, 2],
  [{ channel: 'ops', on: ['failed'] }, 1],
  [{ channels: ['ops'], on: 'blocked' }, 1],
  [[{ channel: 'ops', types: ['asks'] }], 1],
  [[], 0],
])('notify: %j hears %i of a block and a failure', async (notify, count) => {
  const server = await startChannelServer('slack');
  await run(await makeRig().boot(configOf(server, notify)), 'asks', 'fails');
  expect(server.messages).toHaveLength(count);
});

test('a channel that is not configured stops the start', async () => {
  await expect(makeRig().boot({ notify: 'ops' })).rejects.toThrow(/"notify".*no channel "ops"/);
});

test('a channel that hangs holds up neither tasks nor other channels', async () => {
  const hung = await startChannelServer('slack', { before: () => new Promise(() => {}) });
  const live = await startChannelServer('webhook');
  const { engine } = await makeRig().boot({
    channels: { hung: hung.config, live: live.config },
    notify: ['hung', 'live'],
  });
  await engine.create({ type: 'asks', id: 'asks' });
  await expect.poll(() => hung.requests.length + live.messages.length).toBe(2);
  await engine.act('asks', 'answer', { step: 'approve', value: true });
  await expect.poll(() => engine.get('asks')).toMatchObject({ phase: 'done' });
});

test('notices wait for a dead channel, over a restart, and arrive in order', async () => {
  const { boot } = makeRig();
  const first = await boot(configOf(await deadChannel()));
  await run(first, 'fails');
  await first.pass(MINUTE, 2);
  await run(first, 'asks');
  await first.stop();
  const server = await startChannelServer('webhook');
  await (await boot(configOf(server))).pass(MINUTE, 2);
  expect(titles(server)).toEqual(['Task fails has failed', 'Task asks is blocked']);
});

test.each([500, 503, 429])('a notice that gets %i is tried again, with pauses', async (status) => {
  let down = true;
  const server = await startChannelServer('webhook', { before: (_, reply) => down && reply.writeHead(status).end() });
  const daemon = await makeRig().boot(configOf(server));
  await run(daemon, 'fails');
  await daemon.pass(1000, 10);
  expect(server.requests).toHaveLength(4);
  down = false;
  await daemon.pass(MINUTE, 2);
  expect(server.messages).toHaveLength(1);
});

test.each([400, 500])('a notice that always gets %i does not keep the next from going', async (status) => {
  const before = ({ body }, reply) => body.includes('fails') && reply.writeHead(status).end();
  const server = await startChannelServer('webhook', { before });
  const daemon = await makeRig().boot(configOf(server));
  await run(daemon, 'fails', 'asks');
  await daemon.pass(MINUTE, 4);
  expect(titles(server)).toEqual(['Task asks is blocked']);
});

test.each([
  [false, 1],
  [true, 2],
])('a lost reply is followed by a second request only if idempotent is true (%s)', async (idempotent, requests) => {
  const server = await startChannelServer('webhook', { idempotent, after: (_messages, reply) => reply.destroy() });
  const daemon = await makeRig().boot(configOf(server));
  await run(daemon, 'fails');
  await daemon.pass(MINUTE, 3);
  expect([server.messages.length, server.requests.length]).toEqual([1, requests]);
});

test('three daemons that all hear of a change tell it once', async () => {
  const server = await startChannelServer('webhook');
  const daemon = await makeRig().boot(configOf(server), { copies: 3, wrap: shared });
  await run(daemon, 'asks', 'fails');
  await daemon.pass(MINUTE, 3);
  expect(titles(server).sort()).toEqual(['Task asks is blocked', 'Task fails has failed']);
});

test('the outbox empties: a day after sending, and a week after posting to a dead channel', async () => {
  const live = await startChannelServer('webhook');
  const { boot, logged } = makeRig();
  const daemon = await boot({
    channels: { live: live.config, dead: (await deadChannel()).config },
    notify: ['live', 'dead'],
  });
  const kept = async () => (await daemon.store.entries.list('outbox')).map(({ value }) => value.channel).sort();
  await run(daemon, 'fails');
  await daemon.pass(HOUR);
  expect(await kept()).toEqual(['dead', 'live']);
  await daemon.pass(DAY);
  expect(await kept()).toEqual(['dead']);
  await daemon.pass(6 * DAY);
  expect(await kept()).toEqual([]);
  expect(logged).toContain('A notice was dropped after seven days of trying');
});

test('a schedule that can no longer start its task is told of once, and its slots are on record', async () => {
  const server = await startChannelServer('webhook');
  const { boot } = makeRig();
  const config = { ...configOf(server), schedules: { job: { cron: '* * * * *', task: { type: 'tick' } } } };
  await (await boot(config)).stop();
  const { pass, schedules } = await boot(config, { types: [] });
  await pass(MINUTE, 3);
  expect(titles(server)).toEqual(['Schedule job failed to start its run']);
  expect((await schedules.get('job')).gaps).toMatchObject([{ outcome: 'failed', count: 3 }]);
});
