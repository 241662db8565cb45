// Real daemons, killed with SIGKILL.
import { expect, test } from 'vitest';
import { startChannelServer } from '../support/channel-servers.js';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';

const TASKS = `
import { appendFileSync } from 'node:fs';
import { task, z } from 'stepledger';
export default [
  task('tell', { input: z.object({ text: z.string() }) }).step('tell', ({ input, send }) => send('it', 'team', input.text)),
  task('asks').step('approve', ({ ask }) => ask('ok')),
  task('tick').step('run', ({ home, slot, effect }) => effect('note', () => appendFileSync(home + '/ran', slot + '\\n'))),
];`;

/** A daemon that is killed when its channel has taken message number `fatal`, before the reply. */
async function killedInMidSend(kind, { fatal = 1, config, ...options } = {}) {
  let daemon;
  const after = (messages) => messages.length === fatal && daemon.kill();
  const server = await startChannelServer(kind, { ...options, after });
  const home = makeHome({
    'tasks/all.mjs': TASKS,
    'stepledger.config.json': { channels: { team: server.config }, ...config },
  });
  daemon = await serve(home);
  const crash = async (request) => {
    await daemon.post('/tasks', request).catch(() => {}); // The kill may come before this reply, too.
    await daemon.exited;
    return serve(home);
  };
  return { server, crash };
}

test.each(['webhook', 'email'])(
  'killed after %s took a message, the task asks and sends nothing twice',
  async (kind) => {
    const { server, crash } = await killedInMidSend(kind);
    const daemon = await crash({ type: 'tell', id: 't', input: { text: 'hello' } });
    await daemon.until('t', { blocked: [{ reason: 'effect-unknown' }] });
    expect(server.messages).toHaveLength(1);
  },
);

test('killed after an idempotent webhook took a message, the task sends it again under its key', async () => {
  const { server, crash } = await killedInMidSend('webhook', { idempotent: true });
  const daemon = await crash({ type: 'tell', id: 't', input: { text: 'hello' } });
  await daemon.until('t', { phase: 'done' });
  expect([server.messages.length, server.requests.length]).toEqual([1, 2]);
});

test('killed between the parts of a long message, each part arrives once', async () => {
  const { server, crash } = await killedInMidSend('wecom', { fatal: 2 });
  const text = Array.from({ length: 500 }, (_, n) => `- 第 ${n} 项已经完成了`).join('\n');
  const daemon = await crash({ type: 'tell', id: 't', input: { text } });
  await daemon.until('t', { blocked: [{ reason: 'effect-unknown' }] });
  await daemon.post('/tasks/t/resolve', { step: 'tell', happened: true });
  await daemon.until('t', { phase: 'done' });
  expect(server.messages.map((message) => message.text).join('\n')).toBe(text);
});

test.each([false, true])('killed in mid-notice, the notice arrives once (idempotent: %s)', async (idempotent) => {
  const { server, crash } = await killedInMidSend('webhook', { idempotent, config: { notify: 'team' } });
  const daemon = await crash({ type: 'asks', id: 'first' });
  await daemon.post('/tasks', { type: 'asks', id: 'second' });
  await expect.poll(() => server.requests.length).toBe(idempotent ? 3 : 2);
  await daemon.kill('SIGTERM');
  expect(server.messages.map(({ title }) => title)).toEqual(['Task first is blocked', 'Task second is blocked']);
});

test('over several kills, a schedule that catches up runs every slot once', async () => {
  const schedules = { job: { cron: '* * * * * *', task: { type: 'tick' }, catchUp: 'all', overlap: 'queue' } };
  const home = makeHome({ 'tasks/all.mjs': TASKS, 'stepledger.config.json': { schedules } });
  let slots = [];
  for (let round = 0; round < 3; round++) {
    const daemon = await serve(home);
    const runs = async () => (await daemon.get('/tasks?schedule=job&limit=200')).body.tasks;
    await expect.poll(async () => (await runs()).length).toBeGreaterThan(slots.length + 1);
    slots = (await runs()).map(({ slot }) => Date.parse(slot)).sort();
    await daemon.kill();
  }
  expect(slots).toEqual(slots.map((_, n) => slots[0] + n * 1000));
  expect(home.lines('ran').length).toBeGreaterThan(1);
  expect(home.lines('ran')).toEqual([...new Set(home.lines('ran'))]);
});
