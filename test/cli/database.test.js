import { describe, expect, test } from 'vitest';
import { usePostgres } from '../postgres/set-up.js';
import { makeHome } from '../support/home.js';
import { lacksPostgres, PASSWORD } from '../support/postgres.js';
import { cli, serve } from '../support/process.js';
import { homeWithTypes, paste } from './fixtures.js';

describe.skipIf(lacksPostgres())('with a database', () => {
  const postgres = usePostgres();

  test('commands find its daemons from the home or from its URL, and status says who holds what', async () => {
    const home = homeWithTypes();
    const env = { STEPLEDGER_DATABASE_URL: await postgres.database() };
    const daemons = [await serve(home, { env }), await serve(home, { env, args: ['--lease', '20s'] })];
    expect((await cli(home, ['start', 'gated', '--id', 'job'])).code).toBe(0);
    const { holder } = await daemons[0].until('job', { running: ['second'] });

    const elsewhere = makeHome();
    await expect
      .poll(async () => (await cli(elsewhere, ['status'], { env })).stdout.match(/pid \d+ on /g))
      .toHaveLength(2);
    const { stdout } = await cli(home, ['status']);
    expect(stdout).toMatch(new RegExp(`Working.*job .* ${holder} `, 's'));
    expect(stdout + (await cli(home, ['doctor'], { env })).stdout).not.toContain(PASSWORD);
    expect(elsewhere.has('state')).toBe(false);
  });

  test('a waiting task moves from a folder into it, and is answered and finished there with no daemon', async () => {
    const home = homeWithTypes();
    const flag = ['--database-url', await postgres.database()];
    await cli(home, ['run', 'asking', '--id', 'job']);
    await cli(home, ['export', 'all.jsonl']);
    expect((await cli(home, ['import', 'all.jsonl', ...flag])).stdout).toContain('Imported 1 task');
    expect((await paste(`${home.ledger('job').blocked[0].how} ${flag.join(' ')}`, home.dir)).code).toBe(0);
    expect(await cli(home, ['check', ...flag])).toMatchObject({ code: 3, stdout: expect.stringContaining('orphaned') });
    expect((await cli(home, ['run', 'asking', '--id', 'job', ...flag])).code).toBe(0);
    expect(home.lines('ran.log')).toEqual(['publish']);
    const withoutUrl = await cli(home, ['redo', 'job', '--step', 'publish']);
    expect(withoutUrl).toMatchObject({ code: 1, stderr: expect.stringContaining('--database-url') });
  });
});
