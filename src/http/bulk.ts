// One action for every task that matches a filter.
import { z } from 'zod';
import { invalid, Refusal } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Actor } from '../base/roles.ts';
import type { Summary } from '../checkpoint/ledger/schema.ts';
import { tagSchema } from '../checkpoint/new-task.ts';
import { healthSchema, phaseSchema } from '../checkpoint/records.ts';
import type { TaskQuery } from '../checkpoint/store/store.ts';
import { isFinished } from '../checkpoint/task-state.ts';
import { type Route, route } from './route.ts';
import { signedQuery } from './task-routes.ts';
import type { Tasks } from './tasks.ts';
import { type BulkReply, bulkActionSchema, bulkReplySchema } from './types.ts';

const AT_ONCE = 16;
const IDS_SHOWN = 100;

/** An empty value is most often an unset variable. Passing over it, as a list does, would widen the filter. */
const term = z.string().max(200).regex(/\S/, 'Give a value, or leave this out').optional();
const several = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((given) => (typeof given === 'string' ? given.split(',') : given), z.array(item).min(1)).optional();

export const bulkSchema = signedQuery.extend({
  filter: z
    .strictObject({
      phase: several(phaseSchema),
      health: several(healthSchema),
      tag: several(tagSchema),
      ...{ type: term, schedule: term, parent: term, prefix: term, search: term },
      attention: z.boolean().optional(),
    })
    .refine((filter) => Object.values(filter).some(Boolean), 'It is empty, and would match every task')
    .describe('As for listing tasks'),
  dryRun: z.boolean().optional().describe('Only say what matches'),
  atMost: z.int().min(0).optional().describe('Change nothing if more match, such as more than a dry run counted'),
});

/** All are found before any is changed, since a change may move a task in or out of the list. Oldest first. */
async function matching(engine: Tasks, filter: Omit<TaskQuery, 'limit'>) {
  const found = new Map<string, Pick<Summary, 'id' | 'phase' | 'parent' | 'createdAt'>>();
  let cursor: string | undefined;
  do {
    const page = await engine.list({ ...filter, limit: 1000, cursor });
    for (const { id, phase, parent, createdAt } of page.tasks) found.set(id, { id, phase, parent, createdAt });
    cursor = page.cursor ?? undefined;
  } while (cursor);
  const tasks = [...found.values()].sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const depthOf = ({ parent = '' }: { parent?: string }, depth = 0): number => {
    const above = depth < found.size && found.get(parent);
    return above ? depthOf(above, depth + 1) : depth;
  };
  // Queued ones go first, or they would start in the slots that the others free. Parents go before their children.
  const waves: (typeof tasks)[] = [];
  for (const task of tasks) {
    const wave = 2 * depthOf(task) + Number(task.phase !== 'queued');
    waves[wave] ??= [];
    waves[wave].push(task);
  }
  return { tasks, waves: waves.filter(Boolean) };
}

async function bulk(engine: Tasks, log: Log, action: z.infer<typeof bulkActionSchema>, body: unknown, caller: Actor) {
  const parsed = bulkSchema.safeParse(body);
  if (!parsed.success)
    throw invalid(parsed.error.issues, 'Send a filter of GET /tasks: {"filter":{"phase":"failed"}}.');
  const { filter, dryRun, atMost = Number.POSITIVE_INFINITY, ...signed } = parsed.data;
  const { tasks, waves } = await matching(engine, { ...filter, attention: filter.attention || undefined });
  const reply: BulkReply = { matched: tasks.length, changed: 0, refused: [] };
  if (dryRun) return { ...reply, ids: tasks.slice(0, IDS_SHOWN).map(({ id }) => id) };
  if (tasks.length > atMost) {
    const message = `${tasks.length} tasks match now, which is more than ${atMost}. Nothing has changed`;
    throw new Refusal(409, message, 'Count them again.');
  }

  const changed = new Set<string>();
  async function change({ id, phase, parent = '' }: (typeof tasks)[number]): Promise<void> {
    try {
      await (action === 'delete' ? engine.remove(id) : engine.act(id, action, signed, caller));
      if (action === 'delete') log.info({ task: id, ...signed, by: caller.user ?? signed.by }, 'deleted on request');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const withParent = action === 'cancel' && error.status === 409 && changed.has(parent) && !isFinished(phase);
      if (!withParent || (await engine.get(id)).phase === 'done')
        return void reply.refused.push({ id, status: error.status, detail: error.message });
    }
    reply.changed = changed.add(id).size;
  }
  for (const wave of waves) {
    for (let at = 0; at < wave.length; at += AT_ONCE) await Promise.all(wave.slice(at, at + AT_ONCE).map(change));
  }
  return reply;
}

export const bulkRoute = (engine: Tasks, log: Log): Route =>
  route({
    method: 'POST',
    path: '/bulk/:action',
    name: 'bulk',
    needs: 'admin',
    summary: 'Cancel, retry, pause, resume or delete every task that matches a filter',
    params: z.object({ action: bulkActionSchema }),
    body: bulkSchema,
    answers: { 200: { description: 'What came of it', json: bulkReplySchema } },
    handle: ({ params, body, caller }) => bulk(engine, log, params.action, body, caller),
  });
