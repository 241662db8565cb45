// examples/nightly, with the commands that examples/README.md gives, against a real PostgreSQL.
import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { usePostgres } from '../postgres/set-up.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres, sql } from '../support/postgres.js';
import { serve } from '../support/process.js';

describe.skipIf(lacksPostgres())('nightly', () => {
  const postgres = usePostgres();

  test('loads approved orders once across kill -9, and takes back a load that fails its check', async () => {
    const url = await postgres.database();
    const home = makeHome({ '.env': `SHOP_DATABASE=${url}\n` });
    const example = (name) => fileURLToPath(new URL(`../../examples/nightly/${name}`, import.meta.url));
    for (const name of ['tasks', 'exports', 'load.sql', 'unload.sql', 'stepledger.config.json']) {
      cpSync(example(name), home.path(name), { recursive: true });
    }
    const options = { env: { PATH: `${postgres.bin}:${process.env.PATH}` } };
    const customers = async () =>
      (await sql(url, 'select customer from orders order by id')).map((row) => row.customer);
    const loaded = ['Ada Lovelace', "O'Neil, Pat", 'Jürgen Weiß'];

    const first = await serve(home, options);
    expect((await first.get('/schedules/nightly')).body).toMatchObject({
      cron: '0 2 * * *',
      timezone: 'Europe/Berlin',
      overlap: 'skip',
    });
    await first.post('/tasks', { id: 'eu', type: 'nightly' });
    await first.until('eu', { blocked: [{ what: 'Load 3 orders?' }] });
    await first.kill();

    const daemon = await serve(home, options);
    async function approve(id, input, ending) {
      if (input) await daemon.post('/tasks', { id, type: 'nightly', input });
      await daemon.until(id, { phase: 'blocked' });
      await daemon.post(`/tasks/${id}/answer`, { value: true });
      await daemon.until(id, ending);
      expect(await customers()).toEqual(loaded);
    }
    const failed = (step, cause) => ({ phase: 'failed', error: { step, message: expect.stringContaining(cause) } });
    await approve('eu', undefined, { phase: 'done', result: '3' });
    await approve('again', {}, failed('load', 'Key (id)=(1001) already exists'));
    await approve('us', { region: 'us' }, failed('check', 'Orders with a negative total: 1'));
    expect((await daemon.task('us')).done.map(({ step }) => step)).toContain('undo:load');
  });
});
