import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';
import { inMaterials, listed, outputOf, startReports, timesDone } from './daemon.js';
import { docx } from './files.js';

const NOTES = {
  'a.md': '- Fixed the basket total\n',
  'b/c.md': '- Released gift cards\n',
  'd.md': '- Merged the address form\n',
};
const post = (daemon, id) => daemon.post('/tasks', { type: 'weekly-report', id });
const bytesOf = (home, id) => ['md', 'html', 'json'].map((ending) => home.read(`out/${id}/report.${ending}`));

test('killed twice with -9, the report reads no file again and has the bytes of an undisturbed one', async () => {
  const home = makeHome();
  cpSync(new URL('../../materials', import.meta.url), home.path('materials'), { recursive: true });
  const finished = [];
  for (const steps of [4, 10]) {
    const daemon = await serve(home, { args: ['--pace', '150ms'] });
    await post(daemon, 'killed');
    await expect.poll(() => home.ledger('killed').counts.done).toBeGreaterThanOrEqual(steps);
    await daemon.kill();
    expect(home.ledger('killed').phase).not.toBe('done');
    finished.push(...home.ledger('killed').done);
  }
  const daemon = await serve(home);
  const { done } = await daemon.until('killed', { phase: 'done' });
  expect(done).toEqual(expect.arrayContaining(finished));
  expect(Object.values(await timesDone(daemon, 'killed'))).toEqual(Array(15).fill(1));

  await post(daemon, 'calm');
  await daemon.until('calm', { phase: 'done' });
  expect(bytesOf(home, 'killed')).toEqual(bytesOf(home, 'calm'));
});

test('of materials edited, added and removed while the daemon was down, only those are read', async () => {
  const later = Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`z${n}.md`, '']));
  const home = makeHome(inMaterials({ ...NOTES, ...later }));
  const first = await serve(home, { args: ['--pace', '200ms'] });
  await post(first, 'week');
  await expect.poll(() => home.ledger('week').counts.done).toBeGreaterThanOrEqual(4);
  await first.kill();
  home.write('materials/a.md', '- Fixed the delivery fee\n');
  home.write('materials/aa.md', '- Shipped saved cards\n');
  home.remove('materials/d.md');

  const second = await serve(home);
  const { done } = await second.until('week', { phase: 'done' });
  expect(await timesDone(second, 'week')).toMatchObject({
    'read[a.md]': 2,
    'read[aa.md]': 1,
    'read[b/c.md]': 1,
    compose: 1,
  });
  expect(done.map(({ step }) => step)).not.toContain('read[d.md]');
  expect(listed(outputOf(home, 'week').json)).toEqual([
    'done: Fixed the delivery fee',
    'done: Shipped saved cards',
    'done: Released gift cards',
  ]);
});

test('refresh redoes only the step of a changed material and what depends on it', async () => {
  const reports = await startReports(NOTES);
  const { task } = await reports.report();
  expect(task.done.map(({ step }) => step)).toEqual([
    'files',
    'read[a.md]',
    'read[b/c.md]',
    'read[d.md]',
    'compose',
    'write',
  ]);
  reports.home.remove('materials/d.md');
  await reports.post(`/tasks/${task.id}/refresh`);
  await reports.until(task.id, { phase: 'done', result: { counts: { done: 2 } } });
  expect(await timesDone(reports, task.id)).toMatchObject({ 'read[a.md]': 1, 'read[b/c.md]': 1, compose: 2, write: 2 });
});

test('refresh writes a deleted report again, and keeps one that was edited by hand', async () => {
  const { home, ...reports } = await startReports(NOTES);
  const { task, md } = await reports.report();
  home.remove(task.result.report);
  await reports.post(`/tasks/${task.id}/refresh`);
  await reports.until(task.id, { phase: 'done' });
  expect(home.read(task.result.report)).toBe(md);
  expect(await timesDone(reports, task.id)).toMatchObject({ compose: 1, write: 2 });

  home.write(task.result.report, 'In my own words');
  await reports.post(`/tasks/${task.id}/refresh`);
  await reports.until(task.id, { phase: 'blocked', blocked: [{ step: 'write', reason: 'evidence' }] });
  expect(home.read(task.result.report)).toBe('In my own words');
});

/** The live processes that `keep` accepts, by id and parent's id. */
const processes = (keep) =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([pid, parent, state]) => state && !state.startsWith('Z') && keep(Number(pid), Number(parent)))
    .map(([pid]) => Number(pid));

test('a large file is read apart from the daemon, by a process that outlives neither the work nor the daemon', async () => {
  const home = makeHome(
    inMaterials({ 'small/a.docx': docx(['- Fixed the basket total']), 'large/a.md': NOTES['a.md'].repeat(400_000) }),
  );
  const daemon = await serve(home);
  const [runner] = (await daemon.get('/health')).body.runners;
  const readers = () => processes((_pid, parent) => parent === runner.pid);
  await daemon.post('/tasks', { type: 'weekly-report', id: 'small', input: { folder: 'small' } });
  await daemon.until('small', { phase: 'done' });
  await expect.poll(readers).toEqual([]);

  await daemon.post('/tasks', { type: 'weekly-report', id: 'large', input: { folder: 'large' } });
  await expect.poll(readers).toHaveLength(1);
  const [reader] = readers();
  expect(await daemon.task('large')).toMatchObject({ running: ['read[a.md]'] });
  await daemon.kill();
  await expect.poll(() => processes((pid) => pid === reader)).toEqual([]);
});

test.each(['skip', 'complete'])('a file is named in coverage after %s on its step', async (action) => {
  const { start, until, post, home } = await startReports(NOTES);
  await start('week', { expect: ['late.md'] });
  await until('week', { phase: 'blocked' });
  await post('/tasks/week/pause');
  await post('/tasks/week/redo', { step: 'read[b/c.md]' });
  expect((await post(`/tasks/week/${action}`, { step: 'read[b/c.md]' })).status).toBe(200);
  await post('/tasks/week/skip', { step: 'expect' });
  await post('/tasks/week/resume');
  await until('week', { phase: 'done', result: { counts: { done: 2 } } });
  const { json, md } = outputOf(home, 'week');
  expect(json.coverage).toMatchObject({ files: 3, unreadable: [{ file: 'b/c.md', reason: 'skipped' }] });
  expect(md).toContain('b/c.md — a person skipped it');
  expect((await post('/tasks/week/refresh')).body.phase).toBe('done');
});
