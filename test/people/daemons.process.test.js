// Real daemons with runners, the commands, and MCP on stdio.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { usePostgres } from '../postgres/set-up.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres } from '../support/postgres.js';
import { BIN, cli, client, serve } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { tokenOf, USERS } from './team.js';

const RELEASE = `import { task } from 'stepledger';
export default task('release')
  .step('notes', ({ id, writeFile }) => writeFile('out/' + id + '/notes.md', 'Notes', { editable: true }))
  .step('approve', ({ ask }) => ask('ok', { what: 'Ship it?', only: ['ana', 'bo'], quorum: 2 }))
  .step('deploy', ({ eventUrl }) => eventUrl('live'))
  .step('live', ({ waitFor }) => waitFor('live'));`;

async function makeTeam() {
  const receiver = await startReceiver();
  const channels = { hook: { kind: 'webhook', url: `${receiver.url}/notices` } };
  const config = { users: USERS, publicUrl: 'https://tasks.example', channels, notify: 'hook' };
  const home = makeHome({ 'stepledger.config.json': config, 'tasks/release.mjs': RELEASE });
  async function link() {
    await expect.poll(() => receiver.requests.length).toBeGreaterThan(0);
    return new URL(JSON.parse(receiver.requests[0].body).data.link).pathname;
  }
  const run = (name, ...args) => cli(home, args, { env: { STEPLEDGER_TOKEN: name ? tokenOf(name) : '' } });
  return { home, link, run };
}

const as = (name, { url }) => client(url, tokenOf(name));
async function callbackOf(root) {
  const { recent } = await root.until('a', { phase: 'blocked', next: 'live' });
  return new URL(recent.at(-1).result).pathname;
}

test('votes, links and event URLs outlive kill -9, and the commands take a user’s token', async () => {
  const { home, link, run } = await makeTeam();
  const first = await serve(home);
  await as('bot', first).post('/tasks', { type: 'release', id: 'a' });
  const path = await link();
  expect((await run('ana', 'whoami')).stdout).toMatch(/^ana: approver/);
  expect((await run('ana', 'cancel', 'a')).stderr).toContain('ana has the role approver');
  expect((await run('ana', 'answer', 'a', '--value', 'true')).stdout).toContain('(ana); still awaited: bo');
  await first.kill();

  const second = await serve(home);
  expect((await as('bo', second).post(path, { value: true })).status).toBe(200);
  const callback = await callbackOf(as('root', second));
  await second.kill();

  const third = await serve(home);
  expect((await third.post(callback, { build: 7 })).status).toBe(200);
  await as('vera', third).until('a', { result: { build: 7 } });
  expect((await run('root', 'rotate', 'events')).stdout).toContain('event URLs are void');
  expect((await third.post(callback, {})).status).toBe(404);
  expect([first, second, third].map(({ output }) => output()).join()).not.toMatch(/zsl|token-of/);
});

test('with no daemon, a command keeps to its user’s role, and one with no token is the owner’s', async () => {
  const { run } = await makeTeam();
  expect((await run('', 'run', 'release', '--id', 'a')).code).toBe(3);
  expect((await run('bot', 'skip', 'a', '--step', 'approve')).stderr).toContain('bot has the role worker');
  expect((await run('', 'complete', 'a', '--step', 'approve')).stdout).toContain('which counts as no');
});

test.each([
  ['bot', true, /has the role worker/],
  ['bot', false, /has the role worker/],
  ['revoked', false, /token is wrong/],
])('MCP on stdio holds the token of %s to its role (a daemon runs: %s)', async (name, served, refusal) => {
  const { home } = await makeTeam();
  if (served) await serve(home);
  const mcp = new Client({ name: 'test', version: '1' });
  const env = { PATH: process.env.PATH, STEPLEDGER_TOKEN: tokenOf(name) };
  const args = [BIN, 'mcp', '--home', home.dir];
  await mcp.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
  onTestFinished(() => mcp.close());
  const started = await mcp.callTool({ name: 'start_task', arguments: { type: 'release', id: 'a' } });
  expect(started.isError).toBe(name === 'revoked');
  expect((await mcp.callTool({ name: 'answer', arguments: { id: 'a', value: true } })).content[0].text).toMatch(
    refusal,
  );
});

describe.skipIf(lacksPostgres())('on one database', () => {
  const postgres = usePostgres();

  test('two daemons count each other’s votes, take each other’s links, and share a rotation', async () => {
    const { home, link } = await makeTeam();
    const env = { STEPLEDGER_DATABASE_URL: await postgres.database() };
    const [one, two] = [await serve(home, { env }), await serve(home, { env })];
    await as('bot', one).post('/tasks', { type: 'release', id: 'a' });
    const path = await link();
    const votes = await Promise.all([as('ana', one), as('bo', two)].map((user) => user.post(path, { value: true })));
    expect(votes.map(({ status }) => status)).toEqual([200, 200]);
    const root = as('root', two);
    const old = await callbackOf(root);

    await as('root', one).post('/links/rotate');
    await one.kill('SIGTERM');
    expect((await two.post(old, {})).status).toBe(404);
    await root.post('/tasks/a/redo', { step: 'deploy' });
    await expect.poll(() => callbackOf(root)).not.toBe(old);
    expect((await two.post(await callbackOf(root), 'true')).status).toBe(200);
    await root.until('a', { result: true });
  });
});
