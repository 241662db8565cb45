import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { openStore } from './open.js';
import { done } from './samples.js';

test('when the kernel cuts writes short and then refuses them, nothing committed is lost', async () => {
  const home = makeHome();
  const script = fileURLToPath(new URL('filler.mjs', import.meta.url));
  const limited = ['-c', 'ulimit -f 16 && exec "$@"', 'sh', process.execPath, script, home.dir];
  const { stdout } = await promisify(execFile)('sh', limited);
  const { committed, refusal } = JSON.parse(stdout);
  expect(refusal).toMatch(/Cannot save task a.*EFBIG.*ulimit/);
  expect(home.ledger('a').counts.done).toBe(1);
  expect(readdirSync(home.path('state/a')).sort()).toEqual(['journal.jsonl', 'state.json']);

  const { store } = await openStore(home);
  await (await store.hold('a')).save(done(committed + 1), undefined);
  expect(await store.read('a')).toHaveLength(committed + 1);
});
