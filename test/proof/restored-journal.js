// A long loop's journal is put back as it was, as from a backup, while its snapshot tells of what came later.
import assert from 'node:assert/strict';
import { Machine } from './simulated-disk.js';
import { simulatedStage } from './simulated-stage.js';

const FILES = ['state/test/journal.jsonl', 'state/test/state.json'];

export async function goesOnFromRestoredJournal({ task, Stage }) {
  const machine = new Machine(1);
  const type = task('poll').loop('poll', { start: 0 }, async ({ turn, waitFor }) => ({
    again: turn % 110 === 0 ? await waitFor('tick') : null,
  }));
  const { stage } = simulatedStage(Stage, machine, type, {}, { faults: [] });
  const tick = () => stage.call((engine) => engine.act('test', 'event', { name: 'tick' })).then(() => stage.settle());
  try {
    await stage.create();
    await stage.settle();
    await tick();
    const backup = FILES.map((path) => machine.text(path));
    await tick();
    await tick();
    assert.ok(machine.text('state/test/snapshot/state'));
    await stage.close();
    for (const [index, path] of FILES.entries()) machine.edit(path, backup[index]);
    const { next } = await stage.settle();
    assert.equal(next, 'poll#220', `It went on from ${next}`);
    assert.equal((await tick()).next, 'poll#330');
  } finally {
    await stage.close();
  }
}
