// The tutorial and the README's first screen, run from their own text.
import { spawn } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { BIN, cli } from '../support/process.js';

const page = (name) => readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8');

// The command as it is installed, except that a daemon takes a free port.
const COMMAND = `#!/bin/sh
[ "$1" != serve ] || set -- "$@" --port 0
exec "${process.execPath}" "${BIN}" "$@" </dev/null
`;

/** One bash for a whole page. What it leaves running ends with the test. */
function openShell(home) {
  home.write('bin/stepledger', COMMAND);
  chmodSync(home.path('bin/stepledger'), 0o755);
  const env = { ...process.env, PATH: `${home.path('bin')}:${process.env.PATH}` };
  const bash = spawn('bash', [], { cwd: home.dir, env, detached: true });
  const closed = new Promise((resolve) => bash.on('close', resolve));
  onTestFinished(() => process.kill(-bash.pid, 'SIGKILL') && closed);
  const shell = { output: '', folder: home.dir };
  bash.stdout.setEncoding('utf8').on('data', (text) => (shell.output += text));
  // 3 is how `run` says that a person is needed.
  bash.stdin.write(`exec 2>&1; trap '[ $? = 3 ] || echo "FAILED: $BASH_COMMAND"' ERR\n`);
  shell.run = async (commands) => {
    shell.output = '';
    bash.stdin.write(`${commands}echo "ENDED IN $PWD"\n`);
    const ended = /ENDED IN (.*)\n/;
    await expect.poll(() => shell.output, { timeout: 100_000 }).toMatch(ended);
    expect(shell.output).not.toContain('FAILED: ');
    shell.folder = ended.exec(shell.output)[1];
  };
  return shell;
}

/** Whole lines, in which `…` is anything. */
function patternOf(shown) {
  const parts = shown.trimEnd().split(/\n?…\n?/);
  return new RegExp(`^${parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('[^]*')}$`, 'm');
}

/** Runs each `sh` block, waits for what each `text` block shows, and saves any other under the name before it. */
async function follow(markdown) {
  const home = makeHome();
  const shell = openShell(home);
  for (const [, lead, language, text] of markdown.matchAll(/([^\n]*)\n\n```(\w+)\n(.*?)```$/gms)) {
    if (language === 'text') await expect.poll(() => shell.output).toMatch(patternOf(text));
    else if (language !== 'sh') {
      const path = join(shell.folder, /this as `([^`]+)`:$/.exec(lead)[1]);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
    // test/package installs the package.
    else if (!text.startsWith('npm ci')) await shell.run(text);
  }
  return { home, shell };
}

test('the tutorial ends with a schedule, and with each approved bulletin published once', async () => {
  const { home } = await follow(page('docs/tutorial.md'));
  const look = async (...args) => JSON.parse((await cli(home, [...args, '--home', 'my-home', '--json'])).stdout);
  const { runs } = await look('schedule', 'show', 'bulletin');
  const ids = ['first', ...runs.filter(({ phase }) => phase === 'done').map(({ id }) => id)];
  expect(ids).toHaveLength(2);
  expect(home.read('my-home/published.md')).toBe(ids.map((id) => home.read(`my-home/out/${id}/bulletin.md`)).join(''));
}, 300_000);

test("the README's first screen runs a YAML task and a TypeScript one", async () => {
  const { home, shell } = await follow(page('README.md').split('\n## ')[0]);
  await expect.poll(() => shell.output).toContain('listening on');
  expect(readdirSync(home.dir)).toContainEqual(expect.stringMatching(/^backup-.*\.tgz$/));
  expect(home.read('posts.txt')).toBe('Hi\n');
  expect((await cli(home, ['schedule'])).stdout).toContain('0 2 * * *');
}, 300_000);
