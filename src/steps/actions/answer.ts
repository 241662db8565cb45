// Answering a question. Its real schema lives only while its step runs, so the stored ones judge what they can.
import { z } from 'zod';
import { until } from '../../base/clock.ts';
import { invalid, Refusal } from '../../base/errors.ts';
import type { Actor } from '../../base/roles.ts';
import { hasVoted, tallyOf, tallyText } from '../../checkpoint/ledger/votes.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { DoubtfulAnswer } from '../calls/host.ts';
import { markOf, revise, seenIn } from '../evidence/question-files.ts';
import type { HeldTask } from '../run/held-task.ts';
import type { ActionBody } from '../views/action-table.ts';
import type { Change } from './change.ts';
import { mustBeAsked, mustBeAsSeen, mustBeUnanswered } from './question.ts';
import { blockOf } from './refusals.ts';

/** How long the reply waits for the step to come to its question. After that, a refusal shows as a new question. */
const PATIENCE = 2000;

function issuesOf(schema: Json | undefined, value: Json): DoubtfulAnswer['issues'] {
  try {
    if (schema === undefined) return undefined;
    return z.fromJSONSchema(schema as Parameters<typeof z.fromJSONSchema>[0]).safeParse(value).error?.issues;
  } catch {
    // Not every schema can be read back.
    return undefined;
  }
}

export function answer(task: HeldTask, body: ActionBody<'answer'>, actor: Actor): Change {
  mustBeUnanswered(task, body);
  const block = blockOf(task, 'answer', ['question'], body);
  const { id, step, name = '', schema, accepts = schema, quorum, file } = block;
  mustBeAsked(task, block, actor);
  const shown = file && markOf(task.files, file);
  const seen = quorum === undefined ? undefined : seenIn(task.files, block.files);
  // After those two looks, so that an edit in between is refused and not taken for what was approved.
  if (body.digest !== undefined) mustBeAsSeen(task, [block], body.digest);
  const refuseFor = (issues: DoubtfulAnswer['issues']): void => {
    if (issues) throw invalid(issues, `Answer ${id} again, with a value that fits ${JSON.stringify(schema)}`, 'value');
  };
  refuseFor(issuesOf(quorum === undefined ? accepts : schema, body.value));
  const voter = quorum !== undefined && body.value === true ? actor.user : undefined;
  if (voter !== undefined && seen === block.seen && hasVoted(block, voter))
    throw new Refusal(409, `${voter} has already said true to ${id}`, `${tallyText(tallyOf(block))}.`, { voted: true });
  const apply = (): void => {
    if (voter !== undefined) {
      revise(task, block, seen);
      task.record({ t: 'voted', step, id, by: voter });
      if ((block.votes?.length ?? 0) < (quorum ?? 0)) return;
    }
    task.record({ t: 'ended', step, name, result: body.value, shown });
  };
  if (!issuesOf(schema, body.value)) return { step, check: true, apply };

  const doubtful: DoubtfulAnswer = { block, judged: false };
  return {
    step,
    check: true,
    apply() {
      task.doubtful = [...(task.doubtful ?? []), doubtful];
      apply();
    },
    async verdict() {
      const { clock } = task.host;
      const latest = clock.elapsed() + PATIENCE;
      const onItsWay = (): boolean =>
        task.life === 'working' && task.mayStart() && (task.steps.running.has(step) || task.steps.startable);
      // A clock that a test has stopped must not hold the reply for ever.
      await until(() => doubtful.judged || !onItsWay() || clock.elapsed() > latest, 15 * PATIENCE);
      task.doubtful = task.doubtful?.filter((other) => other !== doubtful);
      if (doubtful.issues) await task.journal.commitOrFail();
      refuseFor(doubtful.issues);
    },
  };
}
