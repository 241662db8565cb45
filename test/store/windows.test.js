// What Windows is documented to refuse, imitated here. Nothing was run on Windows itself.
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { task } from '../../src/steps/define/task.ts';
import { startEngine } from '../support/engine.js';
import { makeHome } from '../support/home.js';
import { openStore, systemError, watchedDisk } from './open.js';
import { add, done, first } from './samples.js';

function onWindows() {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
}

test('a torn journal is cut without truncating through a descriptor that appends', async () => {
  const home = makeHome();
  const disk = watchedDisk();
  const flagsOf = new Map();
  disk.instead.open = (path, flags) => {
    const fd = realDisk.open(path, flags);
    flagsOf.set(fd, flags);
    return fd;
  };
  disk.instead.truncate = (fd, size) => {
    if (flagsOf.get(fd) === 'a') throw systemError('EPERM');
    realDisk.truncate(fd, size);
  };
  const { store } = await openStore(home, disk);
  await add(store, 'a');
  fs.appendFileSync(home.path('state/a/journal.jsonl'), '{"seq":2,"torn');
  await (await store.hold('a')).save(done(2), undefined);
  expect(await store.read('a')).toEqual([first('a'), done(2)]);
});

test.each([
  ['rename', (home) => realDisk.rename(home.path('new'), home.path('file'))],
  ['replace', (home) => realDisk.replace(home.path('file'), 'new')],
])("%s outlasts a scanner's lock, but not one that stays", (_call, write) => {
  const home = makeHome({ new: 'new', file: 'old' });
  const { renameSync } = fs;
  let refusals = Array(99).fill('EPERM');
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (refusals.length) throw systemError(refusals.pop());
    renameSync(from, to);
  });
  onTestFinished(() => spy.mockRestore());
  onWindows();
  expect(() => write(home)).toThrow('EPERM');
  refusals = ['EPERM', 'EACCES', 'EBUSY'];
  write(home);
  expect(home.read('file')).toBe('new');
});

test("devices' names are refused as new ids there, and nowhere else", async () => {
  const { run } = await startEngine(task('noop').step('only', () => 1));
  expect((await run({}, { id: 'con' })).phase).toBe('done');
  onWindows();
  for (const id of ['NUL', 'com1.txt', 'aux.a.b', 'week.']) {
    await expect(run({}, { id })).rejects.toMatchObject({ status: 400, message: expect.stringContaining('Windows') });
  }
  expect((await run({}, { id: 'console' })).phase).toBe('done');
});
