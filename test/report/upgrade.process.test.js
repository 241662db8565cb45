// test/fixtures/home-reports was left by release 0.1.0, killed with -9. It must never be made again.
import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';
import { listed, outputOf, timesDone } from './daemon.js';

test("the last release's reports go on: one half read, one that awaits approval, and last week's", async () => {
  const home = makeHome();
  cpSync(new URL('../fixtures/home-reports', import.meta.url), home.dir, { recursive: true });
  const draft = home.read('out/awaiting/report.md');
  const [question] = home.ledger('awaiting').blocked;
  const daemon = await serve(home);

  await daemon.until('half-read', { phase: 'done' });
  const { json } = outputOf(home, 'half-read');
  expect(listed(json)).toEqual(['done: Fixed the basket total', 'done: Merged the address form']);
  expect(json.items).toMatchObject(Array(2).fill({ id: expect.any(String), why: expect.any(String), page: true }));
  expect((await timesDone(daemon, 'half-read'))['read[a.md]']).toBe(1);

  await daemon.post('/tasks/awaiting/refresh');
  expect((await daemon.task('awaiting')).blocked).toMatchObject([{ what: question.what }]);
  await daemon.post('/tasks/awaiting/answer', { step: 'approve', value: true });
  await daemon.until('awaiting', { phase: 'done' });
  expect(home.read('out/awaiting/report.md')).toBe(draft);

  await daemon.post('/tasks', { type: 'weekly-report', id: 'now', input: { folder: 'team', week: '2026-W44' } });
  await daemon.until('now', { phase: 'done' });
  expect(outputOf(home, 'now').json.since).toMatchObject({
    done: [{ key: 'SHOP-30' }],
    unmentioned: [{ text: 'Rewrite the returns policy' }],
  });
});
