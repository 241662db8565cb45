// Counts from the first commit on, in plain numbers, so that prom-client is loaded only if someone scrapes.
import type { Observer } from '../steps/calls/observer.ts';

export type Labels = Record<string, string>;

const keyOf = (labels: Labels): string => Object.values(labels).join(' ');

export class Counts {
  readonly series = new Map<string, { labels: Labels; value: number }>();

  add(labels: Labels): void {
    const key = keyOf(labels);
    const known = this.series.get(key);
    if (known) known.value++;
    else this.series.set(key, { labels, value: 1 });
  }

  get(labels: Labels): number {
    return this.series.get(keyOf(labels))?.value ?? 0;
  }
}

export class Timings {
  readonly series = new Map<string, { buckets: number[]; sum: number; count: number }>();

  /** The upper bounds of the buckets, in seconds. */
  constructor(readonly bounds: readonly number[]) {}

  add(type: string, seconds: number): void {
    const one = this.series.get(type) ?? { buckets: this.bounds.map(() => 0), sum: 0, count: 0 };
    this.series.set(type, one);
    one.sum += seconds;
    one.count += 1;
    for (const [index, bound] of this.bounds.entries()) {
      if (seconds <= bound) one.buckets[index] = (one.buckets[index] ?? 0) + 1;
    }
  }
}

export type Tally = ReturnType<typeof createTally>;

/** Labels are never a task's id or a step's name, of which there may be millions. */
export function createTally() {
  const finished = new Counts();
  const steps = new Counts();
  const redone = new Counts();
  const effects = new Counts();
  const blocks = new Counts();
  const attempts = new Counts();
  const attemptSeconds = new Timings([0.01, 0.1, 1, 10, 60, 600, 3600]);
  const commitSeconds = new Timings([0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5]);

  const observer: Observer = {
    async attempt({ type }, run) {
      const began = performance.now();
      const ending = await run();
      attempts.add({ type, outcome: ending.kind });
      attemptSeconds.add(type, (performance.now() - began) / 1000);
      return ending;
    },
    commit({ type }, { records }, ms) {
      commitSeconds.add(type, ms / 1000);
      for (const record of records) {
        if (record.t === 'done') steps.add({ type });
        else if (record.t === 'effect') effects.add({ type });
        else if (record.t === 'reopened') redone.add({ type, cause: record.cause });
        else if (record.t === 'blocked') blocks.add({ type, reason: record.reason });
        else if (record.t === 'phase' && ['done', 'failed', 'cancelled'].includes(record.phase)) {
          finished.add({ type, phase: record.phase });
        }
      }
    },
  };
  return { observer, finished, steps, redone, effects, blocks, attempts, attemptSeconds, commitSeconds };
}
