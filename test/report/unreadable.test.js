import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { constants, deflateRawSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Pool } from '../../dist/tasks/weekly-report/apart/pool.js';
import { LIMITS } from '../../dist/tasks/weekly-report/sources/files/unreadable.js';
import { listed, startReports } from './daemon.js';
import { docx, pdf, xlsx } from './files.js';

const MiB = 1024 * 1024;
const NOTE = '- Fixed the basket total\n';
const OLE = Buffer.from('d0cf11e0a1b11ae1', 'hex');
const reasons = ({ coverage }) => Object.fromEntries(coverage.unreadable.map(({ file, reason }) => [file, reason]));

test('each file that cannot be read is named with its cause, and the report is still made', async () => {
  // Packed by zlib, stored as it is, and then marked as deflated: so the archive also understates its size.
  const mebibyte = deflateRawSync(Buffer.alloc(MiB), { finishFlush: constants.Z_FULL_FLUSH });
  const packed = Buffer.concat([...Array(201).fill(mebibyte), deflateRawSync('')]);
  const bomb = Buffer.from(zipSync({ 'word/document.xml': packed }, { level: 0 }));
  for (const method of [8, bomb.lastIndexOf('PK\x01\x02') + 10]) bomb.writeUInt16LE(8, method);
  const cases = {
    'binary.md': [Buffer.from(Array.from({ length: 2000 }, (_, n) => (n * 37) % 256)), 'binary'],
    'bomb.docx': [bomb, 'unpacks-too-large'],
    'cut.json': ['[{"ts": "1', 'corrupt'],
    'cut.xlsx': [xlsx({ A: [['a']] }).subarray(0, 300), 'corrupt'],
    'huge.txt': ['', 'too-large'],
    'locked.docx': [Buffer.concat([OLE, Buffer.from('EncryptedPackage', 'utf16le')]), 'encrypted'],
    'locked.pdf': [pdf([['Done']], { password: true }), 'encrypted'],
    'old.xls': [OLE, 'old-office'],
    'photo.png': ['x', 'unsupported'],
    'quote.csv': ['Title,Status\n"Basket,Done\n', 'corrupt'],
    'scan.pdf': [pdf([[]]), 'scanned'],
    'settings.json': ['{}', 'unknown-json'],
    'text.pdf': [NOTE, 'corrupt'],
  };
  const column = (index) => Object.fromEntries(Object.entries(cases).map(([file, row]) => [file, row[index]]));
  const reports = await startReports({ ...column(0), 'z.docx': docx([NOTE.trim()]) });
  truncateSync(reports.home.path('materials/huge.txt'), 51 * MiB);

  const { json, md } = await reports.report();
  expect(reasons(json)).toEqual(column(1));
  expect(listed(json)).toEqual(['done: Fixed the basket total']);
  expect(md).toContain('locked.docx, locked.pdf — encrypted');
});

test('a file that was too large is read on refresh once it has been cut down', async () => {
  const reports = await startReports({ 'a.md': NOTE });
  truncateSync(reports.home.path('materials/a.md'), 51 * MiB);
  const { task } = await reports.report();
  expect(task.result.counts.done).toBe(0);
  reports.home.write('materials/a.md', NOTE);
  await reports.post(`/tasks/${task.id}/refresh`);
  await reports.until(task.id, { phase: 'done', result: { counts: { done: 1 } } });
});

test('lock files and system files get no step and no mention', async () => {
  const junk = ['~$plan.docx', '.DS_Store', 'Thumbs.db', 'sub/desktop.ini', '.~lock.a.xlsx#', '__MACOSX/a.md', 'a.md~'];
  const reports = await startReports({ 'a.md': NOTE, ...Object.fromEntries(junk.map((name) => [name, NOTE])) });
  const { task, json } = await reports.report();
  expect(task.done.map(({ step }) => step)).toEqual(['files', 'read[a.md]', 'compose', 'write']);
  expect(json.coverage).toMatchObject({ files: 1, unreadable: [] });
});

test('a link that leaves materials/ is not read, and neither it nor a pipe stops the report', async () => {
  const { home, report } = await startReports({ 'week/a.md': NOTE, 'shared.md': '- Released the gift cards\n' });
  home.write('private/salaries.md', '- Finished the salary review\n');
  symlinkSync(home.path('private/salaries.md'), home.path('materials/week/out.md'));
  symlinkSync(home.path('private'), home.path('materials/week/folder'));
  symlinkSync('../shared.md', home.path('materials/week/in.md'));
  symlinkSync('nowhere.md', home.path('materials/week/broken.md'));
  execFileSync('mkfifo', [home.path('materials/week/pipe.md')]);

  const { json } = await report({ folder: 'week' });
  expect(listed(json)).toEqual(['done: Fixed the basket total', 'done: Released the gift cards']);
  expect(reasons(json)).toMatchObject({ 'out.md': 'outside' });
  expect(home.read('state/report-1/journal.jsonl')).not.toContain('salary review');
});

test('of an export with too many items the newest are kept, and coverage says so', async () => {
  const rows = Array.from({ length: LIMITS.items + 5 }, (_, n) => `A-${n},Old work ${n},Done,2020-01-06`);
  const csv = `Key,Title,Status,Updated\n${rows.join('\n')}\nB-1,Gift cards,Done,2026-10-28\n`;
  const { json } = await (await startReports({ 'all.csv': csv })).report({ week: '2026-W44' });
  expect(listed(json)).toEqual(['done: Gift cards']);
  expect(json.coverage.partial).toMatchObject([{ file: 'all.csv', reason: 'too-many-items' }]);
});

const job = (text) => ({ file: 'a.md', bytes: Buffer.from(text), today: '2026-10-31', timezone: 'UTC' });
const never = new AbortController().signal;

test.each([
  ['memory', { memoryBytes: 150 * MiB }, 'out-of-memory'],
  ['heap', { heapBytes: 48 * MiB }, 'out-of-memory'],
  ['time', { readMs: 1 }, 'too-slow'],
])('a file that passes the limit on %s ends only its own reading', async (_name, limits, reason) => {
  const current = { ...LIMITS, ...limits };
  const pool = new Pool(current);
  await expect(pool.run('read', job(NOTE.repeat(1_000_000)), never)).rejects.toMatchObject({ problem: { reason } });
  Object.assign(current, LIMITS);
  expect((await pool.run('read', job(NOTE), never)).sorted.items).toHaveLength(1);
});

test('a cancelled reading ends without blaming the file', async () => {
  const stop = new AbortController();
  const reading = new Pool().run('read', job(NOTE.repeat(1_000_000)), stop.signal);
  stop.abort();
  await expect(reading).rejects.toThrow('aborted');
});
