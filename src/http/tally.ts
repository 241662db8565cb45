// Counts what the engine does. prom-client is loaded when there is something to count, and not before `begin`, so no
// resumed step waits for it.
import type { Commit } from '../checkpoint/records.ts';
import type { Counters } from './counters.ts';

export type Tally = ReturnType<typeof createTally>;

export function createTally() {
  let loading: Promise<Counters> | undefined;
  let begin = (): void => {};
  const begun = new Promise<void>((resolve) => {
    begin = resolve;
  });
  const counters = () => (loading ??= begun.then(async () => (await import('./counters.ts')).createCounters()));
  // A failure to load stops no task. The next scrape reports it.
  const count = (add: (counters: Counters) => void): void => void counters().then(add, () => {});

  const observer = {
    attempted: (type: string, outcome: string, seconds: number): void =>
      count(({ attempts, attemptSeconds }) => {
        attempts.inc({ type, outcome });
        attemptSeconds.observe({ type }, seconds);
      }),
    runnerEnded: (died: boolean): void =>
      count(({ runnersLost }) => runnersLost.inc({ how: died ? 'died' : 'killed' })),
    committed(type: string, { records }: Commit, ms: number): void {
      count(({ commitSeconds, steps, effects, redone, blocks, finished }) => {
        commitSeconds.observe({ type }, ms / 1000);
        for (const record of records) {
          if (record.t === 'done') steps.inc({ type });
          else if (record.t === 'effect') effects.inc({ type });
          else if (record.t === 'reopened') redone.inc({ type, cause: record.cause });
          else if (record.t === 'blocked') blocks.inc({ type, reason: record.reason });
          else if (record.t === 'phase' && ['done', 'failed', 'cancelled'].includes(record.phase)) {
            finished.inc({ type, phase: record.phase });
          }
        }
      });
    },
  };
  return { observer, counters, begin };
}
