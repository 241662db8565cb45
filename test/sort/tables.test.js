import { expect, test } from 'vitest';
import { listed, sortNotes, sortRows } from './notes.js';

test('a three-column table is sorted by its status, and cancelled work is left out', () => {
  const sorted = sortRows(
    'task|OWNER|Status',
    'Login|Ana|Done',
    'Search|Bo|In Progress',
    'Billing|Cy|Blocked',
    'Docs||To Do',
    'Banner|Ana|Canceled',
    'Logo|Ana|Pondering',
  );
  expect(listed(sorted)).toEqual(['done: Login', 'in_progress: Search', 'risks: Billing', 'next: Docs']);
  expect(sorted.items[0]).toMatchObject({ owner: 'Ana', source: { row: 2, quote: 'Login' } });
  expect(sorted.leftovers).toMatchObject([{ text: 'Logo', doubt: 'status', said: 'Pondering' }]);
});

test('a table needs no header', () => {
  expect(sortRows('Login page|Ana|done', 'Search|Bo|in progress').items).toMatchObject([
    { section: 'done', text: 'Login page', owner: 'Ana' },
    { section: 'in_progress', text: 'Search', owner: 'Bo' },
  ]);
});

test('a title above the header dates the rows, and empty rows are passed over', () => {
  const sorted = sortRows(
    '项目周报 2026年10月30日||',
    '||',
    '任务|负责人|进度',
    '登录|李明|1',
    '支付|王芳|0.6',
    '||',
    '报表|王芳|0%',
  );
  expect(listed(sorted)).toEqual(['done: 登录', 'in_progress: 支付', 'next: 报表']);
  expect(sorted.dates).toEqual([{ from: '2026-10-30', to: '2026-10-30' }]);
});

test("an export's history is dated by when each row was resolved, and recent open work reaches the export's day", () => {
  const { items } = sortRows(
    'Summary|Issue key|Status|Resolution|Sprint|Sprint|Updated|Resolved|Status Category',
    'Old fix|PAY-1|Done|Done|||28/Oct/26 9:00 AM|03/Mar/26 9:00 AM|Done',
    "Not wanted|PAY-2|Closed|Won't Do|||28/Oct/26 9:00 AM|28/Oct/26 9:00 AM|Done",
    'Under way|PAY-3|With vendor||||19/Oct/26 9:00 AM||In Progress',
    'Forgotten|PAY-4|In Progress||||05/Jan/26 9:00 AM||In Progress',
  );
  expect(items.map(({ key, section, when }) => [key, section, when.from, when.to])).toEqual([
    ['PAY-1', 'done', '2026-03-03', '2026-03-03'],
    ['PAY-3', 'in_progress', '2026-10-19', '2026-10-28'],
    ['PAY-4', 'in_progress', '2026-01-05', '2026-01-05'],
  ]);
});

test("GitHub's names, and a spreadsheet's day numbers, are understood", () => {
  const { items } = sortRows(
    'number|title|state|stateReason|closedAt|url',
    '7|Crash|CLOSED|COMPLETED|46323|https://example.com/r/issues/7',
    '8|Themes|CLOSED|NOT_PLANNED|46323|',
  );
  expect(items).toMatchObject([
    { section: 'done', key: '#7', url: 'https://example.com/r/issues/7', when: { to: '2026-10-28' } },
  ]);
});

test('columns may be headings, and a cell may hold several items', () => {
  const sorted = sortRows(
    'Name|Done|Next|Blockers',
    'Ana|1. the importer\n2. the audit|finish the exporter|None',
    'Bo|||Waiting on keys',
  );
  expect(listed(sorted)).toEqual([
    'done: the importer',
    'done: the audit',
    'next: finish the exporter',
    'risks: Waiting on keys',
  ]);
  expect(sorted.items.map(({ owner, source }) => `${owner} ${source.row}`)).toEqual([
    'Ana 2',
    'Ana 2',
    'Ana 2',
    'Bo 3',
  ]);
});

test('a form has its headings down the side', () => {
  const { items } = sortRows('姓名|李明', '本周完成|导入功能', '下周计划|完成导出功能', '存在问题|无');
  expect(items).toMatchObject([
    { section: 'done', owner: '李明' },
    { section: 'next', owner: '李明' },
  ]);
});

test('a column of yes and no is a checklist', () => {
  expect(listed(sortRows('Task|Done?', 'Login|yes', 'Search|no'))).toEqual(['done: Login', 'next: Search']);
});

test('a Markdown table takes its heading, and cites its lines', () => {
  const { items } = sortNotes(
    '## Risks\n| Issue | Status |\n|---|---|\n| **Slow** vendor | Open |\n\n## Next week\n| Task | Progress |\n|---|---|\n| Exporter | 100% |',
  );
  expect(items).toMatchObject([
    { section: 'risks', text: 'Slow vendor', source: { line: 4 } },
    { section: 'next', text: 'Exporter', source: { line: 9 } },
  ]);
});

test('a date that lies ahead in an open row is its deadline', () => {
  const sorted = sortRows('Task|Status|Date', 'Launch|Planned|2026-12-01');
  expect(sorted).toMatchObject({ dates: [], items: [{ section: 'next', due: '2026-12-01' }] });
});

test('a register of risks gives its risks, not their impact or mitigation', () => {
  expect(
    listed(sortRows('Risk|Probability|Impact|Mitigation', 'Slow vendor|High|Medium|Order early from a second one')),
  ).toEqual(['risks: Slow vendor']);
});

test("a cell's quote is in the file, whatever its markup or quotation marks", () => {
  const [marked] = sortNotes('| Done | Next |\n|---|---|\n| the **new** importer | |').items;
  expect(marked).toMatchObject({ text: 'the new importer', source: { line: 3, quote: 'the **new** importer' } });
  expect(sortRows('Name|Done', 'Ana|renamed the button to "Pay"').items[0].source.quote).toBe('renamed the button to');
});
