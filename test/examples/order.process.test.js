// examples/order, with the commands that examples/README.md gives, and through `connect`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../dist/bundle/index.js';
import { makeHome } from '../support/home.js';
import { freePort, lacksPostgres, startPostgres } from '../support/postgres.js';
import { cli, serve } from '../support/process.js';

async function openShop() {
  const home = makeHome();
  const filter = (path) => !/order.(state|out)$/.test(path);
  cpSync(new URL('../../examples/order', import.meta.url), home.dir, { recursive: true, filter });
  const child = spawn(process.execPath, ['shop.mjs', '0'], { cwd: home.dir });
  onTestFinished(() => child.kill());
  const shop = String((await once(child.stdout, 'data'))[0]).trim();
  const books = async () => (await (await fetch(shop)).json()).map(({ id, of }) => (of ? `${id} of ${of}` : id));
  return { home, books, input: { shop, item: 'lamp', cents: 4900 } };
}

async function cancelThroughKill(env) {
  const { home, books, input } = await openShop();
  const args = ['--pace', '1s', '--lease', '2s'];
  const first = await serve(home, { args, env });
  await first.post('/tasks', { type: 'order', id: 'lamp', input });
  await first.until('lamp', { phase: 'blocked' });
  expect((await cli(home, ['cancel', 'lamp'], { env })).code).toBe(0);
  await expect.poll(books).toContain('refund-3 of charge-2');
  await first.kill();
  await (await serve(home, { env })).until('lamp', { phase: 'cancelled' });
  expect(await books()).toEqual(['reserve-1', 'charge-2', 'refund-3 of charge-2', 'release-4 of reserve-1']);
  expect((await cli(home, ['status', 'lamp'], { env })).stdout).toMatch(/charge .*undone/);
  expect(home.read('out/lamp/receipt.txt')).toBe('Order lamp: cancelled\n');
}

test('a cancelled order is refunded and released once, through a kill -9', () => cancelThroughKill());

test.skipIf(lacksPostgres())('so it is on PostgreSQL', async () => {
  const postgres = await startPostgres({ settings: { fsync: 'off' } });
  onTestFinished(() => postgres.remove());
  await cancelThroughKill({ STEPLEDGER_DATABASE_URL: await postgres.database() });
});

test('a program elsewhere places orders, and waits for a result across a restart', async () => {
  const { home, books, input } = await openShop();
  const options = { args: ['--port', String(await freePort())], env: { STEPLEDGER_TOKEN: 'a-long-enough-token' } };
  const first = await serve(home, options);
  const daemon = connect(`${first.url}/`, { token: 'a-long-enough-token' });

  const declined = await daemon.start('order', { ...input, card: 'expired' });
  await expect(declined.result()).rejects.toMatchObject({
    name: 'TaskEnded',
    task: { error: { message: 'The card has expired' } },
  });
  expect(await books()).toEqual(['reserve-1', 'release-2 of reserve-1']);

  const order = await daemon.start({ name: 'order' }, input, { id: 'lamp', stallAfter: 60_000 });
  expect((await order.wait()).blocked).toMatchObject([{ who: 'warehouse' }]);
  await expect(order.result({ signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ name: 'TimeoutError' });
  const result = order.result();
  await first.kill();
  await serve(home, options);
  await daemon.task('lamp').act('event', { name: 'packed' });
  expect(await result).toBe('ship-5');

  const refusal = (status, more) => ({ name: 'Refusal', status, ...more });
  await expect(daemon.start('order', { item: 'lamp' })).rejects.toMatchObject(
    refusal(400, { details: { errors: [{ field: 'input.cents' }] } }),
  );
  await expect(daemon.start('order', { cents: 1n })).rejects.toMatchObject(refusal(400));
  await expect(daemon.task('nothing').result()).rejects.toMatchObject(refusal(404));
  await expect(connect(first.url, { token: 'wrong' }).task('lamp').get()).rejects.toMatchObject(refusal(401));
});

test('connect says when the address is wrong, and does not wait for it', async () => {
  expect(() => connect('localhost:7420')).toThrow(/needs an address/);
  await expect(
    connect(`http://127.0.0.1:${await freePort()}`)
      .task('a')
      .result(),
  ).rejects.toThrow(/No answer from a daemon/);
});
