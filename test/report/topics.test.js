import { describe, expect, test } from 'vitest';
import { slack } from './files.js';
import { firstPageOf, reportOf } from './offline.js';

const sectionsOf = async (monday, thursday) =>
  (await reportOf({ '2026-10-26.md': monday, '2026-10-29.md': thursday })).json.items.map(({ section }) => section);

describe("the state at the period's end wins", () => {
  test.each([
    ['Ana will migrate the billing database', 'Ana finished the billing database migration'],
    ['Bo is working on the CSV export for accountants', 'Bo merged the CSV export'],
    ['Cy: next: rotate the signing keys', 'Cy: the signing keys were rotated'],
    ['Blocked: waiting for legal to approve the privacy notice', 'Legal approved the privacy notice'],
    ['Blocked: the staging database is down', 'The staging database is back up'],
    ['Dee: blocked: no access to the payment sandbox', 'Dee: got access to the payment sandbox'],
    ['Blocked: PAY-7 needs keys', 'Resolved PAY-7'],
    ['李明：正在开发订单导出功能', '李明：订单导出已上线'],
    ['风险：测试环境数据库连不上', '测试环境数据库已恢复'],
  ])('%s, then %s, is done once', async (monday, thursday) => {
    expect(await sectionsOf(monday, thursday)).toEqual(['done']);
  });

  test.each([
    ['Ana will write tests for the importer', 'Ana wrote tests for the exporter', 'next'],
    ['Ana will build the invoice renderer', 'Ana reviewed the design of the invoice renderer', 'next'],
    ['Ana will deploy the invoice renderer', 'Ana built the invoice renderer', 'next'],
    ['Ana will update the onboarding guide', 'Bo updated the onboarding guide for sales', 'next'],
    ['Ana will release version 3 of the app', 'Ana released version 2 of the app', 'next'],
    ['Blocked: waiting on sandbox credentials from the bank', 'Asked the bank for sandbox credentials again', 'risks'],
    ['李明：计划开发订单导出接口', '李明：完成了订单导入接口', 'next'],
  ])('%s still stands after %s', async (monday, thursday, section) => {
    expect(await sectionsOf(monday, thursday)).toContain(section);
  });

  test('weekdays order one file, and so do the messages of one day', async () => {
    const log =
      '# Week of 2026-10-26\n## Monday\n- Eve is working on the bulk upload screen\n## Thursday\n- Eve shipped bulk upload\n';
    const day = slack({ text: 'Blocked: the staging cluster is down' }, { text: 'Restored the staging cluster' });
    expect((await reportOf({ 'log.md': log, 'day.json': day })).json.counts).toMatchObject({
      done: 2,
      in_progress: 0,
      risks: 0,
    });
  });
});

describe('ranking', () => {
  const ordinary = Array.from({ length: 40 }, (_, n) => `- Fixed the total of basket ${n}\n`).join('');

  test.each([
    'Recovered from Tuesday: payments were down for two hours',
    'Shipped v2.1 of the iOS app',
    'Patched a vulnerability in the upload service',
    'Signed the contract with the new carrier',
    '完成了会员系统的正式上线',
  ])('%s is a highlight among forty ordinary items', async (line) => {
    const { md, json } = await reportOf({ 'a.md': `## Done\n${ordinary}- ${line}\n` });
    expect(json.highlights.map(({ text }) => text)).toEqual([line]);
    expect(firstPageOf(md).split(line)).toHaveLength(3);
  });

  test('what several people mention comes before what one does', async () => {
    const { json } = await reportOf({ 'a.md': `${ordinary}- Ana fixed PAY-7\n`, 'b.md': '- Bo tested PAY-7\n' });
    expect(json.items.find(({ rank }) => rank === 1).key).toBe('PAY-7');
  });

  test('chores are a count on the page, and all there below it', async () => {
    const chores = Array.from({ length: 14 }, (_, n) => `- Fixed a typo on page ${n}\n`).join('');
    const { md } = await reportOf({ 'a.md': `${chores}- Built the importer\n` });
    expect(firstPageOf(md)).toMatch(/^(?!.*typo).*Built the importer.*\+14 chores/s);
    expect(md.match(/typo/g)).toHaveLength(14);
  });
});

describe('what is unsure is not stated', () => {
  test.each([
    ['Ana migrated the wiki last year', 'done'],
    ['One suggestion is that we will rewrite the parser', 'next'],
  ])('%s', async (line, guess) => {
    expect((await reportOf({ 'a.md': `- ${line}\n` })).json).toMatchObject({
      items: [],
      check: [{ guess, source: { line: 1 } }],
    });
  });

  const HANDOVER = { 'a.csv': 'Task,Status,Completed\nScales,Done,03/11/2026\nShelves,Done,11/03/2026\n' };

  test.each([
    ['', [], ['Scales', 'Shelves']],
    ['dates: day-first', ['done: Scales'], []],
    ['dates: month-first', ['done: Shelves'], []],
  ])('with %j in report.yaml, 03/11/2026', async (yaml, items, checks) => {
    const { listed, json } = await reportOf(HANDOVER, { week: '2026-W45', yaml });
    expect([listed, json.check.map(({ text }) => text)]).toEqual([items, checks]);
  });

  test("a file's own order overrules report.yaml", async () => {
    const files = { 'a.csv': `${HANDOVER['a.csv']}Gate,Done,25/03/2026\n` };
    expect((await reportOf(files, { week: '2026-W45', yaml: 'dates: month-first' })).listed).toEqual(['done: Scales']);
  });
});

test.each([
  ['Grabbing a coffee, back in 10', 'Running late, my train is delayed', 'Fixed it', 'Will check after lunch'],
  ['我先去吃个饭', '收到，我看一下', '堵车了，晚点到', '搞定了'],
])('in a channel, %s is not news', async (...texts) => {
  const day = slack(...texts.map((text) => ({ text })), { text: 'Deployed the shipping rates' });
  expect((await reportOf({ 'day.json': day })).listed).toEqual(['done: Deployed the shipping rates']);
});

test('how a meeting ran is not work, but a delivery that is late is', async () => {
  const notes = [
    'Ana chaired the meeting',
    'Bo joined ten minutes late',
    'Cy took notes',
    'Dee had to leave early',
    '张三主持了会议',
    'Blocked: the shipment is late',
  ];
  expect((await reportOf({ 'a.md': notes.map((line) => `- ${line}\n`).join('') })).listed).toEqual([
    'risks: the shipment is late',
  ]);
});

test('a fault keeps its cause', async () => {
  const { listed } = await reportOf({ 'a.md': 'The nightly import is failing. The cause is an expired key.\n' });
  expect(listed).toEqual(['risks: The nightly import is failing. The cause is an expired key.']);
});

test('under 本周工作, a bare verb is finished unless its work has no end, and a pasted commit is', async () => {
  const { listed } = await reportOf({
    'a.md': '## 本周工作\n- 搭建测试框架\n- 调研消息队列\n- fix(cli): wait for the disk\n',
  });
  expect(listed).toEqual(['done: 搭建测试框架', 'done: fix(cli): wait for the disk', 'in_progress: 调研消息队列']);
});

test.each([
  ['## Goals\n- Created the tests\n', ['done: Created the tests'], []],
  [
    '# 工具链项目进展\n### 编译器\n- 邮箱见下\n- 正在移植调试器\n- 本周暂无更新可以公开。\n',
    ['in_progress: 编译器: 正在移植调试器'],
    ['编译器: 邮箱见下'],
  ],
  ['- 限期两周，完成界面的设计\n', [], ['限期两周，完成界面的设计']],
  ["## In progress\nWe do not have any tasks in progress.\n\nHere's a summary of the week.\n", [], []],
  ['## Done\n| Task Description | Milestone # |\n|-|-|\n| Welcome screen | 4 |\n', ['done: Welcome screen'], []],
])('a heading counts for as much as it says: %j', async (notes, items, checks) => {
  const { listed, json } = await reportOf({ 'a.md': notes });
  expect([listed, json.check.map(({ text }) => text)]).toEqual([items, checks]);
});

test('in a channel, work is news even if it sounds like small talk', async () => {
  const day = slack({ text: 'Deployed the lunch menu' }, { text: 'Waiting on the security check' });
  expect((await reportOf({ 'day.json': day })).json.counts).toMatchObject({ done: 1, risks: 1 });
});
