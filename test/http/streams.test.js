import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { eventOf, Feed } from '../../src/http/feed.ts';
import { follow, startDaemon } from './daemon.js';

test("a task's stream has it at once and after each change, and ends when it is deleted", async () => {
  const api = await startDaemon();
  await api.run('a', 'approval');
  const stream = await follow(`${api.url}/tasks/a/stream`);
  expect(stream.response.headers['content-type']).toContain('text/event-stream');
  await expect.poll(stream.latest).toMatchObject({ id: 'a', phase: 'blocked' });
  await api.post('/tasks/a/answer', { step: 'approve', value: true });
  await expect.poll(stream.latest).toMatchObject({ phase: 'done', result: true });
  await api.request('DELETE', '/tasks/a');
  await expect.poll(() => stream.ended).toBe(true);
  expect(stream.events.at(-1)).toEqual({ name: 'removed', data: { id: 'a' } });
});

test('the stream of all tasks starts with a reset, then names what changed or went', async () => {
  const api = await startDaemon();
  const stream = await follow(`${api.url}/stream`);
  await expect.poll(stream.latest).toEqual({ tasks: [], removed: [], reset: true });
  await api.run('a', 'greet', { name: 'Ada' });
  await expect.poll(stream.latest).toMatchObject({ tasks: [{ id: 'a', phase: 'done' }], reset: false });
  await api.request('DELETE', '/tasks/a');
  await expect.poll(stream.latest).toMatchObject({ tasks: [], removed: ['a'] });
});

test('a change is read once for all of its readers, and stopping ends every stream', async () => {
  const api = await startDaemon();
  await api.run('a', 'approval');
  const streams = await Promise.all(Array.from({ length: 300 }, () => follow(`${api.url}/tasks/a/stream`)));
  const reads = vi.spyOn(api.daemon.engine, 'get');
  await api.post('/tasks/a/answer', { step: 'approve', value: true });
  await expect.poll(() => streams.every((stream) => stream.latest()?.phase === 'done')).toBe(true);
  expect(reads.mock.calls.length).toBeLessThan(20);
  await api.daemon.stop();
  await expect.poll(() => streams.every((stream) => stream.ended)).toBe(true);
});

test.each([
  ['the latest state', undefined, 'data: 4\n\n'],
  ['a reset', eventOf('reset'), 'data: "reset"\n\n'],
])('a reader that falls behind has nothing queued for it, and catches up with %s', async (_name, catchUp, last) => {
  let state = 0;
  const feed = new Feed(async () => ({ bytes: eventOf(state), catchUp }), vi.fn());
  const seen = { quick: '', slow: '' };
  const collect = (stream, name) => stream.on('data', (bytes) => Object.assign(seen, { [name]: seen[name] + bytes }));
  const slow = new PassThrough({ highWaterMark: 1 });
  feed.add(slow, eventOf(0));
  feed.add(collect(new PassThrough(), 'quick'), eventOf(0));
  while (state < 4) {
    state += 1;
    feed.touch();
    await expect.poll(() => seen.quick).toContain(`data: ${state}`);
  }
  collect(slow, 'slow');
  await expect.poll(() => seen.slow).toBe(`data: 0\n\n${last}`);
});

test('a read that fails is tried again without another change', async () => {
  const read = vi.fn(async () => ({ bytes: eventOf('back') })).mockRejectedValueOnce(new Error('The store is out'));
  const feed = new Feed(read, vi.fn());
  const reader = new PassThrough();
  feed.add(reader, eventOf('first'));
  feed.touch();
  await expect.poll(() => String(reader.read())).toContain('back');
});
