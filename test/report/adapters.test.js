import { describe, expect, test } from 'vitest';
import { docx, slack, xlsx } from './files.js';
import { reportOf } from './offline.js';

const listedOf = async (...args) => (await reportOf(...args)).listed;

describe('Jira', () => {
  test.each([
    ['27/oct./26 14:05', '09/févr./26 11:20'],
    ['27/ott/26 2:05 PM', '03/dic/26 4:30 PM'],
    ['27/out/26 14:05', '09/set/26 11:20'],
    ['27/paź/26 14:05', '09/lis/26 11:20'],
    ['27/окт/26 14:05', '09/мая/26 11:20'],
    ['27/10月/26 14:05', '09/3月/26 11:20'],
    ['27. Okt. 2026 14:05', '9. März 2026 11:20'],
    ['27.10.26 14:05', '19.03.26 11:20'],
  ])('%s is in the week, and %s is not', async (now, old) => {
    const { listed, json } = await reportOf({
      'a.csv': `Summary,Issue key,Status,Resolved\nMandates,F-1,Done,${now}\nLetters,F-2,Done,${old}\n`,
    });
    expect([listed, json.check]).toEqual([['done: Mandates'], []]);
  });

  test('in German, its columns, statuses and resolutions are understood', async () => {
    const csv =
      'Zusammenfassung;Vorgangsschlüssel;Status;Lösung;Zugewiesene Person;Aktualisiert\nLastschrift;F-1;Fertig;Fertig;Ana;27.10.2026 14:05\nMahnung;F-2;In Arbeit;;Bo;28.10.2026 09:00\nExport;F-3;Geschlossen;Duplikat;Bo;28.10.2026 09:00\n';
    expect((await reportOf({ 'a.csv': csv })).json.items).toMatchObject([
      { section: 'done', text: 'Lastschrift', owner: 'Ana' },
      { section: 'in_progress', key: 'F-2', why: 'its status, "In Arbeit"' },
    ]);
  });

  test('a date that cannot be read is not taken for this week', async () => {
    const { listed, json } = await reportOf({
      'a.csv': 'Summary,Issue key,Status,Resolved\nLetters,F-2,Done,09/Xyz/26 11:20\n',
    });
    expect([listed, json.check]).toMatchObject([
      [],
      [{ text: 'Letters', guess: 'done', why: expect.stringContaining('09/Xyz/26') }],
    ]);
  });
});

test("Linear's stamps settle a team's own statuses, in the report's zone, and no address is shown", async () => {
  const at = 'Sun Oct 25 2026 18:00:00 GMT+0000 (GMT)';
  const csv = `ID,Title,Status,Assignee,Cycle Number,Updated,Started,Completed,Canceled\nL-1,Importer,Wrapped,ana@example.com,4,${at},${at},${at},\nL-2,Exporter,Baking,bo@example.com,4,${at},${at},,\nL-3,Themes,Binned,,,${at},,,${at}\nL-4,Voice,Todo,,,${at},,,\n`;
  const { listed, md } = await reportOf(
    { 'a.csv': csv },
    { timezone: 'Asia/Shanghai', yaml: 'people: { Ana Silva: ana@example.com }' },
  );
  expect(listed).toEqual(['done: Importer', 'in_progress: Exporter']);
  expect(md).toMatch(/^(?!.*@).*Ana Silva: Importer.*Backlog, not planned: 1 ticket/s);
});

test('a ZenTao bug is credited to who fixed it, and one that was put off is not done', async () => {
  const csv =
    'Bug编号,所属产品,Bug标题,Bug状态,指派给,解决者,解决方案,解决日期\n1,门店(#3),金额为零,已关闭,Closed,李四,已解决,2026-10-27\n2,门店(#3),图标偏暗,已解决,张三,李四,延期处理,2026-10-27\n3,门店(#3),打印乱码,已解决,张三,李四,外部原因,2026-10-27\n';
  expect((await reportOf({ 'a.csv': csv })).json.items).toMatchObject([
    { text: '金额为零', owner: '李四', project: '门店', key: 'BUG-1' },
  ]);
});

test("a Trello card was finished when it was moved, and a list that nobody knows is the author's to settle", async () => {
  const card = (id, name, idList) => ({ id, name, idList, dateLastActivity: '2026-10-28T10:00:00.000Z' });
  const board = {
    lists: [
      { id: 'd', name: 'Done 🎉' },
      { id: 'f', name: 'Fridge' },
    ],
    cards: [card('1', 'Careers page', 'd'), card('2', 'Old banner', 'd'), card('3', 'Mascot', 'f')],
    actions: [{ date: '2026-06-01T10:00:00.000Z', data: { card: { id: '2' }, listAfter: { id: 'd' } } }],
  };
  expect(await reportOf({ 'b.json': board })).toMatchObject({
    listed: ['done: Careers page'],
    json: { check: [{ text: 'Mascot' }] },
  });
  expect(await listedOf({ 'b.json': board }, { yaml: 'statuses: { fridge: next }' })).toContain('next: Mascot');
});

test('a printed log folds into the pull requests that gh lists, and a revert takes both back', async () => {
  const entry = (n, subject, body = '') =>
    `commit ${String(n).repeat(40)}\nAuthor: Ana <a@example.com>\nDate:   Wed Oct 28 1${n}:00:00 2026 +0100\n\n    ${subject}\n\n    ${body}\n`;
  const log = [
    entry(3, 'Revert "Cache the prices (#8)"', `This reverts commit ${'2'.repeat(40)}.`),
    entry(2, 'Cache the prices (#8)'),
    entry(1, 'Page orders (#7)'),
  ];
  const pulls = [
    [7, 'Page the orders'],
    [8, 'Cache the prices'],
  ].map(([number, title]) => ({ number, title, state: 'MERGED', mergedAt: '2026-10-28T10:00:00Z' }));
  expect((await reportOf({ 'git.log': log.join('\n'), 'pulls.json': pulls })).json.items).toMatchObject([
    { text: 'Page the orders', also: [{ file: 'git.log', line: 21 }] },
  ]);
});

test.each([
  ['--oneline', '3f9a1c0 (HEAD -> main) Add paging\n8b7c6d5 Fix the rounding\n1a2b3c4 Merge branch x\n'],
  [
    '--graph',
    '* commit 3f9a1c07d2\n| Author: Ana <a@example.com>\n| Date:   2026-10-29 16:02:11 +0000\n| \n|     Add paging\n| \n* commit 8b7c6d5e4f\n  Author: Bo <b@example.com>\n  Date:   2026-10-27 09:41:50 +0000\n  \n      Fix the rounding\n',
  ],
])('git log %s is finished work', async (_flag, log) => {
  expect(await listedOf({ 'log.txt': log })).toEqual(['done: Add paging', 'done: Fix the rounding']);
});

test("a Slack bot's rich text and fields are read, under the name of whom it speaks for", async () => {
  const line = (text, style) => ({ type: 'rich_text_section', elements: [{ type: 'text', text, style }] });
  const day = slack(
    {
      bot_id: 'B1',
      username: 'Bot',
      text: 'New post',
      blocks: [
        {
          type: 'rich_text',
          elements: [line('Done', { bold: true }), { type: 'rich_text_list', elements: [line('The address lookup')] }],
        },
      ],
    },
    {
      bot_id: 'B1',
      username: 'Bot',
      text: '',
      attachments: [
        {
          author_name: 'Bo',
          fields: [
            { title: 'What will you do today?', value: 'Returns labels' },
            { title: 'Anything blocking you?', value: 'No' },
          ],
        },
      ],
    },
    { user: 'U1', text: 'lol', attachments: [{ title: 'Acme released a toaster' }] },
  );
  expect((await reportOf({ 'day.json': day })).json.items).toMatchObject([
    { section: 'done', text: 'The address lookup' },
    { section: 'next', text: 'Returns labels', owner: 'Bo' },
  ]);
});

test.each([
  [
    'Risk ID,Risk,Probability (1-5),Impact (1-5),Response,Raised\nR1,Supplier may fold,2,5,Find another,2026-03-01\n',
    'Supplier may fold',
  ],
  [
    '编号,风险描述,可能性,影响程度,应对措施,状态\n1,供应商可能停产,中,高,寻找备选,跟踪中\n2,机房搬迁,低,低,无,已关闭\n',
    '供应商可能停产',
  ],
])('a register gives its open rows as risks, however old', async (csv, text) => {
  expect(await listedOf({ 'a.csv': csv })).toEqual([`risks: ${text}`]);
});

test.each([
  ['days', ['2026-10-19', '2026-10-26']],
  ['ISO weeks', ['W43', 'W44']],
  ['Chinese weeks', ['第43周', '第44周']],
  ['ranges', ['10.19-10.23', '10.26-10.30']],
  ['weeks that end', ['Week ending 23 Oct 2026', 'Week ending 30 Oct 2026']],
  ["a project's own weeks", ['Week 1', 'Week 2']],
])('a sheet with %s across gives the column of the period', async (_name, weeks) => {
  const rows = [
    ['Team plan'],
    ['Project', ...weeks],
    ['Handbook', 'Drafted the outline', 'Published the first chapter'],
    ['Failover', 'Not started', '60%'],
  ];
  expect(await listedOf({ 'a.xlsx': xlsx({ Plan: rows }) })).toEqual([
    'done: Published the first chapter',
    'in_progress: Failover',
  ]);
});

describe('struck-out text is not live', () => {
  test.each([
    ['- ~~Launch the banner~~\n- Print the flyers', 'next: Print the flyers'],
    ['- [ ] ~~Launch the banner~~\n- [ ] Print the flyers', 'next: Print the flyers'],
    ['- Ana: ~~Launch the banner~~ (no budget)\n- Print the flyers', 'next: Print the flyers'],
    ['- ~~Launch the banner~~ Print the flyers', 'next: Print the flyers'],
    ['- Print the <del>banner and the</del> flyers', 'next: Print the flyers'],
    ['- ~~上线横幅。~~印刷传单', 'next: 印刷传单'],
    ['- ~~Launch the\n  banner~~\n- Print the flyers', 'next: Print the flyers'],
    ['- ~~Print the flyers~~ done', 'done: Print the flyers'],
    ['| Task | Status |\n|-|-|\n| ~~Banner~~ | To do |\n| Flyers | ~~Blocked~~ Done |', 'done: Flyers'],
    ['### ~~Banner~~\n- Book the printer\n### Flyers\n- Print the flyers', 'next: Print the flyers'],
  ])('%j', async (text, item) => {
    expect(await listedOf({ 'a.md': `## Next week\n${text}\n` })).toEqual([item]);
  });

  test("in Word, in a list and in a table's cell", async () => {
    const file = docx([
      '# Blockers',
      '- ~~Waiting on the bank~~',
      '- Waiting on legal',
      [
        ['Task', 'Status'],
        ['~~Banner~~', 'Done'],
      ],
    ]);
    expect(await listedOf({ 'a.docx': file })).toEqual(['risks: Waiting on legal']);
  });
});

test.each(['Key,Status,Project\nA-1,Done,Checkout\n', 'Task,Status,Owner\n,Done,Ana\n'])(
  'a table whose titles are missing is named: %j',
  async (csv) => {
    expect((await reportOf({ 'a.csv': csv })).json).toMatchObject({
      items: [],
      coverage: { partial: [{ reason: 'no-titles' }] },
    });
  },
);

test("a workbook's cover sheet is no news", async () => {
  const book = xlsx({
    About: [['Exported from Acme']],
    Work: [
      ['Task', 'Status'],
      ['Login', 'Done'],
    ],
  });
  expect(await listedOf({ 'a.xlsx': book })).toEqual(['done: Login']);
});

test('a column of numbers headed "Issue" is the key, and a task that was due with no status is not a plan', async () => {
  const notes =
    '# Sync 2026-10-28\n| Description | Issue | Assignee | Due |\n|-|-|-|-|\n| Home page | #1 | Ana | 2026-10-27 |\n| Search | #2 | Bo | 2026-11-03 |\n';
  expect((await reportOf({ 'a.md': notes })).json).toMatchObject({
    items: [{ section: 'next', text: 'Search', key: '#2' }],
    check: [{ text: 'Home page' }],
  });
});

test('what gh prints without --json is read too', async () => {
  const files = {
    'pulls.txt':
      '71\tCache the prices\tcache\tMERGED\t2026-10-27T10:00:00Z\n72\tRewrite the basket\tbasket\tCLOSED\t2026-10-27T10:00:00Z\n73\tPostcodes\tpost\tDRAFT\t2026-10-27T10:00:00Z\n',
    'issues.tsv':
      '5\tCLOSED\tDouble charge\tbug\t2026-10-28 10:00:00 +0000 UTC\n6\tCLOSED\tThemes\tui, wontfix\t2026-10-28 10:00:00 +0000 UTC\n',
  };
  expect(await listedOf(files)).toEqual(['done: Double charge', 'done: Cache the prices', 'in_progress: Postcodes']);
});
