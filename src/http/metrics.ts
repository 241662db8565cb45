// A scrape: the tally's counters, and gauges that are read for it.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { Counter, Gauge, Registry } from 'prom-client';
import { StoreUnavailable } from '../base/errors.ts';
import { phaseSchema } from '../checkpoint/records.ts';
import type { Tally } from './tally.ts';
import type { Tasks } from './tasks.ts';
import type { HealthReply } from './types.ts';
import { runnerSchema } from './types.ts';

const FLAGS = ['stalled', 'overdue'];

/** Zeroes are given too: an alert on a series that is absent never clears. */
async function countTasks(engine: Tasks): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, label: string) =>
    new Gauge({ name, help, labelNames: ['type', label], registers: [registry] });
  const phases = gauge('stepledger_tasks', 'Tasks in the store', 'phase');
  const flags = gauge('stepledger_tasks_flagged', 'Tasks that are stalled or overdue', 'health');
  const types = new Set(engine.types().map(({ name }) => name));
  let cursor: string | undefined;
  do {
    const page = await engine.list({ limit: 1000, cursor });
    for (const { type, phase, health } of page.tasks) {
      types.add(type);
      phases.inc({ type, phase });
      if (FLAGS.includes(health)) flags.inc({ type, health });
    }
    cursor = page.cursor ?? undefined;
    await nextTurn();
  } while (cursor);
  for (const type of types) {
    for (const phase of phaseSchema.options) phases.inc({ type, phase }, 0);
    for (const health of FLAGS) flags.inc({ type, health }, 0);
  }
  return registry;
}

export async function renderMetrics(engine: Tasks, tally: Tally, health: HealthReply) {
  // A scrape matters most when the store is out, so it then gives all the rest.
  const tasks = await countTasks(engine).catch((error) => {
    if (!(error instanceof StoreUnavailable)) throw error;
  });
  const registry = Registry.merge([tasks ?? new Registry(), (await tally.counters()).registry]);
  const registers = [registry];
  const gauge = (name: string, help: string, value = 0): void => new Gauge({ name, help, registers }).set(value);
  gauge('stepledger_store_up', '1 while the store can be read and written', tasks && !health.fault ? 1 : 0);
  gauge('stepledger_daemons', 'Live daemons on this store', health.daemons?.length);
  gauge('stepledger_slots', 'How many tasks may work at once', health.concurrency);
  gauge('stepledger_slots_used', 'How many tasks hold a slot', health.working);
  gauge(
    'stepledger_reload_failed',
    '1 while the last reload has failed, and older code runs',
    health.reload?.error ? 1 : 0,
  );
  const runners = new Gauge({
    name: 'stepledger_runners',
    help: 'Runners, by state',
    labelNames: ['state'],
    registers,
  });
  for (const state of runnerSchema.shape.state.options) runners.inc({ state }, 0);
  for (const { state } of health.runners ?? []) runners.inc({ state });
  gauge('process_resident_memory_bytes', 'Resident memory', process.memoryUsage.rss());
  gauge('process_start_time_seconds', 'When the process began', performance.timeOrigin / 1000);
  const { user, system } = process.cpuUsage();
  new Counter({ name: 'process_cpu_seconds_total', help: 'User and system CPU time', registers }).inc(
    (user + system) / 1e6,
  );
  return { type: registry.contentType, text: await registry.metrics() };
}
