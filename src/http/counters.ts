import { Counter, Histogram, Registry } from 'prom-client';

export type Counters = ReturnType<typeof createCounters>;

/** Labels are never a task's id or a step's name, of which there may be millions. */
export function createCounters() {
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, ...labels: string[]) =>
    new Counter({ name: `stepledger_${name}_total`, help, labelNames: ['type', ...labels], registers });
  const histogram = (name: string, help: string, buckets: number[]) =>
    new Histogram({ name: `stepledger_${name}_duration_seconds`, help, labelNames: ['type'], buckets, registers });
  return {
    registry,
    finished: counter('tasks_finished', 'Tasks that became done, failed or cancelled', 'phase'),
    steps: counter('steps_done', 'Steps committed as done'),
    redone: counter('steps_reopened', 'Finished steps that had to be done again', 'cause'),
    attempts: counter('attempts', 'Attempts at steps, by how they ended', 'outcome'),
    effects: counter('effects', 'Effects recorded as done'),
    blocks: counter('blocks', 'Blocks raised', 'reason'),
    runnersLost: new Counter({
      name: 'stepledger_runners_lost_total',
      help: 'Runners that died, or were killed with tasks in them',
      labelNames: ['how'],
      registers,
    }),
    attemptSeconds: histogram('attempt', 'How long attempts ran', [0.01, 0.1, 1, 10, 60, 600, 3600]),
    commitSeconds: histogram(
      'commit',
      'How long commits took to become durable',
      [0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5],
    ),
  };
}
