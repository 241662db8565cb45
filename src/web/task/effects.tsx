import type { Client } from '../api/client.ts';
import type { StepPage, StepView, TaskView } from '../api/types.ts';
import { theTask, usePages } from '../api/use-load.ts';
import { Await, Empty, Pager } from '../parts/loading.tsx';
import { Pill } from '../parts/status.tsx';
import { Value } from '../parts/text.tsx';
import { useSession } from '../session.ts';

const ENOUGH = 50;

export function EffectLine({ effect, step }: { effect: StepView['effects'][number]; step?: string }) {
  const { words, formats } = useSession();
  return (
    <div class="effect stack tight">
      <p class="buttons">
        <b>{effect.name}</b>
        <Pill status={effect.status} />
      </p>
      <p class="meta">
        {step && <code>{step}</code>}
        <span>
          {words.effects.key} <code>{effect.key}</code>
        </span>
        {effect.at && <time dateTime={effect.at}>{`${words.trouble.begun} ${formats.exact(effect.at)}`}</time>}
      </p>
      {effect.shown !== undefined && <Value value={effect.shown} />}
      {effect.result !== undefined && effect.result !== null && <Value value={effect.result} />}
    </div>
  );
}

/** Effects are listed by step, and a long run of steps may have none, so this reads on until it has a page of them. */
async function stepsWithEffects(
  client: Client,
  id: string,
  from: string | undefined,
  signal: AbortSignal,
): Promise<Omit<StepPage, 'total'>> {
  const steps: StepView[] = [];
  let cursor = from ?? null;
  do {
    const page: StepPage = await client.get(`/tasks/${id}/steps`, { cursor, limit: 1000 }, signal);
    steps.push(...page.steps.filter(({ effects }) => effects.length > 0));
    cursor = page.cursor;
  } while (cursor !== null && steps.length < ENOUGH);
  return { steps, cursor };
}

export function Effects({ task: { id, type } }: { task: TaskView }) {
  const { client, words } = useSession();
  const paged = usePages(id, (cursor, signal) => stepsWithEffects(client, id, cursor, signal), theTask(id));
  return (
    <div class="stack">
      <Await loaded={paged}>
        {({ steps }) =>
          steps.length === 0 ? (
            <Empty icon="send" title={words.effects.none} hint={words.effects.noneHint} />
          ) : (
            <ul class="card rows">
              {steps.flatMap(({ step, effects }) =>
                effects.map((effect) => (
                  <li key={JSON.stringify([step, effect.name])} class="padded">
                    <EffectLine effect={effect} step={words.stepTitle(type, step)} />
                  </li>
                )),
              )}
            </ul>
          )
        }
      </Await>
      <Pager paged={paged} />
    </div>
  );
}
