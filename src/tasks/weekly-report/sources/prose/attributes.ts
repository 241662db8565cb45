// What the lines below an item say of the item itself.

import type { Span } from '../../entries/entry.ts';
import type { Findings } from '../findings.ts';
import type { Status } from '../words/statuses.ts';
import { readLine } from './line.ts';
import type { Node } from './outline.ts';
import { statusOf } from './status.ts';

export interface Attributes {
  status?: Status | undefined;
  owner?: string;
  due?: string | undefined;
  links: string[];
  /** The other lines. */
  rest: Node[];
}

/** Alone on a line, these are as likely a piece of work as a status. */
const ALSO_WORK = /^(?:review|testing|qa|uat|new|open|next|draft|triage|backlog|关闭)$/i;

/** "PR merged: <link>" says no more than how far its parent has come. */
const LINKED_STATUS =
  /^(?:已?提交|相关|the)? ?(?:pr|mr|patch)(?: ?#\d+)?[:： ,，]{0,3}(?:并|is |was )?(\p{L}[\p{L} ]{1,16})[.。]?$/iu;

export function attributesOf(children: readonly Node[], { dates, statusTaught }: Findings, near?: Span): Attributes {
  const found: Attributes = { links: [], rest: [] };
  for (const child of children) {
    const { block } = child;
    if (!('depth' in block) || child.head || child.children.length > 0 || block.text.length > 300) {
      found.rest.push(child);
      continue;
    }
    const { field, body } = readLine(block.text);
    const alone = block.checked === undefined && /^[\p{L}\d %/.。]+$/u.test(block.text) && !ALSO_WORK.test(block.text);
    const status =
      statusTaught(body.replace(/^(?:status|状态)[:：] ?/i, '')) ??
      (field === 'status' || field === 'progress' || alone ? statusOf(body) : undefined);
    const linked = LINKED_STATUS.exec(block.text.replace(/[:： ]{0,2}https?:\S+/, ''))?.[1];
    if (status) found.status = status;
    else if (linked && statusOf(linked)) {
      found.status = found.status === 'in_progress' ? found.status : statusOf(linked);
      found.links.push(block.links?.[0] ?? /https?:\S+/.exec(block.text)?.[0] ?? '');
    } else if (field === 'owner') found.owner = body.replaceAll('@', '');
    else if (field === 'due') found.due = dates.find(body, near)[0]?.span.to;
    else if (field === 'url' || /^https?:\S+$/.test(body)) found.links.push(block.links?.[0] ?? body);
    else found.rest.push(child);
  }
  return found;
}

/** A parent agrees with its children: with some of the work open and some ticked, it is in progress. */
export function agree(status: Status | undefined, children: readonly Node[]): Status | undefined {
  const below = children.map(({ block }) => (block.kind === 'item' ? readLine(block.text, block).status : undefined));
  if (status === 'done' && (below.includes('open') || below.includes('in_progress'))) return 'in_progress';
  return status === 'open' && below.includes('done') ? 'in_progress' : status;
}
