import { expect, onTestFinished, test } from 'vitest';
import { expectProblem, startDaemon } from '../http/daemon.js';
import { allLines, texts } from '../logs/read.js';
import { startReceiver } from '../support/receiver.js';

const start = (yaml, { files, ...options } = {}) =>
  startDaemon({ tasks: [], files: { 'tasks/job.yaml': yaml, ...files }, ...options });
const resultsOf = async (api) =>
  Object.fromEntries((await api.get('/tasks/t/steps')).body.steps.map(({ step, result }) => [step, result]));

test('inputs, results and items arrive as the characters they are, and one that is too large as a file', async () => {
  process.env.STEPLEDGER_DATABASE_URL = 'postgres://hidden';
  onTestFinished(() => void delete process.env.STEPLEDGER_DATABASE_URL);
  const api = await start(`
goal: Say $INPUT_TEXT
input: { text: { required: true }, big-one: {} }
env: { COPY: <$INPUT_TEXT> }
steps:
  - name: say
    run: printf '%s\\n' "$INPUT_TEXT" "$COPY$STEPLEDGER_DATABASE_URL"
  - name: again
    each: say
    run: printf %s "$ITEM"
  - name: size
    cwd: tasks
    run: echo "$RESULT_AGAIN" $(wc -c < "$INPUT_BIG_ONE_FILE") *
  - name: careless
    run: echo "$INPUT_BIG_ONE"`);
  const text = '$(touch x); "';
  const task = await api.run('t', 'job', { text, 'big-one': 'a'.repeat(200_000) });
  expect(task).toMatchObject({
    goal: `Say ${text}`,
    phase: 'failed',
    error: { message: expect.stringContaining('$INPUT_BIG_ONE_FILE') },
  });
  expect((await resultsOf(api)).size).toBe(`${text}\n<${text}> 200000 job.yaml`);
  expect(api.home.has('x')).toBe(false);
  expectProblem(await api.post('/tasks', { type: 'job', input: {} }), 400, /input.text/);
});

test('a command that exits non-zero fails once, unless it has retries, and keeps its key', async () => {
  const step = (name, options) =>
    `  - { name: ${name}, needs: [], run: 'echo $STEPLEDGER_KEY >> ${name}; false; echo never', backoff: 1ms${options} }\n`;
  const api = await start(
    `steps:\n${step('once', '')}${step('retried', ', retries: 2')}${step('safe', ', retries: 1, repeatable: true')}`,
  );
  const keys = (name) => api.home.lines(name);
  expect(await api.run('t', 'job')).toMatchObject({
    phase: 'failed',
    blocked: [],
    error: { message: 'The command exited with code 1' },
  });
  expect(['once', 'retried', 'safe'].map((name) => keys(name).length)).toEqual([1, 3, 2]);
  await api.post('/tasks/t/retry', { step: 'once' });
  await expect.poll(() => keys('once')).toHaveLength(2);
  expect(new Set(['once', 'retried', 'safe'].flatMap(keys)).size).toBe(3);
});

test.each([
  ['run: kill -9 $$', 'killed by SIGKILL'],
  ["run: sh -c 'kill -9 $$'; true", 'killed by SIGKILL'],
  ['run: exec sleep 60\n    timeout: 50ms', 'timed out after 50ms'],
])('%j is an unknown effect, unless it is repeatable', async (lines, why) => {
  const yaml = `steps:\n  - name: a\n    ${lines}\n    retries: 1\n    backoff: 1ms\n`;
  const api = await start(yaml, { files: { 'tasks/safe.yml': `${yaml}    repeatable: true` } });
  expect((await api.run('t', 'job')).blocked).toMatchObject([
    { reason: 'effect-unknown', what: expect.stringContaining(why) },
  ]);
  await api.post('/tasks/t/resolve', { happened: true });
  await api.until('t', { phase: 'done', result: '' });
  expect(await api.run('s', 'safe')).toMatchObject({
    phase: 'failed',
    error: { message: expect.stringContaining(why) },
  });
});

test('a result is the end of the output, trimmed and masked; a list that was cut is refused', async () => {
  const api = await start(
    `steps:
  - name: a
    run: seq 100000; printf 'key hun'; sleep 0.1; printf 'ter2\\n\\n'
  - { name: b, each: a, run: echo }`,
    { files: { '.env': 'SHOP_KEY=hunter2' }, config: { secrets: ['SHOP_KEY'] } },
  );
  expect((await api.run('t', 'job')).error.message).toMatch(/too much for a list/);
  const journal = api.home.read('state/t/journal.jsonl');
  expect(journal).not.toContain('hunter2');
  api.home.write('tasks/job.yaml', api.home.read('tasks/job.yaml').replace(/ {2}- \{ name: b.*/, ''));
  await api.post('/reload');
  const { result } = await api.run('u', 'job');
  expect([result.length, result.slice(-21)]).toEqual([64 * 1024 - 2, '100000\nkey [redacted]']);
  expect(texts(await allLines(api, 'u', 'last=true&limit=2'))).toEqual(['key [redacted]', '']);
});

test('stale evidence runs a repeatable command again, and never one that is not', async () => {
  const api = await start(
    `steps:
  - { name: copy, run: 'echo copy >> trail; cat in/* > out/a/all', reads: in/*.txt, makes: out/a/all, repeatable: true }
  - { name: post, run: echo post >> trail, reads: out/a/all }`,
    { files: { 'in/a.txt': 'a' } },
  );
  await api.run('t', 'job');
  api.home.remove('out/a/all');
  await api.post('/tasks/t/refresh');
  await api.until('t', { phase: 'done' });
  api.home.write('in/a.txt', 'b');
  await api.post('/tasks/t/refresh');
  await api.until('t', { blocked: [{ step: 'post', reason: 'effect-outdated' }] });
  expect(api.home.lines('trail')).toEqual(['copy', 'post', 'copy', 'copy']);
});

test('if, each, tolerate, limit, sleep, send, undo and finally', async () => {
  const receiver = await startReceiver();
  const api = await start(
    `
input: { dry: { default: false } }
steps:
  - { name: move, each: in/*.csv, tolerate: 1, concurrency: 1, limit: disk, run: 'test -s "$ITEM"; mv "$ITEM" done; echo "$ITEM"', undo: echo "undo $ITEM $RESULT" >> trail }
  - { name: nap, sleep: 1ms, if: not dry }
  - { name: never, if: dry, run: echo never >> trail, undo: echo undo never >> trail }
  - { name: tell, send: { channel: ops, text: Moved $RESULT_MOVE for $HOME } }
  - { name: ok, ask: Keep them?, answer: [keep, drop] }
finally: echo "finally $STEPLEDGER_OUTCOME" >> trail`,
    {
      files: { 'in/a b.csv': '1', 'in/empty.csv': '', 'done/.keep': '' },
      config: { channels: { ops: { kind: 'webhook', url: receiver.url } }, limits: { disk: { concurrency: 1 } } },
    },
  );
  expect((await api.run('t', 'job')).blocked).toMatchObject([
    { what: 'Keep them?', schema: { enum: ['keep', 'drop'] } },
  ]);
  expect(receiver.requests.map(({ body }) => JSON.parse(body).text)).toEqual(['Moved in/a b.csv for $HOME']);
  await api.post('/tasks/t/cancel');
  await api.until('t', { phase: 'cancelled' });
  expect(api.home.lines('trail')).toEqual(['undo in/a b.csv in/a b.csv', 'finally cancelled']);
});

test('four lines make a schedule with a notice on failure; a reload changes it, or names the line that is wrong', async () => {
  const receiver = await startReceiver();
  const warnings = [];
  const yaml = (cron) => `schedule: '${cron}'\nsteps:\n  - name: backup\n    run: echo the disk is full; exit 3\n`;
  const api = await start(yaml('* * * * * *'), {
    files: { 'tasks/notes.txt': '', 'tasks/_notes.txt': '' },
    config: { channels: { ops: { kind: 'webhook', url: receiver.url } }, notify: 'ops' },
    log: { debug() {}, info() {}, error() {}, warn: (_fields, message) => warnings.push(message) },
  });
  await expect.poll(() => receiver.requests[0]?.body).toContain('exited with code 3: the disk is full');
  expect(warnings.filter((text) => text?.includes('notes.txt'))).toEqual([
    expect.stringMatching(/tasks\/notes.txt is of no known kind/),
  ]);
  const reload = (text) => {
    api.home.write('tasks/job.yaml', text);
    return api.post('/reload');
  };
  expectProblem(await reload(`# nightly\n${yaml('0 25 * * *')}`), 400, /job.yaml:2 does not load: schedule.cron/);
  expectProblem(
    await reload(Buffer.from(yaml('0 2 * * *'), 'utf16le')),
    400,
    /job.yaml does not load: it is not UTF-8/,
  );
  await reload(`\uFEFF${yaml('0 2 * * *').replaceAll('\n', '\r\n')}`);
  expect((await api.get('/schedules/job')).body).toMatchObject({ cron: '0 2 * * *', overlap: 'skip' });
  await reload(yaml('').replace(/.*\n/, ''));
  expect((await api.get('/schedules/job')).status).toBe(404);
});
