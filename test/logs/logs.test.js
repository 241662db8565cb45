import { readdirSync, statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Secrets } from '../../src/base/secrets.ts';
import { task, z } from '../../src/index.ts';
import { expectProblem, gate, startDaemon } from '../http/daemon.js';
import { startReceiver } from '../support/receiver.js';
import { allLines, texts } from './read.js';

const sh =
  (script, options) =>
  ({ exec }) =>
    exec('sh', ['-c', script], options);
const brief = async (api, id) => (await api.get(`/tasks/${id}`, { accept: 'text/markdown' })).text;

test("a log has what steps and their commands wrote, and each failure's stack and causes", async () => {
  const type = task('job')
    .each('greet', { over: () => ['a'] }, ({ log }) => {
      log.warn({ rows: 3 }, 'few rows');
    })
    .step('command', sh('echo one; echo two > /dev/stderr; printf unfinished'))
    .step('quiet', sh('echo private', { quiet: true }))
    .step('fail', { retries: 1, backoff: '1ms' }, function explode() {
      throw new Error('no luck', { cause: new Error('the disk is full') });
    });
  const api = await startDaemon({ tasks: [type] });
  await api.run('t', 'job');

  const of = (step) => allLines(api, 't', `step=${step}&limit=2`);
  expect(await of('greet')).toEqual([
    { at: expect.stringMatching(/Z$/), step: 'greet[a]', attempt: 1, stream: 'log', text: 'warn: few rows rows=3' },
  ]);
  expect((await of('command')).map(({ stream, text }) => `${stream} ${text}`).sort()).toEqual([
    'stderr two',
    'stdout one',
    'stdout unfinished',
  ]);
  expect(await of('quiet')).toEqual([]);
  const failures = await of('fail');
  for (const attempt of [1, 2]) {
    expect(texts(failures.filter((line) => line.attempt === attempt)).join('\n')).toMatch(
      /^Error: no luck\n +at .*explode.*\nCaused by: Error: the disk is full\n/,
    );
  }
  expect(await brief(api, 't')).toMatch(/## Last lines\n\n```text\n[^`]*Caused by: Error: the disk is full/);
  expect((await api.get('/tasks/t/logs?last=true&limit=3')).body).toEqual({ lines: failures.slice(-3), cursor: null });
  expect(api.home.read('state/t/journal.jsonl')).not.toContain('few rows');

  expectProblem(await api.get('/tasks/t/logs?cursor=x'), 400, /cursor/);
  await api.request('DELETE', '/tasks/t');
  expectProblem(await api.get('/tasks/t/logs'), 404, /no task/);
  expect(api.home.has('state/t')).toBe(false);
});

test('a cursor follows a step that is still running, and a line that a crash tore hides no other', async () => {
  const { passed, open } = gate();
  const type = task('job').step('run', async ({ log }) => {
    log.info('before');
    await passed;
    log.info('after');
  });
  const api = await startDaemon({ tasks: [type] });
  await api.post('/tasks', { id: 't', type: 'job' });
  await expect.poll(async () => texts(await allLines(api, 't'))).toEqual(['before']);
  const { cursor } = (await api.get('/tasks/t/logs')).body;
  const file = 'state/t/logs/000001.jsonl';
  api.home.write(file, `${api.home.read(file)}\n{"at":"20`);
  open();
  await api.until('t', { phase: 'done' });
  expect(texts((await api.get(`/tasks/t/logs?cursor=${cursor}`)).body.lines)).toEqual(['after']);
});

test('a step that logs nothing leaves no log', async () => {
  const api = await startDaemon();
  await api.run('t', 'greet', { name: 'Ada' });
  expect((await api.get('/tasks/t/logs')).body).toEqual({ lines: [], cursor: null });
  expect(api.home.has('state/t/logs')).toBe(false);
});

test('an attempt keeps all of 10 MiB, and of more its head and tail', async () => {
  const print = (count) => sh(`seq -f '%0999.0f' ${count}`, { tail: 4 });
  const api = await startDaemon({
    tasks: [task('fits').step('run', print(10_400)), task('floods').step('run', print(60_000))],
  });
  await api.run('fits', 'fits');
  expect(texts(await allLines(api, 'fits')).map(Number)).toEqual(Array.from({ length: 10_400 }, (_, n) => n + 1));

  expect((await api.run('floods', 'floods')).result.stdout).toBe('000\n');
  const lines = texts(await allLines(api, 'floods'));
  const gap = lines.findIndex((text) => text.includes('left out'));
  const numbers = lines.toSpliced(gap, 1).map(Number);
  const left = 60_000 - numbers.length;
  expect(numbers).toEqual(numbers.map((_, n) => (n < gap ? n + 1 : n + 1 + left)));
  expect(lines[gap]).toContain(`${left * 1000} bytes`);
  expect(Math.min(gap, numbers.length - gap)).toBeGreaterThan(4900);
  const folder = api.home.path('state/floods/logs');
  const stored = readdirSync(folder).reduce((sum, name) => sum + statSync(`${folder}/${name}`).size, 0);
  expect(stored).toBeLessThan(10.2 * 2 ** 20);
});

test('a secret is masked wherever its text is split', () => {
  const secrets = new Secrets(['abcab', 'abcab-longer', 'two\nlines']);
  const text = 'x abcab abcab-longer abca two\nlines abcab';
  for (let first = 0; first <= text.length; first++) {
    for (let second = first; second <= text.length; second++) {
      const mask = secrets.stream();
      expect(mask(text.slice(0, first)) + mask(text.slice(first, second)) + mask(text.slice(second), true)).toBe(
        'x [redacted] [redacted] abca [redacted] [redacted]',
      );
    }
  }
});

test('secrets from .env reach steps, and no log, error or notice', async () => {
  const receiver = await startReceiver();
  const logged = [];
  const write = (...given) => logged.push(JSON.stringify(given));
  const type = task('job', { goal: 'Use s3cret/value' })
    .step('split', async (context) => {
      await sh('printf "is s3cr"; sleep 0.1; echo "et/value."')(context);
    })
    .step('fail', { retries: 0 }, ({ log }) => {
      log.info({ url: `https://example.test/?k=${encodeURIComponent(process.env.SHOP_KEY)}` }, 'calling');
      throw new Error(
        `${'.'.repeat(660)}${process.env.SHOP_KEY}${'.'.repeat(3000)} ${process.env.SHOP_KEY} was refused`,
      );
    });
  const api = await startDaemon({
    tasks: [type],
    files: { '.env': 'SHOP_KEY=s3cret/value\n' },
    config: { secrets: ['SHOP_KEY'], channels: { ops: { kind: 'webhook', url: receiver.url } }, notify: 'ops' },
    log: { debug: write, info: write, warn: write, error: write },
  });
  const { error } = await api.run('t', 'job');
  await expect.poll(() => receiver.requests).toHaveLength(1);
  const lines = texts(await allLines(api, 't'));
  expect(lines.slice(0, 2)).toEqual(['is [redacted].', 'calling url="https://example.test/?k=[redacted]"']);
  for (const shown of [lines, error, receiver.requests[0].body, logged.filter((line) => line.includes('attempt'))]) {
    expect(JSON.stringify(shown)).toContain('[redacted] was refused');
    expect(JSON.stringify(shown)).not.toContain('s3c');
  }
  expect(logged.join()).toContain('k=[redacted]');
});

test('.env is under the real environment, sets nothing of stepledger, and is read again at a reload', async () => {
  process.env.SHOP_REAL = 'real';
  onTestFinished(() => void delete process.env.SHOP_REAL);
  const type = task('job').step('run', async ({ timezone, exec }) => {
    const { stdout } = await exec('sh', ['-c', 'echo "$SHOP_REAL|$SHOP_NAME|$SHOP_OLD|$STEPLEDGER_PACE"']);
    return `${timezone}|${stdout.trim()}`;
  });
  const env = [
    '\uFEFFSHOP_ZONE=Asia/Tokyo',
    '# a comment',
    'SHOP_REAL=file',
    'a stray line',
    'export SHOP_NAME="a b"',
    'SHOP_OLD=1',
    'STEPLEDGER_PACE=1h',
  ];
  const api = await startDaemon({
    tasks: [type],
    files: { '.env': env.join('\r\n') },
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how the config reads the environment
    config: { timezone: '${SHOP_ZONE}' },
  });
  expect((await api.run('a', 'job')).result).toBe('Asia/Tokyo|real|a b|1|');
  api.home.write('.env', Buffer.from('\uFEFFSHOP_ZONE=UTC', 'utf16le'));
  expectProblem(await api.post('/reload'), 400, /\.env: it is not UTF-8/);
  api.home.write('.env', 'SHOP_ZONE=UTC\nSHOP_NAME=c');
  await api.post('/reload');
  expect((await api.run('b', 'job')).result).toBe('UTC|real|c||');
  await api.daemon.stop();
  expect(process.env.SHOP_NAME).toBeUndefined();
});

test('the brief keeps each question with its answer and who gave it', async () => {
  const type = task('job')
    .step('first', ({ ask }) => ask('ok', { what: 'Load 12 orders?', answer: z.boolean() }))
    .step('second', ({ ask }) => ask('where', { what: 'Which region?', within: '1ms', otherwise: 'eu' }));
  const api = await startDaemon({ tasks: [type] });
  await api.run('t', 'job');
  await api.post('/tasks/t/answer', { value: true, by: 'ada', note: 'counted them' });
  await api.until('t', { phase: 'done' });
  const text = await brief(api, 't');
  expect(text).toMatch(/Load 12 orders\? Answer: `true`, by ada, .*Note: counted them/);
  expect(text).toMatch(/Which region\? Answer: `"eu"`, nothing came in time/);
});
