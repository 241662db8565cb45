import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openFileStore } from '../../dist/checkpoint/store/file/store.js';
import { exportTo, importStore } from '../../dist/checkpoint/store/transfer.js';
import { add, addWithSteps, afterStep, done, due, headOf, idsOf, time } from '../store/samples.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres } from '../support/postgres.js';
import { makeCluster, PARTS, usePostgres } from './set-up.js';

const ODD = 'NUL \0, half \ud83d, whole 😀, line\n';

async function openFolder(home = makeHome()) {
  const store = await openFileStore({ ...PARTS, home: home.dir, daemonId: 'folder' });
  onTestFinished(() => store.close());
  return store;
}

async function filled(home) {
  const store = await openFolder(home);
  await addWithSteps(store, 'long', [ODD, '文'.repeat(100_000)]);
  await add(store, 'parent', { phase: 'waiting', goal: ODD, createdAt: time(1) });
  await add(store, 'child', { parent: 'parent', createdAt: time(2) });
  await store.entries.put('schedules', 'weekly', { cron: '0 9 * * 5' }, 0);
  await store.entries.put('once', ODD, null, 0);
  return store;
}

async function exported(store) {
  const out = new PassThrough();
  const [report, file] = await Promise.all([exportTo(store, out).finally(() => out.end()), text(out)]);
  return { report, file };
}

/** In small chunks, which cut through lines and characters. */
function importText(store, file) {
  const bytes = Buffer.from(file);
  const count = Math.ceil(bytes.length / 1001);
  return importStore(store, () =>
    Readable.from(Array.from({ length: count }, (_, n) => bytes.subarray(n * 1001, (n + 1) * 1001))),
  );
}

async function contents(store) {
  const { heads } = await store.list({ limit: 100 });
  const tasks = await Promise.all(heads.map(async ({ summary }) => [summary, await store.read(summary.id)]));
  return {
    tasks,
    entries: await Promise.all(['schedules', 'once', 'imports'].map((space) => store.entries.list(space))),
  };
}

describe.skipIf(lacksPostgres())('between a folder and a database', () => {
  const postgres = usePostgres();

  test('tasks and entries go there and back unchanged', async () => {
    const source = await filled();
    const database = await (await makeCluster(postgres)).open({ visitor: true });
    const back = await openFolder();
    expect(await importText(database, (await exported(source)).file)).toMatchObject({ tasks: 3, entries: 2 });
    await importText(back, (await exported(database)).file);
    expect(await contents(database)).toEqual(await contents(source));
    expect(await contents(back)).toEqual(await contents(source));
    expect((await due(database)).ids).toHaveLength(3);
  });
});

test('an import that is interrupted at any write leaves only whole tasks, and can be run again', async () => {
  const source = await filled();
  const { file } = await exported(source);
  for (let allowed = 0; allowed < 7; allowed++) {
    const target = await openFolder();
    let writes = 0;
    const started = [];
    const failing =
      (write) =>
      (...args) => {
        started.push(writes++ < allowed ? write(...args) : Promise.reject(new Error('Interrupted')));
        return started.at(-1);
      };
    const entries = { ...target.entries, put: failing(target.entries.put) };
    await expect(importText({ ...target, entries, create: failing(target.create) }, file)).rejects.toThrow(
      'Interrupted',
    );
    await Promise.allSettled(started);
    const ids = await idsOf(target);
    for (const id of ids) expect(await target.read(id)).toEqual(await source.read(id));
    if (ids.includes('parent')) expect(ids).toContain('child');
    await importText(target, file);
    expect(await contents(target)).toEqual(await contents(source));
  }
});

test('importing again leaves a task that has gone on since as it is', async () => {
  const { file } = await exported(await filled());
  const target = await openFolder();
  await importText(target, file);
  await (await target.hold('long')).save(done(4), afterStep('long', 4));
  expect(await importText(target, file)).toMatchObject({ tasks: 0, entries: 0, present: 5 });
  expect((await headOf(target, 'long')).summary.counts.done).toBe(3);
});

test('clashes are refused by name, and nothing is imported', async () => {
  const { file } = await exported(await filled());
  const target = await openFolder();
  await add(target, 'child', { goal: 'Another task' });
  await addWithSteps(target, 'long', [ODD]);
  await target.entries.put('schedules', 'weekly', { cron: '* * * * *' }, 0);
  const before = await contents(target);
  await expect(importText(target, file)).rejects.toThrow(
    'task child, task long (an older copy), "weekly" in schedules.',
  );
  expect(await contents(target)).toEqual(before);
});

test('a file with any line lost, or changed in any other way, is refused whole', async () => {
  const { file } = await exported(await filled());
  const lines = file.split(/(?<=\n)/);
  const target = await openFolder();
  const cases = [
    ...lines.map((_, index) => [lines.toSpliced(index, 1).join(''), /damaged|not a file/]),
    [file.slice(0, -1), /cut off/],
    [file + file, /follows its end/],
    [file.replace('0 9 * * 5', '0 8 * * 5'), /fails its checksum/],
    [file.replace('"format":2', '"format":3'), /format 3.*Upgrade/],
    ['', /not a file/],
    ['{"tasks":[]}\n', /not a file/],
  ];
  for (const [spoilt, fault] of cases) await expect(importText(target, spoilt)).rejects.toThrow(fault);
  expect(await contents(target)).toEqual({ tasks: [], entries: [[], [], []] });
});

test('a damaged task is named and left out, and the others are exported', async () => {
  const home = makeHome();
  const source = await filled(home);
  home.remove('state/child/journal.jsonl');
  const { report, file } = await exported(source);
  expect(report).toMatchObject({ tasks: 2, damaged: [{ id: 'child' }] });
  expect(await importText(await openFolder(), file)).toMatchObject({ tasks: 2 });
});
