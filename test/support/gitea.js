// A real Gitea on SQLite, on a free port and in a temporary folder.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePort, unprivileged } from './postgres.js';

const REMEDY = 'Gitea was not found. Put gitea on the PATH, or set GITEA to the program, as .ci/run does.';
const PASSWORD = 'a-password-for-tests';

const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'gitea'));
const program = [process.env.GITEA ?? '', ...onPath].find(existsSync);

/** For `describe.skipIf`. Under CI it throws instead. */
export function lacksGitea() {
  if (program) return false;
  if (process.env.CI) throw new Error(REMEDY);
  console.warn(`Skipped: ${REMEDY}`);
  return true;
}

const settings = (dir, port) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** Has the users `bot`, `ana`, `bo` and `eve`. The caller ends it with `remove()`. */
export async function startGitea() {
  const dir = mkdtempSync(join(tmpdir(), 'stepledger-gitea-'));
  const port = await freePort();
  const file = join(dir, 'app.ini');
  writeFileSync(file, settings(dir, port));
  const user = { ...unprivileged(), cwd: dir, env: { PATH: process.env.PATH, HOME: dir } };
  for (const path of user.uid ? [dir, file] : []) chownSync(path, user.uid, user.gid);
  const place = ['--config', file, '--work-path', dir];
  const run = (...args) => promisify(execFile)(program, [...args, ...place], user);
  const account = (username) => ({ username, password: PASSWORD, email: `${username}@example.com` });
  await run('migrate');
  await run('admin', 'user', 'create', '--admin', ...Object.entries(account('bot')).map(([k, v]) => `--${k}=${v}`));

  const server = spawn(program, ['web', ...place], { ...user, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const abandon = () => server.kill('SIGKILL');
  process.on('exit', abandon);
  const url = `http://127.0.0.1:${port}/api/v1`;
  while (!(await fetch(`${url}/version`).catch(() => {}))) {
    if (server.exitCode !== null) throw new Error(`Gitea exited with ${server.exitCode}`);
    await delay(100);
  }

  async function call(authorization, method, path, body) {
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
    return text && JSON.parse(text);
  }
  let made = 0;
  async function token(login, scopes) {
    const basic = `Basic ${btoa(`${login}:${PASSWORD}`)}`;
    return (await call(basic, 'POST', `/users/${login}/tokens`, { name: `t${++made}`, scopes })).sha1;
  }
  const tokens = { bot: await token('bot', ['all']) };
  const as = (login, ...request) => call(`token ${tokens[login]}`, ...request);
  for (const login of ['ana', 'bo', 'eve']) {
    await as('bot', 'POST', '/admin/users', { ...account(login), must_change_password: false });
    tokens[login] = await token(login, ['all']);
  }

  return {
    url,
    as,
    token,
    /** A new repository, and its entry for `trackers`, with a token that may do no more than it must. */
    async repository(options) {
      const { full_name: repo } = await as('bot', 'POST', '/user/repos', { name: `shop${++made}`, ...options });
      return { kind: 'gitea', url, repo, token: await token('bot', ['write:issue']) };
    },
    async remove() {
      abandon();
      await exited;
      process.off('exit', abandon);
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
