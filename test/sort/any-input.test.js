import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settleYears } from '../../src/tasks/weekly-report/entries/years.ts';
import { topicsOf } from '../../src/tasks/weekly-report/topics/topics.ts';
import { sortNotes, sortRows } from './notes.js';

const PARTS = [
  '\n',
  '\n',
  '\r\n',
  '\n\n',
  '- ',
  '  - ',
  '1. ',
  '## ',
  '> ',
  '```\n',
  '**',
  '~~',
  '`',
  '[x] ',
  '[ ] ',
  '[a](https://example.com/issues/1)',
  '<b>',
  '&amp;',
  '\\-',
  '|',
  '|-|-|',
  ': ',
  ', ',
  '. ',
  '，',
  '。',
  '(',
  ')',
  ' ',
  '"',
  'Done',
  'Next week',
  'Blockers',
  'Ana',
  '@bo',
  'Fixed the importer',
  'will ship it',
  'not merged yet',
  'none',
  '完成了导入',
  '下周',
  '正在迁移',
  '✅',
  '😀',
  '2026-10-28',
  '8/10/24',
  'Date',
  'Week 3',
  'Status',
];
const notes = fc
  .array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...PARTS) }, fc.string({ unit: 'binary', maxLength: 4 })), {
    maxLength: 50,
    size: 'max',
  })
  .map((parts) => parts.join(''));

const isDay = (day) => new Date(day).toISOString().slice(0, 10) === day;

test('whatever the notes, each quote is on the line that it cites, and the result survives JSON', () => {
  let seen = 0;
  fc.assert(
    fc.property(notes, fc.constantFrom('a.md', 'a.txt'), (text, file) => {
      const sorted = sortNotes(text, file);
      const lines = text.split(/\r\n|[\r\n]/);
      for (const { source, text: words } of sorted.items) {
        expect(words).not.toBe('');
        expect(source.quote).not.toBe('');
        expect(lines[source.line - 1]).toContain(source.quote);
      }
      seen += sorted.items.length;
      expect(JSON.parse(JSON.stringify(sorted))).toStrictEqual(sorted);
      expect(topicsOf(sorted.items).length).toBeLessThanOrEqual(sorted.items.length);
    }),
    { numRuns: Number(process.env.SORT_RUNS ?? 1000) },
  );
  expect(seen).toBeGreaterThan(100);
}, 120_000);

test('whatever the cells, each quote is in the row that it cites', () => {
  fc.assert(
    fc.property(
      fc.constantFrom('Task|Status', 'Done|Next', 'a|b'),
      fc.array(notes, { maxLength: 3 }),
      (header, rows) => {
        const lines = [header, ...rows.map((row) => `${row}|Done`)];
        for (const { source } of sortRows(...lines).items) expect(lines[source.row - 1]).toContain(source.quote);
      },
    ),
    { numRuns: Number(process.env.SORT_RUNS ?? 300) },
  );
}, 120_000);

test('any day is read back from each form', () => {
  const english = (date, options) => date.toLocaleDateString('en-US', { timeZone: 'UTC', ...options });
  const day = fc.date({ min: new Date('2000-01-01'), max: new Date('2099-12-31'), noInvalidDate: true });
  fc.assert(
    fc.property(day, (date) => {
      const iso = date.toISOString().slice(0, 10);
      const [y, m, d] = iso.split('-').map(Number);
      const month = english(date, { month: 'short' });
      const forms = [
        iso,
        iso.replaceAll('-', ''),
        `${y}.${m}.${d}`,
        `${y}年${m}月${d}日`,
        english(date, { dateStyle: 'long' }),
        `${d} ${month} ${y}`,
        `${d}/${month}/${iso.slice(2, 4)}`,
      ];
      for (const form of forms) expect(sortNotes(`Date: ${form}`).dates, form).toEqual([{ from: iso, to: iso }]);
    }),
  );
});

test('whatever looks like a date gives real days, in order, or none', () => {
  const part = fc.oneof(
    fc.nat(40).map(String),
    fc.constantFrom('2026', '9999', '0000', '-', '/', '.', '~', ' ', 'W', 'Feb', '年', '月', '日', 'Week of '),
  );
  fc.assert(
    fc.property(fc.array(part, { maxLength: 14, size: 'max' }), (parts) => {
      const sorted = sortNotes(`# ${parts.join('')}\n- Fixed it`);
      for (const { from, to } of [...sorted.dates, ...settleYears([sorted, sortNotes('', '2024-02-29.md')])[0].dates]) {
        expect(isDay(from) && isDay(to) && from <= to).toBe(true);
      }
    }),
    { numRuns: 500 },
  );
}, 120_000);

// At this length a quadratic pattern takes minutes, so the test would end by its timeout.
test.each([
  ' ',
  'a',
  '1/',
  '- ',
  '> ',
  '**a',
  '[',
  '[a](',
  '(',
  '@a ',
  'a: ',
  '已',
  'not ',
  '✅',
  '<a ',
  '`',
  '\\',
  '2026-10-28 ',
])(
  'a line of %j repeated to 300,000 characters gives a bounded item, and the next line is still read',
  (unit) => {
    const { items } = sortNotes(
      `## Last week\n- Fixed the ${unit.repeat(300_000 / unit.length)}x\n\n## Next\n- the exporter`,
    );
    expect(items.at(-1)).toMatchObject({ section: 'next', text: 'the exporter' });
    expect(items.every(({ text, source }) => text.length <= 601 && source.quote.length <= 1000)).toBe(true);
  },
  60_000,
);

test('lists nested thousands deep do not overflow the stack', () => {
  const text = Array.from({ length: 2000 }, (_, depth) => `${' '.repeat(2 * depth)}- [x] part ${depth}`).join('\n');
  expect(sortNotes(text).items).toHaveLength(2000);
}, 60_000);
