// A home with 50,000 waiting and 50,000 finished tasks, beside an empty one.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { atRest, crowd, startTime } from './rig/crowd.mjs';
import { withHome } from './rig/daemon.mjs';
import { median } from './rig/median.mjs';
import { atMost, row } from './rig/rows.mjs';
import { TYPES } from './rig/types.mjs';

const ROUNDS = 5;

async function measure(empty, home) {
  await crowd(home, 100_000);
  rmSync(join(home, 'state/.index.jsonl'));
  const unindexed = await startTime(home, 'SIGTERM');
  const starts = { empty: [], stopped: [], killed: [] };
  for (let round = 0; round < ROUNDS; round++) {
    starts.empty.push(await startTime(empty, 'SIGTERM'));
    starts.stopped.push(await startTime(home, 'SIGKILL'));
    starts.killed.push(await startTime(home, 'SIGTERM'));
  }
  const [none, stopped, killed] = Object.values(starts).map(median);
  const { anyPage, page, cpu, memory } = await atRest(home);
  return [
    row('An empty home: spawn to the first page', none, 's'),
    atMost('100,000 tasks, after a clean stop', stopped / none, 'x', 2),
    atMost('100,000 tasks, after kill -9', killed / none, 'x', 2),
    row('  spawn to a search through all', anyPage, 's'),
    row('  spawn to the first page, with no index file', unindexed, 's'),
    atMost('  a page of 100, slowest filter', page, 'ms', 50),
    atMost('  CPU while idle', cpu, '%', 1),
    row('  memory', memory, 'MB'),
  ];
}

export default () => withHome(TYPES, (empty) => withHome(TYPES, (home) => measure(empty, home)));
