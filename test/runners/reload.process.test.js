// Changing a task file or the config needs no restart.
import { expect, test } from 'vitest';
import { cli } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { daemonWith, taskFile } from './rig.js';

const says = (word) =>
  `export default task('says').step('gate', async (c) => (await gate(c), '${word}')).step('say', ({ results }) => [results.gate, '${word}']);`;
const names = ({ types }) => types.map(({ name }) => name);

test('a step under way finishes on the old code, and its task moves at the next', async () => {
  const daemon = await daemonWith(says('old'));
  await daemon.start('says');
  await expect.poll(() => daemon.home.lines('gate')).toHaveLength(1);
  daemon.home.write('tasks/main.ts', taskFile(says('new')));
  daemon.home.remove('tasks/others.ts');
  const { status, body } = await daemon.post('/reload');
  expect([status, names(body)]).toEqual([200, ['weekly-report', 'agent', 'checklist', 'says']]);
  daemon.home.write('go', '');
  await daemon.until('says', { phase: 'done', result: ['old', 'new'] });
  expect(await daemon.history('says')).not.toMatch(/Interrupted|restart/);
  await expect.poll(daemon.runners).toMatchObject([{ state: 'ready' }]);
});

test('reloads under load lose no step and repeat no effect', async () => {
  const code = (
    version,
  ) => `export default task('busy').each('send', { over: () => [...Array(400).keys()], concurrency: 2 }, async (c) => {
    note(c, 'ran', c.id + c.step);
    await c.effect('send', () => delay(existsSync(c.home + '/go') ? 0 : 100).then(() => note(c, 'sent', c.id + c.step)));
    return ${version};
  });`;
  const daemon = await daemonWith(code(0));
  const ids = ['a', 'b', 'c', 'd', 'e'];
  for (const id of ids) await daemon.start('busy', id);
  for (const version of [1, 2, 3]) {
    daemon.home.write('tasks/main.ts', taskFile(code(version)));
    expect((await daemon.post('/reload')).status).toBe(200);
  }
  daemon.home.write('go', '');
  for (const id of ids) {
    const { result } = await daemon.until(id, { phase: 'done' });
    expect([result[0], result.at(-1)]).toEqual([0, 3]);
  }
  for (const file of ['ran', 'sent'])
    expect([daemon.home.lines(file).length, new Set(daemon.home.lines(file)).size]).toEqual([2000, 2000]);
});

test('a file that does not load leaves the old code running, also in later runners', async () => {
  const files = {
    'lib/word.ts': "import words from './words.json';\nexport const word: string = words[0];",
    'lib/words.json': ['old'],
    'tasks/_late.mjs': "export default 'late';",
  };
  const code = `import { word } from '../lib/word.js';
    export default task('says').step('say', async () => [word, (await import('./_late.mjs')).default]);`;
  const daemon = await daemonWith(code, { files });
  daemon.home.write('lib/word.ts', '\n\nexport const word = ;');
  expect(await daemon.post('/reload')).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining('word.ts:3') },
  });
  expect(await cli(daemon.home, ['reload'])).toMatchObject({ code: 1, stderr: expect.stringContaining('word.ts:3') });
  expect((await daemon.get('/health')).body.reload.error).toContain('word.ts:3');

  for (const path of ['tasks', 'lib']) daemon.home.remove(path);
  for (const { pid } of await daemon.runners()) process.kill(pid, 'SIGKILL');
  await expect.poll(daemon.runners).toEqual([]);
  expect((await daemon.run('says')).result).toEqual(['old', 'late']);
});

test('SIGHUP reads the config again, and a config that cannot be used changes nothing', async () => {
  const receiver = await startReceiver();
  const daemon = await daemonWith(
    `export default task('tells').step('send', ({ send }) => send('s', 'ops', 'Hello')).step('ask', ({ ask }) => ask('q'));`,
  );
  const config = {
    concurrency: 3,
    timezone: 'Asia/Tokyo',
    channels: { ops: { kind: 'webhook', url: receiver.url } },
    notify: 'ops',
    schedules: { often: { cron: '* * * * * *', task: { type: 'quick' } } },
  };
  for (const wrong of [
    { notify: 'nobody' },
    { schedules: { often: { cron: '@daily', task: { type: 'none' } } } },
    { runners: 0 },
  ]) {
    daemon.home.write('stepledger.config.json', { ...config, ...wrong });
    expect((await daemon.post('/reload')).status).toBe(400);
  }
  expect((await daemon.get('/health')).body.concurrency).toBe(64);
  expect((await daemon.get('/schedules')).body.schedules).toEqual([]);

  daemon.home.write('stepledger.config.json', config);
  daemon.child.kill('SIGHUP');
  await expect
    .poll(async () => (await daemon.get('/health')).body)
    .toMatchObject({ concurrency: 3, timezone: 'Asia/Tokyo' });
  await daemon.start('tells');
  await expect
    .poll(() => receiver.requests.map(({ body }) => /Hello|is blocked/.exec(body)?.[0]))
    .toEqual(['Hello', 'is blocked']);
  await expect
    .poll(async () => (await daemon.get('/tasks?schedule=often&phase=done')).body.tasks.length)
    .toBeGreaterThan(0);
});

test('--watch reloads at each save, also of an import that the failed load had only just met', async () => {
  const daemon = await daemonWith('export default [];', { args: ['--watch'] });
  daemon.home.write('lib/name.ts', 'export const name = ;');
  daemon.home.write('tasks/new.ts', taskFile("import { name } from '../lib/name.ts';\nexport default task(name);"));
  await expect.poll(async () => (await daemon.get('/health')).body.reload?.error).toContain('name.ts:1');
  daemon.home.write('lib/name.ts', "export const name = 'fresh';");
  await expect.poll(async () => names((await daemon.get('/task-types')).body)).toContain('fresh');
});

test('a step that has asked is not dropped in silence, and the task goes on once the step is back', async () => {
  const code = (approve) =>
    `export default task('release').step('draft', () => 1)${approve}.step('publish', (c) => note(c, 'published', 1));`;
  const asking = code(".step('approve', ({ ask }) => ask('ok'))");
  const daemon = await daemonWith(asking);
  await daemon.start('release');
  await daemon.until('release', { phase: 'blocked' });
  daemon.home.write('tasks/main.ts', taskFile(code('')));
  await daemon.post('/reload');
  await daemon.until('release', { blocked: [{ reason: 'question' }, { reason: 'code-changed', step: 'approve' }] });
  daemon.home.write('tasks/main.ts', taskFile(asking));
  await daemon.post('/reload');
  await daemon.until('release', { blocked: [{ reason: 'question' }] });
  expect(daemon.home.has('published')).toBe(false);
});
