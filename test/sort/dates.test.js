import { describe, expect, test } from 'vitest';
import { settleYears } from '../../src/tasks/weekly-report/entries/years.ts';
import { sortNotes } from './notes.js';

const days = ({ items }) =>
  items.map(({ when }) => when && (when.from === when.to ? when.from : `${when.from} ${when.to}`));
const WORK = '\n- Fixed the importer\n';

test.each([
  ['2024-10-23', '2024-10-23'],
  ['20230402', '2023-04-02'],
  ['2022.4.2', '2022-04-02'],
  ['2024\\-01\\-21', '2024-01-21'],
  ['2023 年 4 月 2 日', '2023-04-02'],
  ['9月11号', '2026-09-11'],
  ['例会 8.11', '2026-08-11'],
  ['February 04, 2019', '2019-02-04'],
  ['Tuesday 27th October', '2026-10-27'],
  ['22/Sep/25 9:26 AM', '2025-09-22'],
  ['Sat Feb 11 2023 01:51:47 GMT+0000', '2023-02-11'],
  ['15/10/24', '2024-10-15'],
  ['3.4.2026', '2026-04-03'],
  ['December 20', '2025-12-20'],
  ['2026-W44', '2026-10-26 2026-11-01'],
  ['Week of Oct 26', '2026-10-26 2026-10-30'],
  ['Oct 26-30, 2026', '2026-10-26 2026-10-30'],
  ['2026.10.26~10.30', '2026-10-26 2026-10-30'],
  ['周报 10月26日-30日', '2026-10-26 2026-10-30'],
  ['Dec 29 - Jan 2, 2026', '2025-12-29 2026-01-02'],
  ['2026-02-30', undefined],
  ['2.1 Importer', undefined],
  ['Release v1.12', undefined],
])('a heading %j dates its items %s', (heading, expected) => {
  expect(days(sortNotes(`## ${heading}${WORK}`))).toEqual([expected]);
});

describe('old work is never dated as new', () => {
  test('the item comes first, then its section, its document and its file name', () => {
    const notes = `Date: 2026-10-20\n- Fixed the login\n## 2026-10-13\n- Fixed the search\n- Fixed the export (2026-10-06)`;
    expect(days(sortNotes(notes, '2026-10-27.md'))).toEqual(['2026-10-20', '2026-10-13', '2026-10-06']);
    expect(days(sortNotes(WORK, '2026-10-27.md'))).toEqual(['2026-10-27']);
    expect(days(sortNotes(WORK, '2025/10/27/standup.md'))).toEqual(['2025-10-27']);
  });

  test.each([
    `## 2026-10-20${WORK}## 2026-10-27${WORK}`,
    `2026-10-20\nDone:${WORK}\n2026-10-27\nDone:${WORK}`,
    `## 2026-10-20\n## Done${WORK}## 2026-10-27\n## Done${WORK}`,
    `# Sync\nDate: 2026-10-20\n## Done${WORK}# Sync\nDate: 2026-10-27\n## Done${WORK}`,
    `Date: 2026-10-20\nDone:${WORK}\nDate: 2026-10-27\nDone:${WORK}`,
    `Notes 2026-10-20\nDone:${WORK}\nDate: 2026-10-27\nDone:${WORK}`,
    `## 第一周${WORK}\n写于2026.10.20\n## 第二周${WORK}`,
    '- 2026-10-20: fixed the login\n- 10/27: fixed the search',
  ])('one file holds many weeks: %j', (notes) => {
    expect(days(sortNotes(notes))).toEqual(['2026-10-20', '2026-10-27']);
  });

  test('of undated weeks, all but the last are marked as earlier', () => {
    expect(sortNotes(`## Week 2${WORK}## Week 1${WORK}`).items.map(({ earlier }) => earlier)).toEqual([
      undefined,
      true,
    ]);
  });

  test('a deadline, or the next meeting, dates nothing', () => {
    const sorted = sortNotes(
      '# Sync 2026-10-27\n## Next week (2 Nov 2026)\n- ship it by Nov 6\n## Next meeting\nDate: 2026-11-03',
    );
    expect(sorted.items).toMatchObject([{ when: { to: '2026-10-27' }, due: '2026-11-06' }]);
    expect(sorted.dates).toEqual([{ from: '2026-10-27', to: '2026-10-27' }]);
  });

  test('a day that the notes only speak of dates nothing', () => {
    const notes = `# Sync 2026-10-27\n## The outage of 3 September${WORK}## Launch 2026-12-01\n- Booked the hall (2026-12-01)`;
    expect(days(sortNotes(notes))).toEqual(['2026-10-27', '2026-10-27']);
  });

  test('undated notes stay undated', () => {
    expect(sortNotes('- Upgraded the parser to 3.11\n- Fixed 3/4 of the alerts')).toMatchObject({
      dates: [],
      items: [{}, {}],
    });
  });
});

describe('what a date leaves open', () => {
  const ambiguous = `When: 8/10/24${WORK}`;

  test("the file's name settles the order of day and month", () => {
    expect(days(sortNotes(ambiguous, '2024-10-08.md'))).toEqual(['2024-10-08']);
    expect(days(sortNotes(ambiguous, '2024-08-10.md'))).toEqual(['2024-08-10']);
  });

  test('a neighbour does not, so both readings are kept', () => {
    const [{ items }] = settleYears([sortNotes(ambiguous), sortNotes(WORK, '2024-10-15.md')]);
    expect(items[0].when).toMatchObject({ to: '2024-08-10', or: { to: '2024-10-08' } });
  });

  test('neighbours supply a missing year, unless the day is a recent one', () => {
    const beside2022 = (file) => days(settleYears([file, sortNotes(WORK, '2022-04-02.md')])[0]);
    expect(beside2022(sortNotes(WORK, 'meeting_3.11.md'))).toEqual(['2022-03-11']);
    expect(beside2022(sortNotes(`# Oct 27${WORK}`))).toEqual(['2026-10-27']);
  });
});
