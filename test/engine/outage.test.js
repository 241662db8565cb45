import { expect, test } from 'vitest';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { task } from '../../src/index.ts';
import { startEngine } from '../support/engine.js';

/** The real disk, with a switch that fills it. */
function fillable() {
  const state = { full: false };
  const guard =
    (name) =>
    (...args) => {
      if (state.full) throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
      return realDisk[name](...args);
    };
  return { state, disk: { ...realDisk, write: guard('write'), writeAt: guard('writeAt'), replace: guard('replace') } };
}

test('on a full disk an effect’s result waits in memory, and the task goes on once there is room', async () => {
  const { state, disk } = fillable();
  const runs = [];
  const type = task('t')
    .step('a', () => runs.push('a'))
    .step('b', ({ effect }) =>
      effect('send', () => {
        state.full = true;
        runs.push('send');
      }),
    )
    .step('c', () => runs.push('c'));
  const { engine, settled } = await startEngine(type, { disk });
  await engine.create({ type: 't', id: 't' });
  await expect.poll(() => engine.load().fault).toMatch(/ENOSPC|full|space/);
  expect(await engine.get('t')).toMatchObject({ phase: 'working', next: 'b' });
  await expect(engine.act('t', 'cancel', {})).rejects.toMatchObject({ name: 'StoreUnavailable' });
  await expect(engine.create({ type: 't' })).rejects.toMatchObject({ name: 'StoreUnavailable' });
  state.full = false;
  expect((await settled()).phase).toBe('done');
  expect(runs).toEqual(['a', 'send', 'c']);
});

test('an answer that a full disk refused can be given again', async () => {
  const { state, disk } = fillable();
  const { run, act, engine } = await startEngine(
    task('t')
      .step('a', () => 1)
      .step('b', ({ ask }) => ask('q')),
    { disk, concurrency: 1 },
  );
  await run();
  await engine.idle();
  state.full = true;
  await expect(act('answer', { value: 1 })).rejects.toMatchObject({ name: 'StoreUnavailable' });
  state.full = false;
  expect((await act('answer', { value: 2 })).result).toBe(2);
});

test('a task that cannot be read at the start is tried again, and the others are unaffected', async () => {
  let failing = false;
  const guard = (name) => (path) => {
    if (failing && path.endsWith('/t/journal.jsonl')) throw Object.assign(new Error('EIO: i/o error'), { code: 'EIO' });
    return realDisk[name](path);
  };
  let hang = true;
  const type = task('t').step('a', () => hang && new Promise(() => {}));
  let world = await startEngine(type, {
    disk: { ...realDisk, read: guard('read'), readSync: guard('readSync'), chunks: guard('chunks') },
  });
  for (const id of ['t', 'other']) await world.engine.create({ type: 't', id });
  await world.stop();
  [failing, hang] = [true, false];
  world = await world.restart();
  expect((await world.settled('other')).phase).toBe('done');
  await expect.poll(() => world.logs.join()).toContain('t could not be read, and will be tried again');
  failing = false;
  expect((await world.settled()).phase).toBe('done');
});
