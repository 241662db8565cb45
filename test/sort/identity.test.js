import { expect, test } from 'vitest';
import { detectLanguage, reportLanguage } from '../../src/tasks/weekly-report/entries/language.ts';
import { findSame, identify } from '../../src/tasks/weekly-report/topics/identity.ts';
import { topicsOf } from '../../src/tasks/weekly-report/topics/topics.ts';
import { listed, sortNotes } from './notes.js';

const merged = (files) => ({
  items: topicsOf(Object.entries(files).flatMap(([file, text]) => sortNotes(text, file).items)),
});
const item = (text) => sortNotes(text).items[0];

test('one thing in several files is reported once, in its latest state, citing the others', () => {
  const { items } = merged({ '2026-10-26.md': 'Ana will fix the rounding (PAY-7)', '2026-10-29.md': 'Merged PAY-7' });
  expect(items).toMatchObject([{ section: 'done', owner: 'Ana', also: [{ file: '2026-10-26.md' }] }]);
  expect(listed(merged({ 'a.md': 'Next: ship the importer', 'b.md': 'Shipped the importer.' }))).toEqual([
    'done: Shipped the importer.',
  ]);
});

test('different things stay apart', () => {
  expect(
    merged({ 'a.md': 'Ana: wrote tests\nBo: wrote tests\nFixed the login (PAY-1)\nFixed the login (PAY-2)' }).items,
  ).toHaveLength(4);
  expect(merged({ 'a.md': 'Done: part A\nDone: part B\nDone: part I\nDone: part' }).items).toHaveLength(4);
  expect(merged({ 'a.md': 'Working on PAY-7', 'b.md': 'Blocked: PAY-7 needs keys' }).items).toHaveLength(2);
});

test('work under way and the plan to go on with it are both kept', () => {
  expect(
    merged({ 'a.md': 'In progress: the importer\nNext: finish the importer' }).items.map(({ section }) => section),
  ).toEqual(['in_progress', 'next']);
});

test('identity is the key or link, else the words without their tense', () => {
  expect(identify(item('Fixed PAY-7'))).toBe(identify(item('Next: look at PAY-7 again')));
  expect(identify(item('Wrote the runbook'))).toBe(identify(item('Next: write the runbook')));
  expect(identify(item('Done: [#7](https://example.com/a/issues/7)'))).not.toBe(
    identify(item('Done: [#7](https://example.com/b/issues/7)')),
  );
});

test("last week's plan is found again by key first, then by wording", () => {
  const plans = sortNotes(
    '## Next\n- migrate the orders database\n- tax report (PAY-9)\n- release version 2\n- 完成微信支付联调',
  ).items;
  const same = (text) => findSame(plans)(item(text))?.text;
  expect(same('Migrated the orders database to the new host')).toBe('migrate the orders database');
  expect(same('Closed PAY-9')).toBe('tax report (PAY-9)');
  expect(same('已完成微信支付联调')).toBe('完成微信支付联调');
  expect(same('Done: tax report (PAY-10)')).toBeUndefined();
  expect(same('Released version 3')).toBeUndefined();
  expect(same('Migrated the wiki')).toBeUndefined();
});

test('the language is that of most of the materials, and English terms do not outvote Chinese', () => {
  expect(detectLanguage('修复了 Redis cluster failover 的问题')).toBe('zh');
  expect(detectLanguage('Met 李明 to go over the launch plan for the spring')).toBe('en');
  expect(reportLanguage([sortNotes('完成了导入功能和导出功能'), sortNotes('Fixed it')])).toBe('zh');
  expect(reportLanguage([])).toBe('en');
});
