// The engine with its runner in this process, on types and surroundings that are given rather than configured.
import { type ConfigInput, loadConfig } from '../daemon/config.ts';
import { openEngine } from '../daemon/engine.ts';
import type { Engine, EngineOptions } from '../daemon/engine-api.ts';
import { Pool } from '../daemon/runners/pool.ts';
import { inlineLauncher } from '../runner/inline.ts';
import type { Surroundings } from '../steps/define/context.ts';
import type { TaskType } from '../steps/define/definition.ts';

export interface InlineOptions extends Surroundings, Omit<EngineOptions, 'pool' | 'daemonId'> {
  types: readonly TaskType[];
  pace?: number;
  limits?: ConfigInput['limits'];
}

export async function openInlineEngine(options: InlineOptions): Promise<Engine> {
  const {
    home,
    timezone,
    models,
    channels,
    trackers,
    repos,
    mcp,
    needsToken,
    clock,
    disk,
    log,
    store,
    pace = 0,
  } = options;
  const types = async () => ({ types: options.types.map((type) => ({ type })) });
  const launcher = inlineLauncher({
    clock,
    disk,
    log,
    types,
    surroundings: () => ({ home, timezone, models, channels, trackers, repos, mcp, needsToken }),
  });
  const pool = new Pool(launcher, clock, () => {});
  const about = { startedAt: clock.now(), shared: store.relay !== undefined, notifies: options.onNotice !== undefined };
  const limits = options.limits && loadConfig(home, { timezone, limits: options.limits }).limits;
  pool.adopt(await pool.load({ home, config: { timezone, limits }, pace, ...about }));
  return openEngine({ ...options, pool, daemonId: 'test' });
}
