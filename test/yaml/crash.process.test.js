import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { allLines, texts } from '../logs/read.js';
import { usePostgres } from '../postgres/set-up.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres } from '../support/postgres.js';
import { cli, serve } from '../support/process.js';

const HANGS =
  'steps:\n  - name: a\n    run: echo began; echo $STEPLEDGER_KEY >> $STEPLEDGER_TASK; [ -e go ] || sleep 60\n';

async function killInsideCommands(args) {
  const home = makeHome({ 'tasks/once.yaml': HANGS, 'tasks/safe.yaml': `${HANGS}    repeatable: true\n` });
  const first = await serve(home, { args });
  for (const id of ['once', 'safe']) await first.post('/tasks', { id, type: id });
  await expect
    .poll(async () => [home.has('once'), home.has('safe'), texts(await allLines(first, 'once'))])
    .toEqual([true, true, ['began']]);
  await first.kill();
  home.write('go', '');
  const second = await serve(home, { args });
  await second.until('safe', { phase: 'done' });
  const { blocked } = await second.until('once', { blocked: [{ reason: 'effect-unknown' }] });
  expect(home.lines('safe')).toEqual(Array(2).fill(home.lines('safe')[0]));
  expect(home.lines('once')).toHaveLength(1);
  expect(blocked[0].what).toContain(home.lines('once')[0]);
  expect((await second.get('/tasks/once', { accept: 'text/markdown' })).text).toContain('```text\nbegan\n```');
  await second.post('/tasks/once/resolve', { happened: false });
  await second.until('once', { phase: 'done' });
  expect(home.lines('once')).toEqual(Array(2).fill(home.lines('once')[0]));
}

const PROMISE = 'after kill -9 inside a command, it is not run again unasked, and a repeatable one is';
test(PROMISE, () => killInsideCommands([]));

describe.skipIf(lacksPostgres())('on PostgreSQL', () => {
  const postgres = usePostgres();
  test(PROMISE, async () => killInsideCommands(['--database-url', await postgres.database(), '--lease', '3s']));
});

test('a new runner gets the file as it was loaded, and a command may print 1 GB', async () => {
  const yaml =
    'isolate: true\nsteps:\n  - name: a\n    run: echo first; yes "$(printf %0999d 0)" | head -c 1000000000; echo last\n';
  const home = makeHome({ 'tasks/job.yaml': yaml });
  const daemon = await serve(home);
  home.write('tasks/job.yaml', 'steps: broken');
  await daemon.post('/tasks', { id: 't', type: 'job' });
  expect((await daemon.get('/tasks/t?wait=5m')).body.result).toMatch(/0\nlast$/);
  const lines = texts(await allLines(daemon, 't', 'limit=10000'));
  expect([lines[0], lines.at(-1), Math.round(lines.join('\n').length / 2 ** 20)]).toEqual(['first', 'last', 10]);
}, 360_000);

test("init's YAML task runs and its tsconfig has the types; doctor names a file's line, and what was passed over", async () => {
  const home = makeHome();
  await cli(home, ['init']);
  expect((await cli(home, ['run', 'archive'])).stdout).toContain('Result: "3"');
  const tsc = () => execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', home.dir]);
  tsc();
  home.write('tasks/digest.ts', home.read('tasks/digest.ts').replace('results.read', 'results.red'));
  expect(tsc).toThrow();

  const findings = async () =>
    JSON.parse((await cli(home, ['doctor', '--json'])).stdout).checks.filter(({ check }) => check === 'types');
  home.write('tasks/data.yaml', 'a: 1');
  expect(await findings()).toMatchObject([
    { level: 'ok' },
    { level: 'notice', what: expect.stringContaining('data.yaml has no "steps"') },
  ]);
  home.write('tasks/data.yaml', `${HANGS}schedule:\n  cron: 0 2 * * *\n  timezone: Berlin`);
  expect(await findings()).toMatchObject([{ level: 'problem', what: expect.stringContaining('data.yaml:6') }]);
});
