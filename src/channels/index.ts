import { type Clock, systemClock } from '../base/clock.ts';
import { configured } from '../base/configured.ts';
import type { Channel, Channels } from '../steps/define/channel-port.ts';
import { chatChannel } from './chat.ts';
import type { ChannelConfig, ChannelsConfig } from './config.ts';
import { emailChannel } from './email.ts';
import { webhookChannel } from './webhook.ts';

function openChannel(name: string, config: ChannelConfig, clock: Clock): Channel {
  switch (config.kind) {
    case 'webhook':
      return webhookChannel(name, config);
    case 'email':
      return emailChannel(name, config);
    default:
      return chatChannel(name, config, clock);
  }
}

/** `clock` counts the sends of each minute. Signatures use the real time, because the receiver does. */
export function createChannels(config: ChannelsConfig = {}, clock: Clock = systemClock): Channels {
  const channels = Object.entries(config).map(([name, entry]) => [name, openChannel(name, entry, clock)] as const);
  return configured('channels', 'channel', Object.fromEntries(channels), (_name, channel) => channel);
}
