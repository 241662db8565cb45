import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { call, finish, GOAL, resultsOf, sandboxTest, startScript, uses } from './harness.js';
import { makeRepo } from './repositories.js';

sandboxTest('an agent mends a failing test in a real repository, across a kill -9, and the patch applies', async () => {
  const repo = makeRepo({
    'sum.mjs': 'export const sum = (a, b) => a - b;\n',
    'sum.test.mjs':
      "import assert from 'node:assert';\nimport { sum } from './sum.mjs';\nassert.equal(sum(2, 3), 5);\n",
  });
  const passes = () => spawnSync(process.execPath, ['sum.test.mjs'], { cwd: repo.dir }).status === 0;
  const mend = call('edit_file', { path: 'sum.mjs', old_string: 'a - b', new_string: 'a + b' });
  const script = await startScript([
    uses('shell', { command: 'node sum.test.mjs' }),
    {
      calls: [
        mend,
        call('note', { text: 'The sign was wrong' }),
        call('shell', { command: 'echo Pausing; sleep 600' }),
      ],
    },
    uses('shell', { command: 'git diff' }),
    finish('Mended the sign'),
  ]);
  const home = makeHome({ 'stepledger.config.json': { models: { main: script.model() }, repos: { app: repo.dir } } });
  const first = await serve(home);
  const input = { repo: 'app', verify: { command: 'node sum.test.mjs' } };
  await first.post('/tasks', { type: 'agent', id: 't', goal: 'Make the test pass', input });
  const logged = async () => (await first.get('/tasks/t/logs')).body.lines.map(({ text }) => text).join('\n');
  // The command is still running when its output shows.
  await expect.poll(logged).toMatch(/→ shell .*-1 == 5.*← shell: Exit code 1\n→ edit_file .*\nPausing$/s);
  await first.kill();
  const { result } = await (await serve(home)).until('t', { phase: 'done' });

  const results = resultsOf(script.turns[3]);
  expect([results[0], ...results.slice(3)]).toEqual(
    [/-1 == 5/, /interrupted/, /\+export const sum = \(a, b\) => a \+ b/].map((each) => expect.stringMatching(each)),
  );
  expect([result.branch, result.files, passes()]).toEqual(['stepledger/t', ['out/t/sum.mjs'], false]);
  repo.git('apply', home.path(result.patch));
  expect([passes(), repo.git('status', '--short')]).toEqual([true, 'M sum.mjs']);
});

sandboxTest('an owner can open the sandbox to a toolchain and, on a daemon with a token, to the network', async () => {
  const tools = makeHome({ 'bin/greet': '#!/bin/sh\necho from the toolchain' });
  chmodSync(tools.path('bin/greet'), 0o755);
  const receiver = await startReceiver();
  const code = `console.log((await fetch('${receiver.url}')).status)`;
  const calls = [
    call('shell', { command: `greet; touch ${tools.dir}/x; ls ${tools.dir}/home` }),
    call('run_code', { code }),
  ];
  const script = await startScript([{ calls }, finish()]);
  // The home lies inside the mount, and must stay hidden all the same.
  const home = { dir: tools.path('home') };
  tools.write('home/stepledger.config.json', { models: { main: script.model() } });
  const sandbox = JSON.stringify({ network: true, mounts: [tools.dir] });
  tools.write(
    'home/tasks/agent.mjs',
    `import { agent } from 'stepledger';\nexport default agent({ sandbox: ${sandbox} });`,
  );
  const request = { type: 'agent', id: 't', goal: GOAL };

  const open = await serve(home);
  expect(await open.post('/tasks', request)).toMatchObject({
    status: 400,
    text: expect.stringContaining('STEPLEDGER_TOKEN'),
  });
  await open.kill('SIGTERM');
  const guarded = await serve(home, { env: { STEPLEDGER_TOKEN: 'a-long-enough-token' } });
  await guarded.post('/tasks', request);
  await guarded.until('t', { phase: 'done' });
  const [local, remote] = resultsOf(script.turns[1]);
  expect([local, remote, receiver.requests.length]).toEqual([
    expect.stringMatching(/from the toolchain\nstderr:.*Read-only/s),
    expect.stringContaining('200'),
    1,
  ]);
  expect(local).not.toContain('stepledger.config.json');
});
