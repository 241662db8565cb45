// The `notify` key of the config.
import { z } from 'zod';

export const NOTICE_KINDS = ['blocked', 'stalled', 'overdue', 'failed'] as const;

const oneOrMore = <Item extends z.ZodType>(item: Item) => z.union([item, z.array(item)]);
const name = z.string().min(1);
const notifyRuleSchema = z
  .strictObject({
    channel: oneOrMore(name).optional(),
    channels: oneOrMore(name).optional(),
    on: oneOrMore(z.enum(NOTICE_KINDS)).optional(),
    /** Only tasks of these types. */
    types: oneOrMore(name).optional(),
  })
  .refine((rule) => (rule.channel ?? rule.channels) !== undefined, 'Name a "channel"');

export const notifyConfigSchema = z.union(
  [name, notifyRuleSchema, z.array(z.union([name, notifyRuleSchema]))],
  `Expected a channel's name, { "channel": name, "on": [any of ${NOTICE_KINDS.join(', ')}] }, or a list of those`,
);

export type NotifyConfig = z.infer<typeof notifyConfigSchema>;
