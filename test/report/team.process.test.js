import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import mammoth from 'mammoth';
import { expect, test } from 'vitest';
import { startChannelServer } from '../support/channel-servers.js';
import { startModelServer } from '../support/model-server.js';
import { listed, outputOf, startReports, timesDone } from './daemon.js';

test('a correction made this week holds next week, from a report.yaml above the folder, and reads no file again', async () => {
  const reports = await startReports({
    'team/2026-W43/2026-10-23.md':
      '- Working on the vendor contract\n- Sent the lunch order\n- Fixed the basket total\n',
    'team/2026-W44/2026-10-30.md':
      '- Still working on the vendor contract\n- Placed the lunch order\n- Released gift cards\n',
  });
  const { task, json } = await reports.report({ folder: 'team/2026-W43' });
  const { id } = json.items.find(({ text }) => text.includes('vendor'));
  reports.home.write(
    'materials/report.yaml',
    `corrections:\n  - { match: ${id}, section: risks }\n  - { match: lunch order, drop: true }\n`,
  );
  await reports.post(`/tasks/${task.id}/refresh`);
  await reports.until(task.id, { phase: 'done', result: { counts: { risks: 1, done: 1 } } });
  expect(await timesDone(reports, task.id)).toMatchObject({ 'read[2026-10-23.md]': 1, compose: 2 });
  expect(listed((await reports.report({ folder: 'team/2026-W44' })).json)).toEqual([
    'done: Released gift cards',
    'risks: Still working on the vendor contract',
  ]);
});

test('a mistake in report.yaml fails the task with its line; once mended, its words read the files again and it is no material', async () => {
  const reports = await startReports({
    'a.md': '## Trophies\n- Single sign-on\n',
    'drafts/b.md': '- Fixed the basket total\n',
  });
  const { task } = await reports.report();
  reports.home.write('materials/report.yaml', 'ignore: drafts\nheadings:\n  Trophies: finished\n');
  await reports.post(`/tasks/${task.id}/refresh`);
  expect(JSON.stringify(await reports.until(task.id, { phase: 'failed' }))).toContain(
    'materials/report.yaml, line 3: Trophies must be one of',
  );
  reports.home.write('materials/report.yaml', 'ignore: drafts\nheadings:\n  Trophies: done\n');
  await reports.post(`/tasks/${task.id}/retry`);
  await reports.until(task.id, { phase: 'done' });
  const { json } = outputOf(reports.home, task.id);
  expect(listed(json)).toEqual(['done: Single sign-on']);
  expect(json.coverage).toMatchObject({ files: 1, settings: 'materials/report.yaml' });
});

test("a team's template is evidence, and one outside materials/ is refused", async () => {
  const reports = await startReports({
    'a.md': '- Fixed the basket total\n',
    'report.yaml': '# Ours\ntemplate: ../stepledger.config.json\n',
    'w.md': '{{ counts.done }} done',
  });
  await reports.start('week');
  expect(JSON.stringify(await reports.until('week', { phase: 'failed' }))).toMatch(
    /report.yaml, line 2: template .* is not a file within materials/,
  );
  reports.home.write('materials/report.yaml', 'template: w.md\n');
  await reports.post('/tasks/week/retry');
  await reports.until('week', { phase: 'done' });
  expect(reports.home.read('out/week/report.md')).toBe('1 done\n');
  reports.home.write('materials/w.md', '{{ coverage.files }} file');
  await reports.post('/tasks/week/refresh');
  await expect.poll(() => reports.home.read('out/week/report.md')).toBe('1 file\n');
});

test('report.docx has the headings and the items, and no time of writing', async () => {
  const { report, home } = await startReports({ 'a.md': '- Fixed the <b> & *basket* total\n- 已修复 登录\n' });
  const bytes = async () =>
    readFileSync(home.path(`out/${(await report({ formats: ['docx'], language: 'en' })).task.id}/report.docx`));
  const buffer = await bytes();
  expect((await mammoth.convertToHtml({ buffer })).value).toMatch(
    /<h1>Done<\/h1><ul><li>Fixed the &amp; basket total — a.md:1<\/li><li>已修复 登录/,
  );
  expect(strFromU8(unzipSync(buffer)['docProps/core.xml'])).not.toMatch(/\d\d:\d\d/);
  expect((await bytes()).equals(buffer)).toBe(true);
});

test('the approval question lists what is unsure, and the report only counts it', async () => {
  const { start, until, home } = await startReports({ 'a.csv': 'Task,Status\nLogin,Done\nNew logo,Pondering\n' });
  await start('week', { approve: true });
  expect((await until('week', { phase: 'blocked' })).blocked[0].what).toMatch(
    /New logo — a.csv row 3 \(the status "Pondering" is not known/,
  );
  expect(home.read('out/week/report.md')).toMatch(/^(?!.*logo).*for the author to check: 1 line/s);
});

test.each([
  ['true sends it', { value: true }, /Nothing to report/],
  ['false does not', { value: false }, /^$/],
  ['new materials make it a report', undefined, /Released gift cards/],
])('an empty week asks before it is delivered: %s', async (_name, answer, sent) => {
  const { config, messages } = await startChannelServer('slack');
  const { start, until, post, home } = await startReports(
    { '2026-10-13.md': '- Fixed the basket total\n' },
    { config: { channels: { team: config } } },
  );
  await start('week', { week: '2026-W44', deliver: ['team'] });
  const { blocked } = await until('week', { phase: 'blocked' });
  expect(blocked[0].what).toMatch(/is empty.*They cover 13 October 2026. Ask for the week 2026-W42/s);
  expect(messages).toEqual([]);
  if (!answer) home.write('materials/2026-10-27.md', '- Released gift cards\n');
  await post(`/tasks/week/${answer ? 'answer' : 'refresh'}`, answer);
  expect((await until('week', { phase: 'done' })).blocked).toEqual([]);
  expect(messages.map(({ text }) => text).join()).toMatch(sent);
});

test("a scheduled report takes its week in its schedule's zone", async () => {
  const schedules = {
    monday: { cron: '0 7 * * 1', timezone: 'Asia/Shanghai', task: { type: 'weekly-report', input: { week: 'last' } } },
  };
  const { clock, get, task } = await startReports(
    {},
    { config: { timezone: 'UTC', schedules }, now: '2026-11-01T22:59:59Z' },
  );
  await clock.advance(2000);
  await expect.poll(async () => (await get('/tasks')).body.tasks).toHaveLength(1);
  const [{ id }] = (await get('/tasks')).body.tasks;
  expect((await task(id)).input).toMatchObject({ week: '2026-W44', timezone: 'Asia/Shanghai' });
});

test('a model edits the draft: it moves, merges, ranks and writes a highlight, each on a quote', async () => {
  const server = await startModelServer(({ messages }) => {
    const { items } = JSON.parse(messages.at(-1).text);
    if (!items) return '{"items":[]}';
    const id = (words) => items.find(({ text }) => text.includes(words)).id;
    return JSON.stringify({
      moves: [
        { id: id('vendor'), section: 'risks', quote: 'vendor keeps stalling' },
        { id: id('Search'), section: 'done', quote: 'Search' },
        { id: id('basket'), section: 'next', quote: 'will fix the basket' },
      ],
      merges: [{ id: id('cart'), into: id('basket'), quote: 'cart sum' }],
      rank: [id('vendor')],
      highlights: [
        { id: id('basket'), text: 'Baskets add up again', quote: 'Fixed the basket total' },
        { id: id('vendor'), text: 'The vendor is 9 weeks late', quote: 'keeps stalling' },
      ],
    });
  });
  const materials = {
    'a.md': '- Fixed the basket total\n- Corrected the cart sum\n- Working on it while the vendor keeps stalling\n',
    'b.csv': 'Task,Status\nSearch,In progress\n',
  };
  const { json, md } = await (await startReports(materials, { config: { models: { main: server.model() } } })).report({
    model: 'main',
  });
  expect(listed(json)).toEqual([
    'done: Fixed the basket total',
    'in_progress: Search',
    'risks: Working on it while the vendor keeps stalling',
  ]);
  expect(json.items[2]).toMatchObject({ rank: 1, why: 'the model, from its quote' });
  expect(md).toMatch(/## Highlights\n\n- Baskets add up again\n- Risk: Working on it/);
  expect(json.coverage.model).toMatchObject({ moved: 1, merged: 1, dropped: 1 });
});
