// A loop that sleeps on every turn, at turn 100 and at turn 100,000, each time after kill -9. And a task of large results.
import { spawnDaemon, timed, withDaemon, withHome } from './rig/daemon.mjs';
import { median } from './rig/median.mjs';
import { atMost, row } from './rig/rows.mjs';

const TURNS = 100;
const ROUNDS = 3;

/** It stops every hundred turns from `from` on. Until shortly before, it doesn't sleep, which saves ten minutes. */
const FILES = {
  'tasks/loops.mjs': `
    import { task, z } from 'stepledger';
    export default [
      task('sleeper', { input: z.object({ from: z.number() }) }).loop('turn', { start: 0 }, async (c) => {
        if (c.turn >= c.input.from && c.turn % ${TURNS} === 0) await c.waitFor('go');
        else if (c.turn > c.input.from - ${TURNS}) await c.sleep('nap', '1ms');
        return { again: c.turn };
      }),
      task('large', { input: z.object({ count: z.number() }) })
        .each('part', { over: ({ count }) => [...Array(count).keys()] }, ({ item }) => String(item).padEnd(1e6, 'x'))
        .step('end', () => null),
    ];`,
};

const costsAt = (from) =>
  withHome(FILES, async (home) => {
    const { id } = await withDaemon(home, (daemon) => daemon.run({ type: 'sleeper', input: { from } }, 'blocked'));
    const samples = [];
    for (let round = 0; round < ROUNDS; round++) {
      const daemon = spawnDaemon(home);
      try {
        const restart = await timed(() => daemon.post(`/tasks/${id}/events/go`, {}));
        const turns = await timed(() => daemon.get(`/tasks/${id}?wait=10m`));
        samples.push({ restart: restart * 1000, turn: (turns * 1000) / TURNS, memory: daemon.megabytes() });
      } finally {
        await daemon.kill();
      }
    }
    return (figure) => median(samples.map((sample) => sample[figure]));
  });

const memoryWith = (count) =>
  withHome(FILES, (home) =>
    withDaemon(home, (daemon) => daemon.run({ type: 'large', input: { count } }).then(daemon.megabytes)),
  );

export default async () => {
  const [early, late] = [await costsAt(100), await costsAt(100_000)];
  const [few, many] = [await memoryWith(100), await memoryWith(1000)];
  return [
    ...[
      ['A sleeping turn, after 100,000', 'turn', 'ms'],
      ['From the spawn to its waking', 'restart', 'ms'],
      ['Memory, with the runner', 'memory', 'MB'],
    ].flatMap(([name, figure, unit]) => [
      row(name, late(figure), unit),
      atMost('  against turn 100', late(figure) / early(figure), 'x', 1.25),
    ]),
    row('Memory after 1,000 results of 1 MB', many, 'MB'),
    atMost('  against 100 of them', many / few, 'x', 1.25),
  ];
};
