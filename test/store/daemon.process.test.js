// Harm done to a home's files, as a person meets it through a real daemon.
import { appendFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';

const TYPE = `import { task } from 'stepledger';
export default task('wait').step('first', () => 'made').step('second', ({ waitFor }) => waitFor('go'));`;

test('after kill -9, torn, edited and lost files are mended, and a damaged task waits for its backup', async () => {
  const home = makeHome({ 'tasks/wait.mjs': TYPE });
  const ids = ['torn', 'edited', 'lost', 'damaged'];
  const first = await serve(home);
  for (const id of ids) {
    await first.post('/tasks', { type: 'wait', id });
    await expect.poll(() => home.ledger(id).phase).toBe('blocked');
  }
  await first.kill();
  const backup = home.read('state/damaged/journal.jsonl');
  appendFileSync(home.path('state/torn/journal.jsonl'), '{"seq":');
  home.write('state/edited/state.json', { ...home.ledger('edited'), phase: 'done' });
  home.remove('state/lost/state.json');
  home.write('state/damaged/journal.jsonl', backup.replace('"made"', '"mad"'));

  const daemon = await serve(home);
  await expect.poll(() => [home.ledger('edited').phase, home.ledger('lost').phase]).toEqual(['blocked', 'blocked']);
  expect(readdirSync(home.path('state/edited'))).toContainEqual(expect.stringMatching(/^state.json.kept-/));
  await daemon.until('damaged', { phase: 'blocked', blocked: [{ reason: 'damaged' }] });
  home.write('state/damaged/journal.jsonl', backup);
  for (const id of ids) {
    await daemon.until(id, { blocked: [{ reason: 'event' }] });
    await daemon.post(`/tasks/${id}/events/go`, { id });
    await daemon.until(id, { phase: 'done', result: { id } });
    expect(home.read(`state/${id}/journal.jsonl`).match(/"t":"started","step":"first"/g)).toHaveLength(1);
  }
});
