// Who hears of a change, and in what words.

import { iso } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import { clip, clipMiddle } from '../../base/text.ts';
import type { Notice } from '../../checkpoint/ledger/notice.ts';
import { tallyText } from '../../checkpoint/ledger/votes.ts';
import type { Channels, Message } from '../../steps/define/channel-port.ts';
import { NOTICE_KINDS, type NotifyConfig } from './config.ts';

/** The names of the channels that hear of this kind of change to a task of this type. */
export type Audience = (kind: Notice['kind'], type: string) => string[];

/** Throws if `notify` names a channel that is not configured. */
export function audienceOf(config: NotifyConfig | undefined, channels: Channels): Audience {
  const rules = [config ?? []].flat().map((given) => {
    const rule = typeof given === 'string' ? { channel: given } : given;
    return {
      names: [rule.channel ?? [], rule.channels ?? []].flat(),
      on: [rule.on ?? NOTICE_KINDS].flat(),
      types: rule.types === undefined ? undefined : [rule.types].flat(),
    };
  });
  try {
    for (const name of rules.flatMap(({ names }) => names)) channels.get(name);
  } catch (error) {
    throw new Error(`The config's "notify" cannot be used. ${messageOf(error)}`);
  }
  return (kind, type) => {
    const fitting = rules.filter(({ on, types }) => on.includes(kind) && (types?.includes(type) ?? true));
    return [...new Set(fitting.flatMap(({ names }) => names))];
  };
}

/** A question can hold a whole draft. The notice only has to get its reader to the task. */
function cause({ kind, task, block, revised }: Notice): string[] {
  if (kind === 'failed' && task.error)
    return [`Step ${task.error.step} failed: ${clipMiddle(task.error.message, 700)}`];
  if (kind === 'stalled') return [`No progress since ${task.updatedAt}${task.next ? `, at step ${task.next}` : ''}`];
  if (!block) return [];
  return [
    ...(revised ? ['Its files have changed, so earlier votes and links are void.'] : []),
    `Step ${block.step} waits for ${block.who} (${block.reason}): ${clipMiddle(block.what, 700)}`,
    ...[tallyText(block) ?? []].flat(),
    `${kind === 'overdue' ? 'Was due' : 'Due'} by ${block.until}`,
  ];
}

export function noticeMessage(notice: Notice): Message {
  const { kind, task, block, how, link } = notice;
  const goal = clip(task.goal, 200);
  return {
    title: `Task ${task.id} ${kind === 'failed' ? 'has failed' : `is ${kind}`}`,
    text: [`Goal: ${goal}`, ...cause(notice), ...(link ? [`To answer: ${link}`] : []), `To move it on: ${how}`].join(
      '\n',
    ),
    data: { kind, id: task.id, type: task.type, goal, ...(block && { block: block.id }), how, ...(link && { link }) },
  };
}

export function failedSlotMessage(schedule: string, { slot, reason }: { slot: number; reason: string }): Message {
  const how = `stepledger schedule show ${schedule}`;
  return {
    title: `Schedule ${schedule} failed to start its run`,
    text: `Slot ${iso(slot)}: ${reason}\nTo look into it: ${how}`,
    data: { kind: 'failed', schedule, slot: iso(slot), how },
  };
}
