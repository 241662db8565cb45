// Each example runs in a copy of its folder, with the commands that examples/README.md gives.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { createDaemon } from '../../dist/bundle/index.js';
import { silentLog } from '../../src/base/log.ts';
import { startChannelServer } from '../support/channel-servers.js';
import { fakeClock } from '../support/fake-clock.js';
import { makeHome } from '../support/home.js';
import { cli, client, serve } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';

function copyOf(name) {
  const home = makeHome();
  const filter = (path) => !['state', 'out'].includes(basename(path));
  cpSync(fileURLToPath(new URL(`../../examples/${name}`, import.meta.url)), home.dir, { recursive: true, filter });
  return home;
}

async function succeed(home, command) {
  const { code, stdout, stderr } = await cli(home, command.split(' '));
  expect(code, stdout + stderr).toBe(0);
}

test('publish: an approval covers only the text that was shown, and the post goes out once', async () => {
  const home = copyOf('publish');
  const chat = await startChannelServer('slack');
  home.write('stepledger.config.json', { channels: { team: chat.config } });
  const first = await serve(home);
  await succeed(home, 'start publish --id launch --input {"announce":"team"}');
  await first.until('launch', { blocked: [{ who: 'editor', what: expect.stringContaining('06:40') }] });
  await first.kill();

  home.write('materials/launch.md', home.read('materials/launch.md').replace('06:40', '06:55'));
  const second = await serve(home);
  await second.post('/tasks/launch/refresh');
  await second.until('launch', { blocked: [{ what: expect.stringContaining('06:55') }] });
  expect(home.has('out/feed.jsonl')).toBe(false);
  await succeed(home, 'answer launch --step approve --value true');
  await second.until('launch', { phase: 'done', result: { published: true } });
  expect(home.lines('out/feed.jsonl')).toEqual([expect.stringContaining('06:55')]);
  expect(chat.messages).toMatchObject([{ text: 'Published: The spring timetable is out' }]);
});

test('batch: 300 files are counted by 12 children, through a kill -9', async () => {
  const home = copyOf('batch');
  execFileSync(process.execPath, ['make-files.mjs'], { cwd: home.dir });
  const first = await serve(home, { args: ['--pace', '100ms'] });
  await first.post('/tasks', { type: 'batch', id: 'words' });
  const children = async (daemon) => (await daemon.get('/tasks?type=count-files')).body.tasks;
  await expect.poll(async () => (await children(first)).some(({ counts }) => counts.done > 2)).toBe(true);
  await first.kill();
  expect(home.has('out/words/words.csv')).toBe(false);

  const second = await serve(home);
  await succeed(home, 'run batch --id words');
  expect((await second.task('words')).result).toEqual({ files: 300, words: 5 });
  expect(await children(second)).toHaveLength(12);
  expect(home.read('out/words/words.csv')).toBe('word,count\nferry,300\nharbour,240\ntide,180\nticket,120\ncrew,60\n');
});

test('watch: it sleeps until the price falls, and a yes to an expired price is not a yes to the new one', async () => {
  let price = 120;
  const shop = await startReceiver((_request, response) => response.end(JSON.stringify({ price })));
  const [home, clock] = [copyOf('watch'), fakeClock()];
  const daemon = await createDaemon({ home: home.dir, port: 0, clock, log: silentLog });
  onTestFinished(() => daemon.stop());
  const api = client(daemon.url);
  await api.post('/tasks', { type: 'watch-price', id: 'deal', input: { url: shop.url, below: 100, every: '1d' } });
  await api.until('deal', { phase: 'waiting', waiting: [{ on: 'sleep' }] });
  expect(shop.requests).toHaveLength(1);

  await daemon.engine.idle();
  price = 95;
  clock.advance(86_400_000);
  await api.until('deal', { blocked: [{ what: 'Buy at 95?' }] });
  price = 90;
  clock.advance(120_000);
  await api.post('/tasks/deal/answer', { step: 'approve', value: true });
  await api.until('deal', { blocked: [{ what: 'Buy at 90?' }] });
  clock.advance(120_000);
  await api.post('/tasks/deal/answer', { step: 'approve', value: true });
  await api.until('deal', { phase: 'done', result: { bought: true, price: 90 } });
  expect(JSON.parse(home.read('out/deal/order.json'))).toEqual({ price: 90 });
});

test("watch: the example's own shop can be watched", async () => {
  const home = copyOf('watch');
  const shop = spawn(process.execPath, ['shop.mjs', '0'], { cwd: home.dir });
  onTestFinished(() => shop.kill());
  const [url] = /http:\S+/.exec(await once(shop.stdout, 'data'));
  const { code, stdout, stderr } = await cli(home, [
    'run',
    'watch-price',
    '--input',
    JSON.stringify({ url, below: 200 }),
  ]);
  expect([code, stdout + stderr]).toEqual([3, expect.stringMatching(/Buy at \d+\?/)]);
});
