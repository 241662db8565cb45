import { setImmediate as nextTurn } from 'node:timers/promises';
import { AggregatorRegistry } from 'prom-client';
import { StoreUnavailable } from '../base/errors.ts';
import { phaseSchema } from '../checkpoint/records.ts';
import { Counts, type Labels, type Tally, type Timings } from './tally.ts';
import type { Tasks } from './tasks.ts';
import type { HealthReply } from './types.ts';

type Value = { labels: Labels; value: number; metricName?: string };

/** prom-client's own form of a collected metric, which is also how its workers pass theirs on. */
const metric = (type: string, name: string, help: string, values: Value[]) => ({
  type,
  name,
  help,
  values,
  aggregator: 'sum',
});
const single = (value = 0): Value[] => [{ labels: {}, value }];
const each = (counts: Counts): Value[] => [...counts.series.values()];
const gauge = (name: string, help: string, values: Value[]) => metric('gauge', `stepledger_${name}`, help, values);
const counter = (name: string, help: string, counts: Counts) =>
  metric('counter', `stepledger_${name}_total`, help, each(counts));

function histogram(short: string, help: string, { bounds, series }: Timings) {
  const name = `stepledger_${short}_duration_seconds`;
  const values = [...series].flatMap(([type, { buckets, sum, count }]) => [
    ...[...buckets, count].map((value, index) => ({
      metricName: `${name}_bucket`,
      labels: { type, le: String(bounds[index] ?? '+Inf') },
      value,
    })),
    { metricName: `${name}_sum`, labels: { type }, value: sum },
    { metricName: `${name}_count`, labels: { type }, value: count },
  ]);
  return metric('histogram', name, help, values);
}

/** Zeroes are given too: an alert on a series that is absent never clears. */
async function countTasks(engine: Tasks) {
  const phases = new Counts();
  const flags = new Counts();
  const types = new Set(engine.types().map(({ name }) => name));
  let cursor: string | undefined;
  do {
    const page = await engine.list({ limit: 1000, cursor });
    for (const { type, phase, health } of page.tasks) {
      types.add(type);
      phases.add({ type, phase });
      flags.add({ type, health });
    }
    cursor = page.cursor ?? undefined;
    await nextTurn();
  } while (cursor);
  const all = (counts: Counts, label: string, values: readonly string[]): Value[] =>
    [...types].flatMap((type) =>
      values.map((value) => ({ labels: { type, [label]: value }, value: counts.get({ type, [label]: value }) })),
    );
  return [
    gauge('tasks', 'Tasks in the store', all(phases, 'phase', phaseSchema.options)),
    gauge('tasks_flagged', 'Tasks that are stalled or overdue', all(flags, 'health', ['stalled', 'overdue'])),
  ];
}

export async function renderMetrics(engine: Tasks, tally: Tally, health: HealthReply) {
  // A scrape matters most when the store is out, so it then gives all the rest.
  const tasks = await countTasks(engine).catch((error) => {
    if (!(error instanceof StoreUnavailable)) throw error;
  });
  const cpu = process.cpuUsage();
  const registry = AggregatorRegistry.aggregate([
    [
      ...(tasks ?? []),
      gauge('store_up', '1 while the store can be read and written', single(tasks && !health.fault ? 1 : 0)),
      gauge('daemons', 'Live daemons on this store', single(health.daemons?.length)),
      gauge('slots', 'How many tasks may work at once', single(health.concurrency)),
      gauge('slots_used', 'How many tasks hold a slot', single(health.working)),
      counter('tasks_finished', 'Tasks that became done, failed or cancelled', tally.finished),
      counter('steps_done', 'Steps committed as done', tally.steps),
      counter('steps_reopened', 'Finished steps that had to be done again', tally.redone),
      counter('attempts', 'Attempts at steps, by how they ended', tally.attempts),
      counter('effects', 'Effects recorded as done', tally.effects),
      counter('blocks', 'Blocks raised', tally.blocks),
      histogram('attempt', 'How long attempts ran', tally.attemptSeconds),
      histogram('commit', 'How long commits took to become durable', tally.commitSeconds),
      metric('gauge', 'process_resident_memory_bytes', 'Resident memory', single(process.memoryUsage.rss())),
      metric('gauge', 'process_start_time_seconds', 'When the process began', single(performance.timeOrigin / 1000)),
      metric('counter', 'process_cpu_seconds_total', 'User and system CPU time', single((cpu.user + cpu.system) / 1e6)),
    ],
  ]);
  return { type: registry.contentType, text: await registry.metrics() };
}
