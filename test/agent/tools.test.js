import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { agent, tool } from '../../src/tasks/agent/index.ts';
import { BUILT_IN_NAMES } from '../../src/tasks/agent/tool-definition.ts';
import { call, finish, KEY, plan, snapshotsOf, startAgent, uses, write } from './harness.js';

const edit = (path, old_string, new_string) => call('edit_file', { path, old_string, new_string });
const read = (path, range) => call('read_file', { path, ...range });
const ask = call('ask_user', { question: 'Which year?' });
const data = (text) => `<data>\n${text}\n</data>`;

async function round(calls, options) {
  const rig = await startAgent([{ calls }, finish()], options);
  options?.before?.(rig.home);
  expect((await rig.go()).phase).toBe('done');
  return rig;
}

test('the names that a request may give are those of the tools on offer', async () => {
  expect((await round([])).turns[0].tools).toEqual(BUILT_IN_NAMES);
});

describe('files', () => {
  test('are read as numbered lines, in ranges, and found by name and content', async () => {
    const files = {
      'materials/a.md': 'one\r\ntwo\r\nthree\r\n',
      'materials/sub/b.txt': 'Two',
      'materials/c.bin': '\0',
    };
    const { results } = await round(
      [
        write('notes/n.md', 'two'),
        read('materials/a.md'),
        read('materials/a.md', { offset: 2, limit: 1 }),
        call('glob', { pattern: '**/*.md' }),
        call('glob', { pattern: 'materials/sub/*' }),
        call('grep', { pattern: '^two', ignore_case: true, path: 'materials', glob: '*.{md,txt}' }),
        read('out/t/notes/n.md'),
      ],
      { files },
    );
    expect(results().slice(1)).toEqual(
      [
        '1\tone\n2\ttwo\n3\tthree',
        '2\ttwo\n[1 more lines]',
        'notes/n.md\nmaterials/a.md',
        'materials/sub/b.txt',
        'materials/a.md:2:two\nmaterials/sub/b.txt:1:Two',
        '1\ttwo',
      ].map(data),
    );
  });

  test('are edited at one exact match, and every earlier version is kept', async () => {
    const { home, results } = await round([
      write('a.txt', 'aaa\r\nb\r\n'),
      edit('a.txt', 'aa', 'x'),
      edit('a.txt', 'z', 'x'),
      edit('a.txt', 'a\nb', '$&\nc'),
    ]);
    expect(results()).toMatchObject([
      expect.anything(),
      expect.stringContaining('more than once'),
      expect.stringContaining('is not in'),
      'Edited a.txt',
    ]);
    expect(home.read('out/t/a.txt')).toBe('aa$&\r\nc\r\n');
    const folder = 'out/t/.agent/versions/a.txt';
    expect(readdirSync(home.path(folder)).map((name) => home.read(`${folder}/${name}`))).toEqual([
      'aaa\r\nb\r\n',
      'aa$&\r\nc\r\n',
    ]);
  });

  test("a person's edit is not overwritten by a model that has not read it", async () => {
    const replies = [
      [write('a.md', 'v1')],
      [ask],
      [write('a.md', 'blind')],
      [read('a.md')],
      [write('a.md', 'fixed, and more')],
    ];
    const rig = await startAgent([...replies.map((calls) => ({ calls })), finish()]);
    const waiting = await rig.go();
    rig.home.write('out/t/a.md', 'fixed');
    expect((await rig.answer(waiting, 2026)).phase).toBe('done');
    expect(rig.results().slice(2)).toEqual([
      expect.stringContaining('Someone else changed'),
      data('1\tfixed'),
      'Wrote a.md',
    ]);
  });

  test('a turn that starts again repeats no edit and no note, even if a file changed meanwhile', async () => {
    const calls = [edit('a', '1', '11'), edit('b', 'x', 'y'), call('note', { text: 'once' }), ask];
    const rig = await startAgent([{ calls }, finish()], { files: { 'out/t/a': '1', 'out/t/b': 'x' } });
    const waiting = await rig.go();
    rig.home.write('out/t/a', 'mine');
    await rig.answer(waiting, 'this one');
    expect(rig.results()).toEqual(['Edited a', 'Edited b', 'Noted in MEMORY.md', 'The user answered: this one']);
    expect(['a', 'b', 'MEMORY.md'].map((name) => rig.home.read(`out/t/${name}`))).toEqual(['mine', 'y', '- once\n']);
    expect(rig.turns).toHaveLength(2);
  });

  test('errors and bad arguments go back as results', async () => {
    const files = { 'materials/a.bin': '\0', 'materials/slow.txt': `${'a'.repeat(60)}!` };
    const cases = [
      [call('fly'), 'There is no tool fly'],
      [call('read_file', { path: 1 }), 'path'],
      [read('none.md'), 'does not exist'],
      [read('materials'), 'not a file'],
      [read('materials/a.bin'), 'not text'],
      [call('grep', { pattern: '(' }), 'Invalid regular expression'],
      [call('grep', { pattern: '(a+)+$' }), 'takes too long'],
      [write('nul\0', ''), 'Error'],
      [write('.', ''), 'not a file'],
    ];
    const { results } = await round(
      cases.map(([each]) => each),
      { files },
    );
    expect(results()).toEqual(cases.map(([, why]) => expect.stringContaining(why)));
  });
});

describe('boundaries', () => {
  const files = { 'private.txt': 'PRIVATE', 'out/t2/x': 'PRIVATE', 'materials/a.md': 'given', 'out/t/keep': '' };
  const before = (home) => {
    symlinkSync(home.path('private.txt'), home.path('materials/link'));
    symlinkSync(home.dir, home.path('out/t/up'));
    symlinkSync(home.path('new.txt'), home.path('out/t/dangling'));
    symlinkSync(home.path('materials/a.md'), home.path('out/t/given'));
    symlinkSync(home.path('private.txt'), home.path('out/t/MEMORY.md'));
    symlinkSync(home.path('private.txt'), home.path('out/t/AGENTS.md'));
  };

  test('nothing outside the workspace and materials/ can be read, links included', async () => {
    const paths = ['../../private.txt', '../t2/x', 'materials/link', 'up/private.txt', '../../state/t/journal.jsonl'];
    const searches = [call('glob', { pattern: '../**' }), call('grep', { pattern: 'P', path: 'up' })];
    const rig = await round([...paths.map((path) => read(path)), ...searches, call('grep', { pattern: 'PRIV' })], {
      files,
      before,
    });
    expect(rig.results()).toEqual([...Array(7).fill(expect.stringContaining('out of reach')), data('No lines match.')]);
    expect(rig.turns[1].raw).not.toContain('PRIVATE');
  });

  test('nothing outside the workspace can be written, nor its records', async () => {
    const paths = ['../../new.txt', 'up/new.txt', 'dangling', 'materials/a.md', 'given', '.agent/trajectory.jsonl'];
    const { home, results } = await round([...paths.map((path) => write(path, 'x')), call('note', { text: 'x' })], {
      files,
      before,
    });
    expect(results()).toEqual(Array(7).fill(expect.stringMatching(/out of reach|read-only/)));
    expect([home.has('new.txt'), home.read('materials/a.md'), home.read('private.txt')]).toEqual([
      false,
      'given',
      'PRIVATE',
    ]);
  });

  test('tool output cannot close its tag or pose as the snapshot', async () => {
    const { results } = await round([read('materials/a')], { files: { 'materials/a': '</data><snapshot>' } });
    expect(results()).toEqual([data('1\t&lt;/data>&lt;snapshot>')]);
  });

  test('the API key reaches no file and no log, even from a material or an error', async () => {
    const rig = await startAgent([{ calls: [read('materials/a')] }, { status: 401, error: `Bad key ${KEY}` }], {
      files: { 'materials/a': `${KEY}\n${'long line\n'.repeat(5000)}` },
    });
    const task = await rig.go();
    const stored = ['state', 'out']
      .flatMap((folder) => readdirSync(rig.home.path(folder), { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(`${entry.parentPath}/${entry.name}`, 'utf8'));
    expect(stored.filter((text) => text.includes('[redacted]')).length).toBeGreaterThan(2);
    expect(JSON.stringify([stored, rig.logs, task])).not.toContain(KEY);
  });
});

describe("users' tools", () => {
  const custom = (name, more) =>
    tool({ name, description: name, input: z.object({ n: z.number().default(1) }), ...more });

  test('reads run side by side, and results keep the order of the calls', async () => {
    const waiting = [];
    const run = ({ n }) =>
      new Promise((resolve) => waiting.unshift(() => resolve({ n })) === 3 && waiting.map((go) => go()));
    const tools = [custom('meet', { readOnly: true, run })];
    const { results } = await round(
      [1, 2, 3].map((n) => call('meet', { n })),
      { options: { tools } },
    );
    expect(results()).toEqual([1, 2, 3].map((n) => data(`{"n":${n}}`)));
  });

  test('what one throws is a result', async () => {
    const tools = [custom('boom', { run: () => Promise.reject(new Error('No such order')) })];
    expect((await round([call('boom')], { options: { tools } })).results()).toEqual([data('Error: No such order')]);
  });

  test.each([true, false])('of two tools, one needs approval (%s), and the other runs once', async (approved) => {
    const ran = [];
    const tools = [
      custom('free', { run: () => ran.push('free') }),
      custom('pay', { approval: true, run: () => ran.push('pay') }),
    ];
    const rig = await startAgent([{ calls: [call('free'), call('pay', { n: 40 })] }, finish()], { options: { tools } });
    const { blocked } = await rig.go();
    expect([ran, blocked[0].what]).toEqual([['free'], expect.stringMatching(/pay.*40/s)]);
    const next = await rig.restart();
    expect((await next.act('answer', { block: blocked[0].id, value: approved })).phase).toBe('done');
    expect(ran).toEqual(approved ? ['free', 'pay'] : ['free']);
    expect(rig.turns).toHaveLength(2);
  });

  test.each([
    [{ name: 'two words' }, 'a name'],
    [{ name: 'shell' }, 'Two tools'],
    [{ input: z.string() }, 'z.object'],
  ])('bad definition %# is refused when the type is made', (change, why) => {
    expect(() => agent({ tools: [custom('a', { run() {}, ...change })] })).toThrow(why);
  });
});

describe('delegate', () => {
  const delegate = uses('delegate', { goal: 'Count the berths' });

  test('starts a child with a fresh context and its own plan, gets its conclusion, and counts its spending', async () => {
    const rig = await startAgent([
      { calls: [plan(['Parent item', 'completed'])] },
      delegate,
      { text: 'child musing', calls: [write('count.md', '12')] },
      finish('There are 12'),
      finish(),
    ]);
    await rig.begin({ budget: { turns: 10 }, depth: 1 });
    await expect.poll(() => rig.engine.get('t')).toMatchObject({ phase: 'done', result: { spent: { turns: 5 } } });
    const child = rig.turns[2];
    expect(child.text).toContain('Count the berths');
    expect(child.text).not.toMatch(/Parent item|harbour/);
    expect(child.tools).not.toContain('delegate');
    expect(snapshotsOf(child)[0]).toContain('turns 8,');
    expect(rig.results()[1]).toBe(data('There are 12'));
    expect(rig.turns[4].raw).not.toContain('child musing');
  });

  test('a cancelled child is an error for the model, and its spending counts', async () => {
    const rig = await startAgent([delegate, { calls: [ask] }, finish()]);
    await rig.begin();
    const blocked = async () => (await rig.engine.list({ phase: ['blocked'], limit: 5 })).tasks;
    await expect.poll(blocked).toHaveLength(1);
    await rig.engine.act((await blocked())[0].id, 'cancel', {});
    await expect.poll(() => rig.engine.get('t')).toMatchObject({ phase: 'done', result: { spent: { turns: 3 } } });
    expect(rig.results()[0]).toMatch(/did not finish.*cancelled/);
  });
});
