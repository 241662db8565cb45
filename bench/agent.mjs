// 500 turns against a scripted model that answers at once, so that what is timed is the daemon's own work.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { openModelServer } from '../test/support/model-wire.js';
import { withDaemon, withHome } from './rig/daemon.mjs';
import { median } from './rig/median.mjs';
import { atMost, row } from './rig/rows.mjs';

const TURNS = 500;
const SOURCE = Array.from({ length: 30 }, (_, at) => `Berth ${at} took ${at * 37} ships this season.`).join('\n');

function callFor(turn) {
  if (turn === TURNS) return { name: 'finish', input: { summary: 'Done' } };
  if (turn % 10 === 0)
    return { name: 'todo_write', input: { todos: [{ content: `Part ${turn}`, status: 'completed' }] } };
  if (turn % 2 === 0) return { name: 'write_file', input: { path: `part-${turn}.md`, content: SOURCE.slice(0, 300) } };
  return { name: 'read_file', input: { path: 'materials/source.md' } };
}

export default async function measure() {
  const turns = [];
  let journal;
  const server = await openModelServer((request, kept) => {
    kept.length = 0;
    if (!request.tools.length) return 'The agent read the source and wrote several parts.';
    turns.push({ at: performance.now(), bytes: request.raw.length, journal: statSync(journal).size });
    return { calls: [{ id: `call_${turns.length}`, ...callFor(turns.length) }] };
  });
  const config = { models: { main: server.model(undefined, { contextTokens: 16_000 }) } };
  const files = { 'stepledger.config.json': JSON.stringify(config), 'materials/source.md': SOURCE };
  const memory = await withHome(files, (home) =>
    withDaemon(home, async (daemon) => {
      journal = join(home, 'state/long/journal.jsonl');
      await daemon.run({ type: 'agent', id: 'long', goal: 'Write up each berth' });
      return daemon.megabytes();
    }),
  ).finally(server.close);

  // The first hundred are left out: the code is still warming up, and the context is filling for the first time.
  const [early, late] = [turns.slice(100, 200), turns.slice(400)].map((part) => ({
    request: Math.max(...part.map(({ bytes }) => bytes)) / 1000,
    ms: median(part.slice(1).map(({ at }, index) => at - part[index].at)),
    journal: part.at(-1).journal - part[0].journal,
  }));
  return [
    row('Largest request, turns 401 to 500', late.request, 'kB'),
    atMost('  against turns 101 to 200', late.request / early.request, 'times', 1.1),
    row('Median turn, turns 401 to 500', late.ms, 'ms'),
    atMost('  against turns 101 to 200', late.ms / early.ms, 'times', 1.25),
    row('Journal growth a turn, turns 401 to 500', late.journal / 99 / 1000, 'kB'),
    atMost('  against turns 101 to 200', late.journal / early.journal, 'times', 1.1),
    row('Memory after 500 turns', memory, 'MB'),
  ];
}
