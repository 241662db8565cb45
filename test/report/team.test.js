import { expect, test } from 'vitest';
import { parseSettings } from '../../src/tasks/weekly-report/team/settings.ts';
import { reportOf } from './offline.js';

test("a team's headings, statuses, people, projects and title are used", async () => {
  const yaml = `title: Payments <weekly>
people: { Ana: [ana-gh] }
projects: { Checkout: [basket, PAY-] }
headings: { Trophies: done, Gremlins: risks, Done: noise }
statuses: { Simmering: In Progress, Done: noise }`;
  const files = {
    'a.md':
      '## 🏆 Trophies\n- Single sign-on\n## Done\n- Thanks to Bo\n## Notes\nGremlins: a slow basket\n- Refunds (simmering)\n',
    'b.csv': 'Key,Task,Owner,Status\nPAY-1,Cards,ana-gh,Simmering\nPAY-2,Vouchers,bo,Done\n',
  };
  const { json, md } = await reportOf(files, { yaml });
  expect(json.items).toMatchObject([
    { section: 'done', text: 'Single sign-on' },
    { section: 'in_progress', text: 'Refunds (simmering)' },
    { section: 'in_progress', text: 'Cards', owner: 'Ana', project: 'Checkout' },
    { section: 'risks', text: 'a slow basket', project: 'Checkout' },
  ]);
  expect(md).toMatch(/^# Payments &lt;weekly>: 26 October/);
});

test('a correction finds its item by key or phrase, places a line that no rule did, and may match nothing', async () => {
  const yaml = `corrections:
  - { match: pay-12, pin: true, text: Card payments are live }
  - { match: vendor contract, section: risks }
  - { match: 午餐, drop: yes }
  - { match: nothing of the kind, drop: true }`;
  const rows = Array.from({ length: 40 }, (_, n) => `PAY-${120 + n},Work ${n},Done\n`).join('');
  const files = {
    'a.md': '- The vendor contract, again\n- 已预订午餐\n',
    'b.csv': `Key,Task,Status\n${rows}PAY-12,Tidy the card form,Done\n`,
  };
  const { json } = await reportOf(files, { yaml });
  expect(json.counts).toMatchObject({ done: 41, risks: 1 });
  expect(json.highlights[0].text).toBe('Card payments are live');
  expect(json.items.filter(({ text }) => /Card|vendor/.test(text))).toMatchObject([
    { key: 'PAY-12', page: true },
    { why: 'a correction in report.yaml' },
  ]);
});

test.each([
  ['title: A\ncolour: red', 'line 2: "colour" is not known; the keys are title, dates'],
  ['title: A\n\ndates: european', 'line 3: dates must be one of day-first, month-first'],
  ['corrections:\n  - match: a\n    drop: true\n  - match: b\n    secton: done', 'line 5: "secton" is not known'],
  ['corrections:\n  - match: #12\n    drop: true', 'line 2: match is empty; a text that begins with # needs quotes'],
  ['corrections:\n  - { match: a }', 'line 2: corrections changes nothing'],
  ['corrections:\n  - drop: true', 'line 2: match must be a text'],
  ['title: A\nignore: [*.tmp]', 'line 2: a text that begins with * needs quotes'],
  ['title: A\ntitle: B', 'line 2: Map keys must be unique'],
  ['people:\n\tAna: [a]', 'line 2: Tabs are not allowed'],
  ['dates: day-first\ntitle: “Ours”', 'line 2: “Ours” has curly quotes'],
  ['- a', 'line 1: the file must be lines of name: value'],
])('the mistake in %j is named with its line', (yaml, message) => {
  expect(() => parseSettings(yaml, 'report.yaml')).toThrow(`report.yaml, ${message}`);
});

test('numbers stay as they were typed, and no-break spaces and empty keys do no harm', () => {
  const settings = parseSettings(
    'people:\ncorrections:\n\u00a0\u00a0-\u00a0{ match:\u00a02.10, drop: True }',
    'report.yaml',
  );
  expect(settings).toEqual({ corrections: [{ match: '2.10', drop: true }] });
});

const NOTES = { 'a.txt': '- Fixed the <script> of [the](javascript:basket)\n' };

test("a template lays out the report, in which the materials' text stays text", async () => {
  const template =
    '# {{ title }}\n{% for item in sections.done %}\n1. **{{ item.text }}**{{ item.owner }}\n{% endfor %}';
  const { md, html } = await reportOf(NOTES, { template });
  expect(md).toMatch(/^# Weekly report: 26 October/);
  expect(html).toContain('<li><strong>Fixed the &lt;script&gt; of [the](javascript:basket)</strong></li>');
  expect((await reportOf({}, { template })).md).toMatch(/^Nothing to report/);
});

test.each([
  ["{% include 'package.json' %}", 'tag "include" not found'],
  ["{% render 'package.json' %}", 'tag "render" not found'],
  ['{{ process.env }}', 'the report has no "process"'],
  ['{{ title | shout }}', 'undefined filter: shout'],
  ["{{ 'now' | date }}", 'a report has no time of writing'],
  ['{% for n in (1..999999999) %}x{% endfor %}', 'memory alloc limit exceeded'],
])('a template with %s is refused with its line', async (text, message) => {
  await expect(reportOf(NOTES, { template: `Hello\n${text}` })).rejects.toThrow(`weekly.md.liquid, line 2: ${message}`);
});

test('a template cannot reach past the data', async () => {
  expect((await reportOf(NOTES, { template: 'a{{ items.constructor.name }}{{ title.constructor }}' })).md).toBe('a\n');
});
