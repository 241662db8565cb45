import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { freePort } from '../support/postgres.js';
import { BIN, client } from '../support/process.js';

const CONTAINER = ['--map-root-user', '--pid', '--kill-child', '--mount-proc'];
const possible = spawnSync('unshare', [...CONTAINER, 'true']).status === 0;
const COUNT = `  - name: zombies
    run: cat /proc/[0-9]*/status | grep -c '^State:.Z' || true`;

test.skipIf(!possible)("as a container's first process, serve gathers no zombies and stops at SIGTERM", async () => {
  const home = makeHome({
    'tasks/plain.yaml': `steps:\n  - { name: a, each: [1, 2, 3], run: echo | cat }\n`,
    'tasks/orphans.yaml': `steps:\n  - { name: a, each: [1, 2, 3], run: sleep 60 & }\n`,
    'tasks/count.yaml': `steps:\n${COUNT}`,
  });
  const port = await freePort();
  const child = spawn('unshare', [...CONTAINER, process.execPath, BIN, 'serve', '--home', home.dir, '--port', port]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let warned = '';
  child.stderr.on('data', (text) => (warned += text));
  await once(child.stdout, 'data');
  const api = client(`http://127.0.0.1:${port}`);
  async function run(type) {
    const { id } = (await api.post('/tasks', { type })).body;
    return (await api.until(id, { phase: 'done' })).result;
  }

  await run('plain');
  if (process.execve) await run('orphans');
  await expect.poll(() => run('count')).toBe('0');
  expect(warned.includes('--init')).toBe(!process.execve);
  process.kill(Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8')), 'SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
