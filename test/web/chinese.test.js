import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.js';
import { startReceiver } from '../support/receiver.js';
import { button, inBrowser, shows, startDaemon } from './browser.js';

const TASKS = readFileSync(new URL('chinese-tasks.mjs', import.meta.url), 'utf8');
const CONFIG = 'stepledger.config.json';
/** Names, and words that Chinese readers use as they are. */
const BORROWED =
  /^(stepledger|English|JSON|Token|Cron|MCP|PID|UTC|KiB|MiB|null|webhook|HTTP|Office|docx|xlsx|html|json)$/;

/** Runs in the page. Code, and what is in a frame, is nobody's prose. */
function textsOfPage() {
  const prose = (element) => !element.closest('code, pre, textarea, script, noscript, style, datalist');
  const elements = [...document.body.querySelectorAll('*')].filter(prose);
  return [
    document.title,
    ...elements.flatMap(({ childNodes }) =>
      [...childNodes].filter(({ nodeType }) => nodeType === 3).map(({ data }) => data),
    ),
    ...elements.flatMap((element) =>
      ['aria-label', 'title', 'placeholder'].map((name) => element.getAttribute(name) ?? ''),
    ),
  ];
}

/** A path, an id or a key is no word. */
const wordsIn = (text) => text.replace(/[\w./#*-]*[\d./_][\w./#*-]*\w\/?|\w+\//g, ' ').match(/[A-Za-z]{3,}/g) ?? [];

/** Fails on any English word in what is shown now, but for `names`. With SCREENSHOTS set, it saves a picture there. */
async function expectChinese(page, name, names = []) {
  await expect.poll(() => page.locator('.loading').count()).toBe(0);
  for (const more of await button(page, '展开全部').elementHandles()) await more.dispatchEvent('click');
  const isEnglish = (word) => !BORROWED.test(word) && !names.includes(word);
  const english = (await page.evaluate(textsOfPage)).filter((text) => wordsIn(text).some(isEnglish));
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `chinese-${name}.png`), fullPage: true });
  expect.soft([...new Set(english)], name).toEqual([]);
}

async function go(page, hash, text) {
  await page.evaluate((to) => Object.assign(location, { hash: to }), hash);
  await shows(page.getByRole('main'), text);
}

/** The task's overview, which says `text`, and its steps and history. */
async function visit(page, id, text, names) {
  await go(page, `/tasks/${id}`, text);
  await expectChinese(page, id, names);
  for (const [tab, shown] of [
    ['steps', 'main li'],
    ['history', '.history li'],
  ]) {
    await go(page, `/tasks/${id}/${tab}`, '');
    await page.locator(`a[aria-current][href*="${id}/${tab}"]`).waitFor();
    await page.locator(shown).first().waitFor();
    await expectChinese(page, `${id}-${tab}`, names);
  }
}

async function startInChinese(open, config, files) {
  const daemon = await startDaemon({
    files: {
      'tasks/page.mjs': TASKS,
      [CONFIG]: { concurrency: 20, limits: { l1: { concurrency: 1 } }, ...config },
      ...files,
    },
  });
  const start = (type, id, more) => daemon.start(type, id, { goal: '季度结算', ...more });
  return { daemon, start, page: await open(daemon, '/', { locale: 'zh-CN' }) };
}

const versioned = (version) => `import { task } from 'stepledger';
export default task('v1', { version: '${version}' }).step('等待', ({ waitFor }) => waitFor('确认'));`;

inBrowser('the page in Chinese', (open) => {
  test('every kind of block', async () => {
    const files = { 'materials/b4.txt': '旧', 'tasks/v.mjs': versioned(1) };
    const { daemon, start, page } = await startInChinese(open, {}, files);
    await start('t1', 'b9');
    await daemon.until('b9', { phase: 'blocked' });
    await start('v1', 'b8');
    for (const number of [1, 2, 3, 4, 5, 7]) await start(`t${number}`, `b${number}`);
    for (const id of ['b4', 'b5']) await daemon.until(id, { phase: 'done' });
    await daemon.until('b7', { phase: 'blocked' });
    daemon.home.write('materials/b4.txt', '新');
    daemon.home.write('out/b5/稿.txt', '改过');
    for (const id of ['b4', 'b5']) await daemon.post(`/tasks/${id}/refresh`);
    await daemon.until('b4', { phase: 'blocked' });
    await daemon.kill();
    daemon.home.write('tasks/v.mjs', versioned(2));
    daemon.home.remove('state/b9/journal.jsonl');
    const again = await daemon.restart();
    await start('t6', 'b6');

    const blocks = {
      b1: ['question', '负责人'],
      b2: ['event', '等待事件“已付款”或“已拒绝”'],
      b3: ['effect-unknown', '它已经发起，但随后抛出了异常：仓库不可用'],
      b4: ['effect-outdated', '保留原来的结果，还是再执行一次？'],
      b5: ['evidence', 'out/b5/稿.txt 在步骤写入后被人修改过'],
      b7: ['no-progress', '步骤“冷却”连续 3 次从头再来'],
      b8: ['code-changed', '当前加载的版本是 2'],
      b6: ['crash-loop', '执行进程被信号 SIGKILL 终止'],
    };
    for (const [id, [reason, text]] of Object.entries(blocks)) {
      await again.until(id, { blocked: expect.arrayContaining([expect.objectContaining({ reason })]) });
      await visit(page, id, text, ['SIGKILL']);
    }
    await go(page, '/tasks/b9', 'journal.jsonl 不存在');
    await expectChinese(page, 'b9');
    await go(page, '/', '反复崩溃');
    await expectChinese(page, 'needs-you', ['SIGKILL']);
  }, 300_000);

  test('every kind of wait, a stall, a failure and an undoing', async () => {
    const { daemon, start, page } = await startInChinese(open);
    await start('t8', 'w0', { startAt: '2099-01-01T00:00:00Z' });
    for (const number of [8, 9, 10, 13, 14, 15, 16]) await start(`t${number}`, `w${number}`);
    for (const number of [11, 12]) {
      await start(`t${number}`, `first${number}`);
      await daemon.until(`first${number}`, { running: [expect.any(String)] });
      await start(`t${number}`, `w${number}`);
    }
    await daemon.until('w15', { phase: 'blocked' });
    await daemon.post('/tasks/w15/cancel', { by: '小林', note: '不需要了' });

    const texts = {
      w0: '等待开始时间',
      w8: '休眠中（过夜）',
      w9: '第 1 次尝试失败：仓库不可用',
      w10: '等待任务 w10.',
      w11: '等待任务 first11 完成外部操作“年度通告”',
      w12: '等待共享限额“l1”空出',
      w13: '停滞',
      w14: '步骤运行 50 毫秒后超时',
      w15: '已撤销',
      w16: '无暇响应',
    };
    for (const [id, text] of Object.entries(texts)) await visit(page, id, text);
    await go(page, '/tasks', '季度结算');
    await expectChinese(page, 'tasks');
  }, 300_000);

  test('refusals', async () => {
    const { daemon, start, page } = await startInChinese(open);
    await go(page, '/tasks/x1', '任务“x1”不存在');
    await expectChinese(page, 'no-task');

    await start('t1', 'r1');
    await go(page, '/tasks/r1', '印几份？');
    await button(page, '回答').first().click();
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('spinbutton').fill('2');
    // The other answer comes between the click and the request.
    await page.route('**/answer', async (route) => {
      await daemon.post('/tasks/r1/answer', { value: 3, by: '小林' });
      await route.continue();
    });
    await button(dialog, '确认').click();
    await shows(dialog, '小林');
    await expectChinese(page, 'answered');
    await page.keyboard.press('Escape');

    await go(page, '/new?type=weekly-report', '周报');
    await page.getByRole('radio', { name: '周报' }).check();
    await page.getByLabel('文件夹').fill('没有');
    await button(page, '开始任务').click();
    await shows(page.getByRole('main'), '“没有”不存在');
    await expectChinese(page, 'new-report', ['latest', 'this', 'last', 'all']);
    await page.getByRole('radio', { name: /^智能体/ }).check();
    await page.getByRole('textbox', { name: '目标' }).fill('整理');
    await button(page, '开始任务').click();
    await shows(page.getByRole('main'), '还没有配置模型');
    // The refusal has a sample of the config.
    const sample = 'models main kind openai compatible url http model NAME apiKey contextTokens'.split(' ');
    await expectChinese(page, 'new-agent', [...sample, 'finish', 'shell']);
  });

  test("a report's review, the log, schedules, runners and the dialogs of actions", async () => {
    const files = {
      'materials/周一.md': '# 本周完成\n- 上线了导入功能\n',
      'materials/工单.csv': '编号,标题,状态\n1,对账,酝酿\n',
      'materials/旧.doc': '旧',
    };
    const { daemon, start, page } = await startInChinese(open, {}, files);
    await daemon.start('weekly-report', 'r1', { input: { week: 'all' } });
    await start('t14', 'f1');
    await daemon.request('PUT', '/schedules/s1', { cron: '0 9 * * 1', task: { type: 't1', goal: '盘点' } });
    await daemon.until('r1', { phase: 'done' });
    await daemon.until('f1', { phase: 'failed' });
    daemon.home.write('stepledger.config.json', { concurrency: 0 });
    await daemon.post('/reload');

    const formats = ['Word', 'Excel', 'CSV', 'PDF', 'Slack'];
    const views = [
      ['/tasks/r1/report', '上线了导入功能', ['statuses']],
      ['/tasks/r1/materials', '旧版', formats],
      ['/materials', '周一.md', formats],
      ['/tasks/r1/logs', '日志', []],
      ['/tasks/r1/files', 'report.html', []],
      ['/schedules', '盘点', ['GMT'], '编辑'],
      ['/runners', '重新加载', ['concurrency', 'weekly', 'report', 'agent', 'checklist', ...wordsIn(hostname())]],
      ['/tasks?phase=failed', '季度结算', [], /^批量/],
      ['/tasks/f1', '超时', [], '标记为完成'],
    ];
    for (const [hash, text, names, opens] of views) {
      await go(page, hash, text);
      if (opens) await button(page, opens).click();
      if (opens) await page.locator('dialog form').waitFor();
      await expectChinese(page, hash.replace(/\W/g, '-'), names);
      await page.keyboard.press('Escape');
    }
  }, 300_000);

  test('the report, the checklist and the agent', async () => {
    const todos = [{ content: '写初稿', status: 'in_progress' }];
    const model = await startModelServer([
      {
        calls: [
          { name: 'todo_write', input: { todos } },
          { name: 'read_file', input: { path: '没有.md' } },
        ],
      },
      { text: '让我想想' },
      { status: 401, error: '密钥无效' },
    ]);
    const receiver = await startReceiver((_request, response) => response.writeHead(403).end('拒绝'));
    const { daemon, page } = await startInChinese(
      open,
      { models: { m1: model.model() }, channels: { c1: { kind: 'webhook', url: receiver.url } } },
      { 'materials/周一.md': '# 本周完成\n- 上线了导入功能\n\n# 下周计划\n- 迁移数据库\n', 'materials/旧.doc': '旧' },
    );
    await daemon.start('weekly-report', 'r1', {
      input: { week: 'this', approve: true, deliver: ['c1'], expect: ['纪要.md'] },
    });
    await daemon.start('checklist', 'c1', { input: { steps: ['备份', '迁移'] } });
    await daemon.start('agent', 'a1', { goal: '写一篇短文', input: { budget: { turns: 2 } } });

    // The history gives the names of types, waits, checkpoints and effects as they are.
    const report = ['weekly', 'report', 'missing', 'approve', 'true'];
    await visit(page, 'r1', 'materials/ 中缺少纪要.md', report);
    await daemon.post('/tasks/r1/answer', { value: true });
    await visit(page, 'r1', '是否把这份周报发送到 c1？', report);
    await daemon.post('/tasks/r1/answer', { value: true });
    await visit(page, 'r1', '渠道“c1”（webhook）拒绝了这条消息', [...report, 'channels']);

    await daemon.post('/tasks/c1/complete', { step: '备份' });
    await visit(page, 'c1', '等待外部执行方汇报完成', ['checklist']);
    await shows(page.getByRole('heading', { level: 1 }), '依次完成：备份, 迁移');

    const agent = ['agent', 'system', 'model', 'failed', 'budget', 'true'];
    await visit(page, 'a1', '预算已用完：轮次 2 / 2', agent);
    await daemon.post('/tasks/a1/answer', { value: true });
    await visit(page, 'a1', '模型“m1”返回了 401：密钥无效', [...agent, 'apiKey']);
  }, 300_000);
});
