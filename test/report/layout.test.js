import { cpSync } from 'node:fs';
import { DomUtils, parseDocument } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { render } from '../../dist/tasks/weekly-report/page/index.js';
import { messageOf } from '../../dist/tasks/weekly-report/page/message.js';
import { listed, startReports } from './daemon.js';
import { xlsx } from './files.js';

const headings = (md) => md.match(/(?<=^## ).*/gm);
const issues = (count, status, prefix) =>
  Array.from({ length: count }, (_, n) => `${prefix}-${n + 1},Work item ${prefix}${n + 1},${status}\n`).join('');

test('the sample week gives a report with every section, and nothing old, cancelled or quoted', async () => {
  const { home, report } = await startReports({});
  cpSync(new URL('../../materials', import.meta.url), home.path('materials'), { recursive: true });
  const { task, md, json } = await report();
  expect(task.result).toEqual({ report: 'out/report-1/report.md', counts: json.counts });
  expect(json.period).toEqual({ from: '2026-10-26', to: '2026-11-01' });
  expect(json.coverage).toMatchObject({ files: 12, unreadable: [], empty: [], undated: [] });
  expect(headings(md)).toEqual(['Highlights', 'Risks', 'Done', 'In progress', 'Decisions', 'Next week', 'Coverage']);
  expect(md).not.toMatch(/none found|Bristol|Voice search|product page|Present|joined|report-1/);
  expect(md.match(/rounding of VAT/g)).toHaveLength(1);
  for (const { source } of json.items.filter(({ source }) => /\.(md|txt|eml|json)$/.test(source.file))) {
    expect(home.read(`materials/${source.file}`).split('\n')[source.line - 1]).toContain(source.quote);
  }
});

test('the language follows the materials unless the input names one, and empty sections say so', async () => {
  const { report } = await startReports({ '周报.md': '# 本周工作\n- 已修复登录超时的问题\n', 'a.png': '' });
  const chinese = await report();
  expect(headings(chinese.md)).toEqual(['风险', '已完成', '进行中', '决定', '下周计划', '材料情况']);
  expect(chinese.md).toContain('无法读取：a.png — 不支持的文件类型');
  expect(chinese.html).toContain('<html lang="zh-CN">');
  expect((await report({ language: 'en' })).md).toContain('## Risks\n\nnone found in the materials');
});

test('an empty folder gives a report that says so', async () => {
  const { md, json } = await (await startReports({})).report();
  expect(json.items).toEqual([]);
  expect(md).toMatch(/^# Weekly report\n\nNothing to report: there are no materials. Put notes.* in materials\//);
  expect(md).not.toContain('## Done');
});

test.each([60, 600])('of %i items, 25 are on the page, the risks among them, and none is lost', async (count) => {
  const csv = `Key,Title,Status\n${issues(count - 2, 'Done', 'A')}${issues(2, 'Blocked', 'B')}`;
  const { md, html, json } = await (await startReports({ 'a.csv': csv })).report();
  const [page, rest] = md.split('## Coverage');
  expect(page.match(/^- /gm)).toHaveLength(25);
  expect(page).toMatch(new RegExp(`B1\\b.*B2\\b.*\\+${count - 25} more`, 's'));
  expect(rest).toContain(count === 60 ? 'Work item A58' : 'Every item is in report.html');
  expect(html.match(/<cite/g)).toHaveLength(count);
  expect(json.items).toHaveLength(count);
});

test('markup in a text, an owner or a file name stays text in the Markdown, the page and the message', async () => {
  const { json } = await (await startReports({ 'a.md': '- Fixed the basket total\n' })).report();
  for (const text of [
    '<script>alert(1)</script> and <img src=x onerror="a()">',
    '![x](http://example.com/x.png) [a](javascript:b) <http://example.com>',
    '# *one* _two_ __three__ `four` ~~five~~ snake_case a\\*b &amp; #',
    '1. first',
    '> quoted',
    '---',
  ]) {
    const item = { section: 'done', page: true, text, source: { file: text, line: 1, quote: text } };
    const report = { ...json, items: [item, ...Array(3).fill({ ...item, owner: `${text}x` })] };
    const written = await render(report);
    for (const html of [written.html, new MarkdownIt({ html: true }).render(written.md)]) {
      const found = DomUtils.findAll(({ name }) => /^(li|h3)$/.test(name), parseDocument(html).children).slice(0, 2);
      const inner = DomUtils.findAll(
        ({ name }) => name !== 'cite',
        found.flatMap(({ children }) => children),
      );
      expect(inner).toEqual([]);
      expect(found.map((node) => DomUtils.textContent(node).replace(' — ', ' '))).toEqual([
        `${text}x`,
        `${text} ${text}:1`,
      ]);
    }
    expect(messageOf(report, written.md, written).text).toContain(`- ${text} — ${text}:1`);
  }
});

const WEEKS = {
  '2026-W42/2026-10-16.md': '## Next week\n- Migrate the orders database (SHOP-21)\n',
  '2026-W43/2026-10-23.md':
    '## Next week\n- Migrate the orders database (SHOP-21)\n- Add gift wrapping (SHOP-30)\n- Rewrite the returns policy\n',
  '2026-W44/2026-10-30.md':
    '## Done\n- Presents can be wrapped (SHOP-30)\n\n## In progress\n- Database move (SHOP-21)\n',
  'other/2026-10-30.md': '## Done\n- Presents can be wrapped (SHOP-30)\n',
};

test("since last week follows the earlier report's plans: done, carried over and for how long, or dropped", async () => {
  const { report, home } = await startReports(WEEKS);
  expect((await report({ folder: '2026-W42' })).json.since).toBeNull();
  await report({ folder: '2026-W43' });
  const { json, md, html } = await report({ folder: '2026-W44' });
  expect(json.since).toMatchObject({
    period: { from: '2026-10-19' },
    done: [{ key: 'SHOP-30' }],
    carried: [{ key: 'SHOP-21', weeks: 2 }],
    unmentioned: [{ text: 'Rewrite the returns policy' }],
  });
  for (const text of [md, html]) expect(text).toMatch(/Since last week.*carried over for 2 weeks.*returns policy/s);
  expect(listed(json).join()).not.toContain('returns policy');

  // A second report on the week is not compared with the first, nor is another team's with this team's.
  expect((await report({ folder: '2026-W44' })).md).toBe(md);
  expect((await report({ folder: 'other' })).json.since).toBeNull();
  home.remove('out');
  expect((await report({ folder: '2026-W44' })).json.since).toBeNull();
});

test('an item from a workbook cites its sheet and row', async () => {
  const sheet = (title) => [
    ['Task', 'Status'],
    [title, 'Done'],
  ];
  const reports = await startReports({ 'a.xlsx': xlsx({ Web: sheet('Address form'), App: sheet('Push messages') }) });
  const { json, md } = await reports.report();
  expect(json.items.map(({ source }) => source)).toMatchObject([
    { sheet: 'Web', row: 2 },
    { sheet: 'App', row: 2 },
  ]);
  expect(md).toMatch(/Push messages — a.xlsx .?\(App.?\) row 2/);
});
