import { encode } from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { sortFile } from '../../src/tasks/weekly-report/sources/sort-file.ts';
import { docx, eml, pdf, slack, xlsx } from './files.js';

const read = (file, content, more) =>
  sortFile({ file, bytes: Buffer.from(content), today: '2026-10-31', timezone: 'UTC', forModel: false, ...more });
const itemsOf = async (...args) => (await read(...args)).sorted.items;
const said = (items) => items.map(({ section, text, owner }) => [section, text, owner].filter(Boolean).join(' | '));
const utf16 = (text) => Buffer.from(text, 'utf16le');

const ENGLISH = '# Done\n- Fixed the café’s “€5 off” coupon\n\n# Next\n- Translate the configuração page\n';
const CHINESE = '# 本周工作\n- 已修复登录超时的问题\n\n# 下周工作\n- 完成支付联调\n';
const SAVES = {
  'a byte order mark': (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'CR alone': (text) => text.replaceAll('\n', '\r'),
  'UTF-16': (text) => utf16(`\ufeff${text}`),
  'UTF-16, big end first': (text) => utf16(`\ufeff${text}`).swap16(),
  'UTF-16 with no mark': utf16,
};

describe('text gives the same items however it was saved', () => {
  test.each([
    ...Object.entries(SAVES).flatMap(([name, save]) => [
      [`English with ${name}`, ENGLISH, save],
      [`Chinese with ${name}`, CHINESE, save],
    ]),
    ['Windows-1252', ENGLISH, (text) => encode(text, 'windows-1252')],
    ['Windows-1252 that is also valid GBK', '- Fixed the configuração page\n', (text) => encode(text, 'windows-1252')],
    ['GBK', CHINESE, (text) => encode(text, 'gbk')],
    ['Big5', '# 本週工作\n- 已修復登入逾時的問題\n', (text) => encode(text, 'big5')],
    ['UTF-8 that is plain ASCII for 300 kB', `${'\n'.repeat(300_000)}- Fixed the café\n`, (text) => text],
  ])('%s', async (_name, text, save) => {
    const clean = await itemsOf('notes.md', text);
    expect(clean).toHaveLength(text.match(/^- /gm).length);
    expect(await itemsOf('notes.md', save(text))).toEqual(clean);
  });
});

describe('a table gives the same items however it was saved', () => {
  const ROWS = [
    ['Title', 'Status', 'Assignee'],
    ['Export, import; and sync', 'Done', 'Amara'],
    ['Saved "favourite" cards', 'In Progress', 'Jonas'],
  ];
  const csv = (rows, between = ',') =>
    rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(between)).join('\n');
  const titled = [['Sprint 9, by status'], [], ROWS[0], ROWS[1], [], ROWS[2]];

  test.each([
    ['commas', 'a.csv', csv(ROWS)],
    ['semicolons', 'a.csv', csv(ROWS, ';')],
    ['a space after each comma', 'a.csv', csv(ROWS, ', ')],
    ["Excel's sep= line", 'a.csv', `sep=;\r\n${csv(ROWS, ';')}`],
    ['tabs, with bare quotes', 'a.tsv', ROWS.map((row) => row.join('\t')).join('\n')],
    ["Excel's Unicode text", 'a.txt', utf16(`\ufeff${csv(ROWS, '\t')}`)],
    ['capitals', 'A.CSV', csv([ROWS[0].map((name) => name.toUpperCase()), ...ROWS.slice(1)])],
    ['a title and empty rows', 'a.csv', csv(titled, ';')],
    ['a workbook', 'a.xlsx', xlsx({ Sheet1: titled })],
    ['a Word table', 'a.docx', docx([ROWS])],
    ['a PDF table', 'a.pdf', pdf([ROWS])],
  ])('%s', async (_name, file, content) => {
    expect(said(await itemsOf(file, content))).toEqual([
      'done | Export, import; and sync | Amara',
      'in_progress | Saved "favourite" cards | Jonas',
    ]);
  });

  test('rows are cited as a spreadsheet numbers them', async () => {
    for (const items of [await itemsOf('a.csv', csv(titled)), await itemsOf('a.xlsx', xlsx({ Sheet1: titled }))]) {
      expect(items.map(({ source }) => source.row)).toEqual([4, 6]);
    }
  });
});

test('every sheet of a workbook is read, and a date cell dates its row', async () => {
  const sheet = (title, day) => [
    ['Task', 'Status', 'Updated'],
    [title, 'Done', new Date(day)],
  ];
  const book = xlsx({ Web: sheet('Address form', '2026-10-27'), App: sheet('Push messages', '2026-09-01') });
  expect((await itemsOf('a.xlsx', book)).map(({ when }) => when.to)).toEqual(['2026-10-27', '2026-09-01']);
});

test("a workbook's merged cell holds for each of its rows, and a hidden sheet is not reported", async () => {
  const head = ['Owner', 'Task', 'Status'];
  const sheets = {
    Work: [head, ['Priya', 'Search synonyms', 'Done'], ['', 'Search filters', 'Done'], ['', 'Gift cards', 'Done']],
    Private: [head, ['Priya', 'Salary review', 'Done']],
  };
  expect(said(await itemsOf('a.xlsx', xlsx(sheets, { merge: 'A2:A3', hide: 'Private' })))).toEqual([
    'done | Search synonyms | Priya',
    'done | Search filters | Priya',
    'done | Gift cards',
  ]);
});

test('a Word file keeps its headings, bold lines, typed bullets and merged cells', async () => {
  const table = [
    ['Owner', 'Task', 'Status'],
    ['Priya', 'Search synonyms', 'Done'],
    ['^', 'Search filters', 'In progress'],
  ];
  const file = docx([
    '# Done',
    '- The new address form',
    '**Next week**',
    '• Finish the tracking screens',
    '# Work',
    table,
  ]);
  expect(said(await itemsOf('a.docx', file))).toEqual([
    'done | The new address form',
    'next | Finish the tracking screens',
    'done | Search synonyms | Priya',
    'in_progress | Search filters | Priya',
  ]);
});

test('a PDF cites pages, joins wrapped lines, and carries a heading over a page break', async () => {
  const long = '- The new address form for all of the customers who order from outside the country and pay by';
  const pages = [['# Done', long, 'bank transfer', '# Next week', '1'], ['- Finish the tracking screens'], []];
  const { sorted, problem } = await read('a.pdf', pdf(pages));
  expect(sorted.items).toMatchObject([
    { section: 'done', text: `${long.slice(2)} bank transfer`, source: { page: 1 } },
    { section: 'next', text: 'Finish the tracking screens', source: { page: 2 } },
  ]);
  expect(problem).toEqual({ reason: 'scanned-pages', detail: '3' });
});

describe('mail', () => {
  test('is dated in the configured time zone, and cites the line', async () => {
    const mail = eml('Hi,\n\nWe finished the stock feed.\n', { Date: 'Sun, 25 Oct 2026 20:00:00 +0000' });
    expect(await itemsOf('a.eml', mail, { timezone: 'Asia/Shanghai' })).toMatchObject([
      { section: 'done', owner: 'Sofia', when: { to: '2026-10-26' }, source: { line: 8 } },
    ]);
  });

  test('in HTML keeps its lists and tables, and loses what it quotes', async () => {
    const html = `<style>p{}</style><p><b>Done</b></p><ul><li>Stock &amp; price feed</li></ul>
      <table><tr><th>Task<th>Status<tr><td>Returns portal<td>In progress</table>
      <blockquote><p>We shipped the old feed.</p></blockquote>`;
    expect(await itemsOf('a.eml', eml(html, { 'Content-Type': 'text/html' }))).toMatchObject([
      { section: 'done', text: 'Stock & price feed' },
      { section: 'in_progress', text: 'Returns portal' },
    ]);
  });

  test('in GBK and base64 is decoded, and its attachments are named as not read', async () => {
    const body = `--b\nContent-Type: text/plain; charset=gb2312\nContent-Transfer-Encoding: base64\n\n${encode(CHINESE, 'gbk').toString('base64')}
--b\nContent-Type: application/pdf\nContent-Disposition: attachment; filename="plan.pdf"\n\nx\n--b--\n`;
    const { sorted, problem } = await read('a.eml', eml(body, { 'Content-Type': 'multipart/mixed; boundary=b' }));
    expect(sorted.items.map(({ section }) => section)).toEqual(['done', 'next']);
    expect(problem).toEqual({ reason: 'attachments', detail: 'plan.pdf' });
  });
});

test("Slack's export gives names for ids, and none of Slack's own notices", async () => {
  const users = Buffer.from(JSON.stringify([{ id: 'U1', real_name: 'Amara' }]));
  const day = slack(
    { user: 'U1', subtype: 'channel_topic', text: 'set the topic: Fixed the basket' },
    { user: 'U1', text: 'Deployed the <https://example.com/pr/7|retry &amp; backoff> change :tada:' },
  );
  const [item, ...others] = await itemsOf('web/day.json', day, { users });
  expect(item).toMatchObject({
    text: 'Deployed the retry & backoff change',
    owner: 'Amara',
    when: { to: '2026-10-29' },
  });
  expect(day.split('\n')[item.source.line - 1]).toContain('Deployed');
  expect(others).toEqual([]);
});

test("GitHub's JSON list of issues is read as a table", async () => {
  const issues = [
    { title: 'Basket loses items', state: 'CLOSED', assignees: [{ login: 'amara' }], closedAt: '2026-10-28T10:00:00Z' },
  ];
  expect(await itemsOf('issues.json', JSON.stringify(issues))).toMatchObject([
    { section: 'done', text: 'Basket loses items', owner: 'amara', when: { to: '2026-10-28' } },
  ]);
});
