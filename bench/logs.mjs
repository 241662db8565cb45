// What logs cost: a step that writes a line beside one that writes none, and a command that prints 1 GB.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { timed, withDaemon, withHome } from './rig/daemon.mjs';
import { median } from './rig/median.mjs';
import { atMost, row } from './rig/rows.mjs';

const STEPS = 1000;
const FILES = {
  'tasks/turns.mjs': `
    import { task } from 'stepledger';
    const turns = (name, work) =>
      task(name).loop('step', { start: 0 }, (context) => (work(context), context.turn < ${STEPS} ? { again: 0 } : { done: 0 }));
    export default [turns('quiet', () => {}), turns('logs', ({ log }) => log.debug('a line'))];`,
  'tasks/flood.yaml': `
    input: { bytes: { type: integer } }
    steps:
      - name: print
        run: yes 'one line of the kind that a chatty command prints, over and over' | head -c "$INPUT_BYTES"`,
};

/** The most memory while a command prints. */
async function flood(daemon, id, bytes) {
  let [most, own] = [0, 0];
  let over = false;
  const running = timed(() => daemon.run({ id, type: 'flood', input: { bytes } })).finally(() => (over = true));
  while (!over) {
    most = Math.max(most, await pause(100).then(daemon.megabytes));
    own = Math.max(own, execFileSync('ps', ['-o', 'rss=', '-p', daemon.pid]) / 1024);
  }
  return { most, own, seconds: await running };
}

export default () =>
  withHome(FILES, (home) =>
    withDaemon(home, async (daemon) => {
      const samples = { quiet: [], logs: [] };
      for (let round = 0; round < 5; round++) {
        for (const type of Object.keys(samples)) samples[type].push(STEPS / (await timed(() => daemon.run({ type }))));
      }
      const small = await flood(daemon, 'small', 1e8);
      const large = await flood(daemon, 'large', 1e9);
      const folder = join(home, 'state', 'large', 'logs');
      const stored = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
      return [
        row('Steps that log nothing', median(samples.quiet), 'steps/s'),
        row("  a step's cost with one line, against none", median(samples.quiet) / median(samples.logs), 'x'),
        row('A command prints 1 GB', 1000 / large.seconds, 'MB/s'),
        row("  the daemon's most memory", large.own, 'MB'),
        atMost('  against 100 MB of output', large.own / small.own, 'x', 1.25),
        row('  with the runner', large.most, 'MB'),
        row('  against 100 MB of output', large.most / small.most, 'x'),
        atMost('  its log on disk', stored / 2 ** 20, 'MiB', 10.5),
      ];
    }),
  );
