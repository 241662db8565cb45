// examples/release, with the commands that examples/README.md gives.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { freePort, lacksPostgres, startPostgres } from '../support/postgres.js';
import { cli, client, serve } from '../support/process.js';

async function release(more) {
  const home = makeHome();
  const filter = (path) => !/release.(state|out)$/.test(path);
  cpSync(new URL('../../examples/release', import.meta.url), home.dir, { recursive: true, filter });
  home.write('.env', 'PUSH_SECRET=the-push-secret\nANA_TOKEN=the-token-of-ana\nBO_TOKEN=the-token-of-bo\n');
  const child = spawn(process.execPath, ['deployer.mjs', '0'], { cwd: home.dir });
  onTestFinished(() => child.kill());
  const deployer = String((await once(child.stdout, 'data'))[0]).trim();
  const deployed = async () => (await fetch(deployer)).json();
  const env = { ...more, DEPLOYER: deployer };
  const options = { args: ['--port', String(await freePort()), '--lease', '2s'], env };
  const daemon = await serve(home, options);

  const shell = { cwd: home.dir, env: { ...process.env, STEPLEDGER_URL: daemon.url } };
  const push = async (...args) => (await promisify(execFile)('sh', ['push.sh', ...args], shell)).stdout.trim();
  const id = await push();
  expect(await push()).toBe(id);
  expect(await push('refs/heads/draft')).toContain('does not match');

  const as = (name, ...args) => cli(home, args, { env: { ...env, STEPLEDGER_TOKEN: `the-token-of-${name}` } });
  const approve = async (name) => (await as(name, 'answer', id, '--value', 'true')).code;
  const api = client(daemon.url, 'the-token-of-ana');
  await api.until(id, { goal: 'Release 4f2a9c1', blocked: [{ what: expect.stringContaining('- Add gift cards') }] });
  expect(await approve('ana')).toBe(0);
  expect(await approve('ana')).not.toBe(0);
  expect((await as('ana', 'status', id)).stdout).toMatch(/1 of 2.*bo/);
  expect(await deployed()).toEqual([]);

  expect(await approve('bo')).toBe(0);
  await expect.poll(deployed).toHaveLength(1);
  await daemon.kill();
  await serve(home, options);
  await api.until(id, { phase: 'done', result: { live: '4f2a9c1e7b' }, questions: [{ votes: ['ana', 'bo'] }] });
  expect(await deployed()).toEqual(['4f2a9c1e7b']);
  expect((await api.get('/tasks')).body.tasks).toHaveLength(1);
}

test('a signed push starts a release, two people approve it, and a callback finishes it, through a kill -9', () =>
  release());

test.skipIf(lacksPostgres())('so it is on PostgreSQL', async () => {
  const postgres = await startPostgres({ settings: { fsync: 'off' } });
  onTestFinished(() => postgres.remove());
  await release({ STEPLEDGER_DATABASE_URL: await postgres.database() });
});
