import { useState } from 'preact/hooks';
import type { HistoryPage, TaskView } from '../api/types.ts';
import { theTask, usePages } from '../api/use-load.ts';
import { LogButton } from '../logs/button.tsx';
import { Await, Pager } from '../parts/loading.tsx';
import type { Tone } from '../parts/status.tsx';
import { LongText } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { lookUp } from '../words/en.ts';

const TONES: Record<string, Tone> = {
  done: 'good',
  effect: 'good',
  action: 'busy',
  reopened: 'busy',
  checked: 'busy',
  failed: 'bad',
  interrupted: 'warn',
  blocked: 'warn',
  stale: 'warn',
};

export function History({ task: { id, type } }: { task: TaskView }) {
  const { client, words, formats } = useSession();
  const [reverse, setReverse] = useState(true);
  const paged = usePages(
    String(reverse),
    (cursor, signal) => client.get<HistoryPage>(`/tasks/${id}/history`, { cursor, reverse, limit: 100 }, signal),
    theTask(id),
  );
  return (
    <div class="stack">
      <div class="buttons end">
        <select
          aria-label={words.history.order}
          onChange={({ currentTarget }) => setReverse(currentTarget.selectedIndex === 0)}
        >
          <option>{words.history.newest}</option>
          <option>{words.history.oldest}</option>
        </select>
      </div>
      <Await loaded={paged}>
        {({ history }) => (
          <ol class="card rows history">
            {history.map(({ at, kind, step, text }, index) => (
              <li key={index}>
                <time dateTime={at} title={at}>
                  {formats.exact(at)}
                </time>
                <span class={`tag ${lookUp(TONES, kind) ?? ''}`}>{lookUp(words.history.kinds, kind) ?? kind}</span>
                <div>
                  {step && <code>{words.stepTitle(type, step)}</code>}
                  <LongText text={text} lines={3} />
                  {kind === 'failed' && step && <LogButton failed {...{ id, step, at }} />}
                </div>
              </li>
            ))}
          </ol>
        )}
      </Await>
      <Pager paged={paged} />
    </div>
  );
}
