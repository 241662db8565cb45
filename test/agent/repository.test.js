import { chmodSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { call, finish, sandboxTest, startAgent, uses, write } from './harness.js';
import { git, makeRepo } from './repositories.js';

const shell = (command) => call('shell', { command });
const INPUT = { repo: 'app' };
const startOn = (repo, replies, more) => startAgent(replies, { config: { repos: { app: repo.dir } }, ...more });
/** Applies the task's patch to the original, and returns what that changed. */
function applied(repo, { home }) {
  repo.git('apply', '--index', home.path('out/t/changes.patch'));
  return repo.git('-c', 'core.quotePath=false', 'status', '--short', '--no-renames').split('\n');
}
const everyFile = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((name) => ({ name, stat: lstatSync(`${dir}/${name}`) }))
    .filter(({ stat }) => stat.isFile());

test('a request can name only a configured repository, and cannot open the sandbox', async () => {
  const { go } = await startOn(makeRepo({ a: '' }), []);
  await expect(go({ repo: '/etc' })).rejects.toThrow(/no repository "\/etc".*app/);
  await expect(go({ sandbox: { network: true } })).rejects.toThrow('sandbox');
});

test.each([
  ['is no repository', () => makeHome(), /cannot clone.*"repos"/s],
  ['has no commit', (folder = makeHome()) => git(folder.dir, 'init') && folder, /no commit/],
])('a folder that %s fails the task by name', async (_what, make, why) => {
  const task = await (await startOn(make(), [])).go(INPUT);
  expect([task.phase, task.error.message]).toEqual(['failed', expect.stringMatching(why)]);
});

test("the clone has the last commit and its AGENTS.md, shares no file, and leaves the user's checkout alone", async () => {
  const repo = makeRepo({ 'AGENTS.md': 'Indent with tabs.', 'a.txt': 'one\n' });
  repo.write('a.txt', 'not committed\n');
  const state = () => everyFile(repo.dir).map(({ name, stat }) => [name, stat.nlink, stat.mtimeMs]);
  const before = state();
  const rig = await startOn(repo, [
    { calls: [call('read_file', { path: 'a.txt' }), write('a.txt', 'two\n')] },
    finish(),
  ]);
  const { result } = await rig.go(INPUT);

  expect(result).toMatchObject({ files: ['out/t/a.txt'], branch: 'stepledger/t', patch: 'out/t/changes.patch' });
  expect([rig.turns[0].system, rig.results()[0]]).toEqual([
    expect.stringContaining('with tabs'),
    expect.stringContaining('one'),
  ]);
  expect(state()).toEqual(before);
  expect([rig.home.has('out/t/.git/objects/info/alternates'), git(rig.home.path('out/t'), 'remote')]).toEqual([
    false,
    '',
  ]);
  repo.git('fetch', rig.home.path('out/t'), `${result.branch}:theirs`);
  expect([repo.git('show', 'theirs:a.txt'), repo.git('rev-parse', 'theirs^')]).toEqual([
    'two',
    repo.git('rev-parse', 'main'),
  ]);
});

sandboxTest('the patch has every kind of change, and neither ignored files nor the notes', async () => {
  const files = {
    '.gitignore': 'build/\n!MEMORY.md\n!.agent\n',
    gone: 'x',
    'run.sh': 'x',
    file: 'x',
    'dir/a': 'x',
    'was/a': 'x',
  };
  const repo = makeRepo({ ...files, 'crlf.txt': 'a\r\nb\r\n', untouched: 'x' });
  const rig = await startOn(repo, [
    {
      calls: [
        call('note', { text: 'PRIVATE NOTE' }),
        call('edit_file', { path: 'crlf.txt', old_string: 'b', new_string: 'c' }),
        shell(
          "rm -r gone file dir was; chmod +x run.sh; printf '\\0\\377' > '港 口.bin'; ln -s /etc was; ln -s /etc/passwd changes.patch",
        ),
        shell(
          'mkdir -p file build new/build; echo x | tee file/a dir build/big new/build/big new/a; git status --short',
        ),
        call('glob', { pattern: '**' }),
      ],
    },
    finish(),
  ]);
  await rig.go(INPUT);
  expect(rig.results()[3]).toMatch(/Exit code 0.* M crlf\.txt/s);
  expect([/new\/a/.test(rig.results()[4]), /big|\.git\//.test(rig.results()[4])]).toEqual([true, false]);
  expect(applied(repo, rig).sort()).toEqual(
    [
      'M  crlf.txt',
      'M  run.sh',
      'D  gone',
      'D  file',
      'D  dir/a',
      'D  was/a',
      'A  was',
      'A  file/a',
      'A  dir',
      'A  new/a',
      'A  "港 口.bin"',
    ].sort(),
  );
  expect([repo.read('crlf.txt'), [...readFileSync(repo.path('港 口.bin'))]]).toEqual(['a\r\nc\r\n', [0, 255]]);
  expect(readdirSync(rig.home.path('out/t/.agent/versions'))).not.toContain('untouched');
});

sandboxTest("a repository's own MEMORY.md and materials/ stay its own, and its .agent leads nowhere", async () => {
  const outside = makeHome();
  const repo = makeRepo({ 'MEMORY.md': 'Theirs\n', 'materials/a': 'theirs\n' }, ({ path, git }) => {
    symlinkSync(outside.dir, path('.agent'));
    git('add', '--all');
  });
  const calls = [call('note', { text: 'Mine' }), shell('cat materials/a'), write('materials/b', 'new\n')];
  const rig = await startOn(repo, [{ calls }, finish()], { files: { 'materials/a': "the home's" } });
  await rig.go(INPUT);
  expect([rig.results()[1], rig.turns[1].text]).toEqual([
    expect.stringContaining('theirs'),
    expect.stringContaining('- Mine'),
  ]);
  expect([applied(repo, rig), readdirSync(outside.dir)]).toEqual([['A  materials/b'], []]);
});

/** Each way in which git can be made to run a program, aimed at one that leaves the mark `ran`. */
function traps(marks) {
  marks.write('trap', `#!/bin/sh\ntouch ${marks.path('ran')}\ncat`);
  chmodSync(marks.path('trap'), 0o755);
  const config = `[core]\nfsmonitor = ${marks.path('trap')}\n[filter "x"]\nclean = ${marks.path('trap')}\n`;
  const hooks = ['post-index-change', 'reference-transaction', 'pre-commit'];
  const script = [
    `echo '* filter=x' > .gitattributes; echo changed > a; printf '${config}' >> .git/config`,
    `mkdir .git/hooks; for hook in ${hooks.join(' ')}; do ln -s ${marks.path('trap')} .git/hooks/$hook; done`,
    `git init -q sub; git -C sub -c user.name=a -c user.email=a@b commit -q --allow-empty -m x; printf '${config}' >> sub/.git/config`,
  ].join('\n');
  const repo = makeRepo({ a: 'x', 'sub/.keep': '' }, ({ git }) =>
    git('update-index', '--add', '--replace', '--cacheinfo', `160000,${'1'.repeat(40)},sub`),
  );
  return { config, script, repo };
}

sandboxTest("nothing that the model writes runs outside, at finish or at a person's git command", async () => {
  const marks = makeHome();
  const { config, script, repo } = traps(marks);
  const writes = ['.git/config', '.GIT/hooks/pre-commit', 'sub/.git/config', 'link/config'].map((path) =>
    write(path, config),
  );
  const rig = await startOn(repo, [{ calls: [shell(`${script}\nln -s .git link; mv .git old`), ...writes] }, finish()]);
  await rig.go(INPUT);
  expect(rig.results()).toEqual(Array(5).fill(expect.stringMatching(/read-only/i)));
  expect(git(rig.home.path('out/t'), 'status', '--short')).toBe('');
  expect([marks.has('ran'), applied(repo, rig)]).toEqual([false, ['A  .gitattributes', 'M  a', 'A  link']]);
  // The trap does work where git is let in.
  git(rig.home.path('out/t/sub'), 'status');
  expect(marks.has('ran')).toBe(true);
});

test('what an approved command with no sandbox leaves in .git is not run by the daemon either', async () => {
  const marks = makeHome();
  const { script, repo } = traps(marks);
  const rig = await startOn(repo, [{ calls: [shell(script)] }, finish()], { options: { sandbox: false } });
  expect((await rig.answer(await rig.go(INPUT), true)).phase).toBe('done');
  expect([rig.home.has('out/t/.git/hooks/pre-commit'), marks.has('ran')]).toEqual([true, false]);
});

sandboxTest('a nested repository, which the patch would lose, goes back to the model', async () => {
  const repo = makeRepo({ a: 'x' });
  const replies = [
    uses('shell', { command: 'git init -q lib; echo x > lib/a' }),
    finish(),
    uses('shell', { command: 'rm -r lib/.git' }),
    finish(),
  ];
  const rig = await startOn(repo, replies);
  await rig.go(INPUT);
  expect([rig.results()[1], applied(repo, rig)]).toEqual([
    expect.stringContaining('lib/ is a git repository'),
    ['A  lib/a'],
  ]);
});

test('the clone of a deleted task with the same id is not written over', async () => {
  const rig = await startOn(makeRepo({ a: 'x' }), [{ calls: [write('a', 'kept')] }, finish()]);
  await rig.go(INPUT);
  await rig.engine.remove('t');
  const again = await rig.go(INPUT);
  expect([again.phase, again.error.message, rig.home.read('out/t/a')]).toEqual([
    'failed',
    expect.stringContaining('earlier task'),
    'kept',
  ]);
});
