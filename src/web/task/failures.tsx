import { useState } from 'preact/hooks';
import { ActionMenu } from '../actions/buttons.tsx';
import { offersFor } from '../actions/choices.ts';
import type { TaskView } from '../api/types.ts';
import { LogButton } from '../logs/button.tsx';
import { LongText } from '../parts/text.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';

const AT_FIRST = 4;

interface Props {
  task: TaskView;
  failures: { step: string; message: string }[];
  /** There are more than these. */
  partial: boolean;
  /** What can be done to one of them. */
  actions: string[];
}

export function Failures({ task, failures, partial, actions }: Props) {
  const { words } = useSession();
  const [all, setAll] = useState(false);
  const shown = all ? failures : failures.slice(0, AT_FIRST);
  return (
    <>
      <ul class="failures">
        {shown.map(({ step, message }) => (
          <li key={step}>
            <div>
              <p class="meta">
                <code>{words.stepTitle(task.type, step)}</code>
                <LogButton failed id={task.id} step={step} />
              </p>
              <LongText text={message} lines={2} />
            </div>
            <ActionMenu small task={task} offers={offersFor(task, step, actions)} />
          </li>
        ))}
      </ul>
      <p class="meta">
        {failures.length > AT_FIRST && (
          <button type="button" class="link" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? words.showLess : words.more(failures.length - AT_FIRST)}
          </button>
        )}
        {partial && <a href={hrefOf(`/tasks/${task.id}/steps`, { status: 'failed' })}>{words.trouble.allFailures}</a>}
      </p>
    </>
  );
}
