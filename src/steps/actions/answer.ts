// Answering a question. Its real schema lives only while its step runs, so the stored ones judge what they can.
import { z } from 'zod';
import { until } from '../../base/clock.ts';
import { invalid } from '../../base/errors.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { DoubtfulAnswer } from '../calls/host.ts';
import type { HeldTask } from '../run/held-task.ts';
import type { ActionBody } from '../views/action-table.ts';
import type { Change } from './change.ts';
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

export function answer(task: HeldTask, body: ActionBody<'answer'>): Change {
  const block = blockOf(task, 'answer', ['question'], body);
  const { id, step, name = '', schema, accepts = schema } = block;
  const refuseFor = (issues: DoubtfulAnswer['issues']): void => {
    if (issues) throw invalid(issues, `Answer ${id} again, with a value that fits ${JSON.stringify(schema)}`, 'value');
  };
  refuseFor(issuesOf(accepts, body.value));
  const apply = (): void => task.record({ t: 'ended', step, name, result: body.value });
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
