import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Fatal, task, z } from '../../src/index.ts';
import { recognise } from '../../src/sentences/recognise.ts';
import { en } from '../../src/web/words/en.ts';
import { parseWorded } from '../../src/web/words/worded.ts';
import { zh } from '../../src/web/words/zh.ts';
import { approval, startDaemon } from '../http/daemon.js';
import { makeHome } from '../support/home.js';

const CODES = { prefer: 'codes' };
const withoutCodes = (text) => JSON.parse(text, (key, value) => (key === 'said' ? undefined : value));

test('a refusal has a code and values beside its cause, its remedy and each field', async () => {
  const api = await startDaemon();
  expect((await api.get('/tasks/nope')).body).toMatchObject({
    detail: 'There is no task "nope"',
    said: { detail: { code: 'refusal.no-task', values: { task: 'nope' } }, remedy: { code: 'remedy.tasks' } },
  });
  const { body } = await api.post('/tasks', { type: 'greet', input: { name: 7 } });
  expect(body.errors[0].said.message).toMatchObject({
    code: 'zod.type',
    values: { expected: { code: 'term.string', text: 'string' }, received: { code: 'term.number' } },
  });
});

test('other replies have them for those who ask, and are otherwise the same', async () => {
  const api = await startDaemon();
  await api.run('a', 'approval');
  for (const path of ['/tasks/a', '/tasks', '/tasks/a/history', '/task-types']) {
    const coded = await api.get(path, { prefer: 'wait=5, codes' });
    const plain = await api.get(path);
    expect([path, plain.text.includes('"said"')]).toEqual([path, false]);
    expect([path, coded.text.includes('"said"')]).toEqual([path, path !== '/tasks']);
    expect(withoutCodes(coded.text)).toEqual(plain.body);
  }
  expect(api.home.read('state/a/state.json') + api.home.read('state/a/journal.jsonl')).not.toContain('said');
});

test("what users wrote stays as they wrote it, also where it reads like a built-in type's or holds a `said`", async () => {
  const mimic = task('mimic', { input: z.unknown(), goal: 'Work through: the backlog' })
    .step('count', { summary: '3 files' }, ({ input, remark, show }) => {
      remark('Started');
      show('note', { message: 'Nothing was sent' });
      return input;
    })
    .step('fail', () => Promise.reject(new Fatal('The API key is missing')));
  const api = await startDaemon({ tasks: [mimic] });
  const input = { said: 'hello', why: 'the daemon died', more: [{ said: null }, { said: { why: null } }] };
  await api.run('a', 'mimic', input);
  const inChinese = async (path) => parseWorded((await api.get(path, CODES)).text, zh);
  expect(await inChinese('/tasks/a')).toMatchObject({
    goal: 'Work through: the backlog',
    input,
    done: [{ summary: '3 files' }],
    details: { note: { message: 'Nothing was sent' } },
    error: { message: 'The API key is missing' },
  });
  expect((await inChinese('/tasks/a/history')).history.map(({ text }) => text)).toEqual(
    expect.arrayContaining(['开始执行', 'Started', '已完成：3 files', '失败：The API key is missing']),
  );
});

test("the file in a question is shown letter for letter, after the reader's wording of the question", async () => {
  const api = await startDaemon({ files: { 'materials/a.md': '# Done\n- Shipped the importer\n' } });
  await api.run('a', 'weekly-report', { week: 'all', approve: true });
  const edited = ' “Mine”。\n- a (its date, "x", cannot be read)\n';
  api.home.write('out/a/report.md', edited);
  const { text } = await api.get('/tasks/a/questions/b1', CODES);
  const shown = [en, zh].map((words) => parseWorded(text, words));
  expect(shown.map(({ what, fileAt }) => [what.slice(0, fileAt), what.slice(fileAt)])).toEqual([
    ['Approve this report? To change it, edit the draft (out/a/report.md) first.\n\n', edited],
    ['是否批准这份周报？如需改动，请先编辑草稿（out/a/report.md）。\n\n', edited],
  ]);
});

test("in English too, advice is in the page's terms, and other sentences are as they came", async () => {
  const api = await startDaemon({ tasks: [approval] });
  await api.run('a', 'approval');
  const { text, body } = await api.post('/tasks/a/resume');
  expect(body.remedy).toContain('stepledger answer');
  expect(parseWorded(text, en)).toMatchObject({
    detail: body.detail,
    remedy: "The buttons on the task's page are what fits now.",
  });
});

test.each(['home-1', 'home-reports'])(
  'each entry of the journals of an earlier release has a code: %s',
  async (name) => {
    const home = makeHome();
    cpSync(new URL(`../fixtures/${name}`, import.meta.url), home.dir, { recursive: true });
    const api = await startDaemon({ home });
    const entries = [];
    for (const { id } of (await api.get('/tasks')).body.tasks)
      entries.push(...(await api.get(`/tasks/${id}/history?limit=1000`, CODES)).body.history);
    const ours = entries.filter(({ kind }) => kind !== 'progress' && kind !== 'remark');
    expect(ours.length).toBeGreaterThan(20);
    expect(ours.filter(({ said }) => !said?.text)).toEqual([]);
  },
);

test.each([
  [
    'history',
    'Interrupted, because its runner was killed: in task a, when() of "b" did not return within 2s',
    '执行中断，原因：执行进程被终止：在任务 a 中，“b”的 when() 未在 2 秒内返回',
  ],
  [
    'why',
    'm/a b.md was added, m/c.md was removed, and 2 more; the price is old',
    '新增了 m/a b.md，m/c.md 已被删除，另有 2 项；the price is old',
  ],
  ['action', 'Someone asked to retry', '有人执行了“重试”'],
  ['action', 'Ada asked to cancel: no: never', 'Ada 执行了“取消”：no: never'],
  [
    'failure',
    'The child task c failed at "x": The command exited with code 2: no such file',
    '子任务 c 在步骤“x”失败：命令以退出码 2 结束：no such file',
  ],
  ['block', 'The event "paid" or "late" or "lost"', '等待事件“paid”或“late”或“lost”'],
  [
    'block',
    'The daemon died 5 times running while in "a". Mend the step, then retry.',
    '守护进程在执行步骤“a”时连续 5 次意外退出。请修复该步骤后重试。',
  ],
  [
    'task',
    'Weekly report for 26 October to 1 November 2026, from materials/, app',
    '2026 年 10 月 26 日至 11 月 1 日的周报（来自 materials/, app）',
  ],
  [
    'wait',
    'Its runner (pid 7) is busy. Under way in it: a of t1, b of t2',
    '它的执行进程（PID 7）正忙。其中正在执行：任务 t1 的 a、任务 t2 的 b',
  ],
  ['wait', 'A free slot on a daemon whose code fits it: d1', '等待代码与之匹配的守护进程空出槽位：d1'],
])('a sentence inside a sentence is worded too: %s, %s', (group, text, chinese) => {
  const reply = { text, said: { text: recognise(text, group, 'weekly-report') } };
  expect(parseWorded(JSON.stringify(reply), zh).text).toBe(chinese);
});

test.each([
  ['failure', 'The request failed: 500'],
  ['failure', 'Query timed out after 5s'],
  ['failure', 'price is not a number'],
  ['why', 'price has changed'],
  ['block', 'Task complete?'],
  ['task', 'Weekly report from the sales team'],
  ['task', 'Cloning the repository'],
])('a text that only resembles ours gets no code: %s, %s', (group, text) => {
  expect(recognise(text, group, 'weekly-report')).toBeUndefined();
});

test('a huge text that is all separators is read to its end, and nothing of it is lost', () => {
  for (const piece of ['a.md is missing; ', 'x: ', '" or "', ', ', '\n', ' ', '. ']) {
    const long = piece.repeat(200_000 / piece.length);
    const text = `To be redone, because ${long}the end`;
    for (const group of ['refusal', 'block', 'mistake']) recognise(long, group);
    const worded = parseWorded(JSON.stringify({ text, said: { text: recognise(text, 'history') } }), zh).text;
    expect(worded.startsWith('需要重做') && worded.endsWith(`${long.slice(-1000)}the end`)).toBe(true);
  }
});

/** The paths of a form's fields, as the page's table names them. */
function fieldsOf({ properties = {}, anyOf = [], oneOf = [], items }, path) {
  const own = Object.entries(properties).flatMap(([name, field]) => [
    { path: `${path}.${name}`, described: Boolean(field.description) },
    ...fieldsOf(field, `${path}.${name}`),
  ]);
  return [...own, ...[...anyOf, ...oneOf, ...(items ? [items] : [])].flatMap((form) => fieldsOf(form, path))];
}

test('each built-in type, step and field has its Chinese', async () => {
  const api = await startDaemon({ tasks: [] });
  const { types } = (await api.get('/task-types', CODES)).body;
  expect(types.length).toBeGreaterThanOrEqual(3);
  const missing = types.flatMap(({ name, steps, input, said }) => [
    ...(said?.description && zh.typeTitle(name) !== name ? [] : [name]),
    ...steps.filter((step) => step.kind !== 'outside' && zh.stepTitle(name, step.name) === step.name),
    ...fieldsOf(input, name).filter(({ path, described }) => zh.form.fields[path]?.[described ? 1 : 0] === undefined),
  ]);
  expect(missing).toEqual([]);
});
