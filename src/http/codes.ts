// Puts `said`, with the code and values of each sentence, beside the sentences of a reply.

import type { Group } from '../sentences/catalogue/index.ts';
import { recognise, type Said } from '../sentences/recognise.ts';
import type { Route } from './route.ts';
import { type Tasks, typeOf } from './tasks.ts';

type Holder = Record<string, unknown>;

/** Entries of the history that begin with somebody's own text or name. */
const ENTRIES = new Map<unknown, Group>([
  ['progress', 'task'],
  ['remark', 'task'],
  ['action', 'action'],
  ['voted', 'action'],
]);

/** The fields that hold a sentence, and where to look for it. */
const FIELDS = new Map<string, (holder: Holder) => Group>(
  Object.entries({
    detail: () => 'refusal',
    remedy: () => 'remedy',
    description: () => 'type',
    goal: () => 'task',
    progress: () => 'task',
    note: () => 'task',
    who: () => 'who',
    what: ({ on }) => (on ? 'wait' : 'block'),
    summary: ({ action, how, tolerated }) => (action ? 'offer' : tolerated || how === 'tolerated' ? 'failure' : 'task'),
    text: ({ kind }) => ENTRIES.get(kind) ?? 'history',
    message: ({ field }) => (field === undefined ? 'failure' : 'invalid'),
    error: () => 'refusal',
    fault: () => 'failure',
    why: () => 'why',
    stale: () => 'why',
    redone: () => 'why',
    reason: ({ slot }) => (slot ? 'gap' : 'why'),
    warning: () => 'gap',
  } satisfies Record<string, (holder: Holder) => Group>),
);

/** What users and their tasks have written, and the API's own description. */
const NOT_OURS = new Set(
  'input result details schema body value answer evidence effects instructions plan lines task paths components'.split(
    ' ',
  ),
);

/** A copy, since the reply may be the store's own. `type` is that of the task which it is about. */
export function withCodes<Reply>(reply: Reply, type?: string): Reply {
  if (Array.isArray(reply)) return reply.map((item) => withCodes(item, type)) as Reply;
  if (reply?.constructor !== Object) return reply;
  const copy: Holder = { ...reply };
  const own = typeof copy.type === 'string' ? copy.type : type;
  const said: Record<string, Said> = {};
  for (const [field, value] of Object.entries(copy)) {
    const group = FIELDS.get(field)?.(copy);
    // What follows `fileAt` is the text of a file.
    const end = field === 'what' ? (copy.fileAt as number | undefined) : undefined;
    const found = group && typeof value === 'string' && recognise(value.slice(0, end), group, own);
    if (found) said[field] = found;
    else if (!NOT_OURS.has(field)) copy[field] = withCodes(value, own);
  }
  return (Object.keys(said).length > 0 ? { ...copy, said } : copy) as Reply;
}

/** Codes can double a reply's size, so they go to those who ask. */
export const givingCodes = (route: Route, engine: Tasks): Route => ({
  ...route,
  async handle(call) {
    const reply = await route.handle(call);
    if (!/(^|,)\s*codes\s*($|,)/i.test(String(call.request.headers.prefer)) || reply?.constructor !== Object)
      return reply;
    const id = route.path.startsWith('/tasks/:id/') && !('type' in (reply as object)) && call.params.id;
    return withCodes(reply, id ? await typeOf(engine, String(id)) : undefined);
  },
});
