// The outside world, as the config describes it.
import type { Clock } from '../base/clock.ts';
import { createChannels } from '../channels/index.ts';
import { createMcpServers } from '../mcp/index.ts';
import { createModels } from '../model/index.ts';
import type { Limit } from '../steps/calls/limit.ts';
import type { Surroundings } from '../steps/define/context.ts';
import { type PlacesConfig, placesOf } from '../trackers/index.ts';

/** The keys of the config that steps can reach. */
export interface WorldConfig extends PlacesConfig {
  timezone: string;
  limits?: Record<string, Limit>;
  models?: Parameters<typeof createModels>[0];
  channels?: Parameters<typeof createChannels>[0];
  mcp?: Parameters<typeof createMcpServers>[1];
  needsToken?: boolean;
}

export const surroundingsOf = (
  home: string,
  { timezone, models, channels, mcp, needsToken = false, ...places }: WorldConfig,
  clock: Clock,
): Surroundings => ({
  home,
  timezone,
  models: createModels(models),
  channels: createChannels(channels, clock),
  mcp: createMcpServers(home, mcp),
  needsToken,
  ...placesOf(home, places),
});
