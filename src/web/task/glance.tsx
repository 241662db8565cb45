// The ledger in three columns: done, next and blocked.
import type { ComponentChildren } from 'preact';
import type { TaskView } from '../api/types.ts';
import { Card } from '../parts/heading.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import { When } from '../parts/time.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';

const SHOWN = 4;

function Line(props: { icon: IconName; tone: string; step: string; children?: ComponentChildren }) {
  return (
    <li>
      <Icon name={props.icon} tone={props.tone} />
      <code class="one-line" title={props.step}>
        {props.step}
      </code>
      <small class="one-line">{props.children}</small>
    </li>
  );
}

export function Glance({ task }: { task: TaskView }) {
  const { words, formats } = useSession();
  const { done, pending, blocked, counts, error } = task;
  const failed = task.failures?.map(({ step }) => step) ?? (error ? [error.step] : []);
  const titleOf = (step: string): string => words.stepTitle(task.type, step);
  const total = (count: number) => <span class="count">{formats.number(count)}</span>;
  const rest = (count: number, phrase: (count: number) => string, status?: string) =>
    count > SHOWN && (
      <a class="rest" href={hrefOf(`/tasks/${task.id}/steps`, { status })}>
        {phrase(count - SHOWN)}
      </a>
    );

  function next(step: string) {
    const wait = task.waiting.find((entry) => entry.step === step);
    const running = task.running.includes(step);
    return (
      <Line
        key={step}
        step={titleOf(step)}
        icon={running ? 'play' : wait ? 'clock' : 'dot'}
        tone={running ? 'busy' : 'idle'}
      >
        {running && (task.progress ?? words.status.running)}
        {running && wait && ' · '}
        {wait?.until && <When at={wait.until} phrase={(when) => `${when} · `} />}
        {wait && <span title={wait.what}>{wait.what}</span>}
      </Line>
    );
  }

  return (
    <div class="glance">
      <Card title={words.task.done} aside={total(counts.done)}>
        {done.length === 0 && <p class="hint">{words.task.noneDone}</p>}
        <ul>
          {done
            .slice(-SHOWN)
            .reverse()
            .map(({ step, summary, how, stale, undone }) => (
              <Line
                key={step}
                step={titleOf(step)}
                icon={stale || how === 'tolerated' ? 'alert' : 'check'}
                tone={stale || how === 'tolerated' ? 'warn' : how === 'skipped' || undone ? 'idle' : 'good'}
              >
                {how === 'tolerated' && `${words.task.tolerated} · `}
                {undone ? words.task.undone : (stale ?? (how === 'skipped' ? words.status.skipped : summary))}
              </Line>
            ))}
        </ul>
        {rest(counts.done, words.task.earlier)}
      </Card>
      <Card title={words.task.next} aside={total(counts.pending)}>
        {pending.length === 0 && <p class="hint">{words.task.noneNext}</p>}
        <ul>{pending.slice(0, SHOWN).map(next)}</ul>
        {rest(counts.pending, words.more)}
      </Card>
      <Card title={words.task.blocked} aside={total(blocked.length + failed.length)}>
        {blocked.length === 0 && !error && <p class="hint">{words.task.noneBlocked}</p>}
        <ul>
          {failed.slice(0, SHOWN).map((step) => (
            <Line key={step} step={titleOf(step)} icon="cross" tone="bad">
              {words.status.failed}
            </Line>
          ))}
          {blocked.slice(0, SHOWN).map(({ id, step, who }) => (
            <Line key={id} step={titleOf(step) || task.id} icon="alert" tone="warn">
              {words.needsYou.who(who)}
            </Line>
          ))}
        </ul>
        {rest(failed.length, words.more, 'failed')} {rest(blocked.length, words.more, 'blocked')}
      </Card>
    </div>
  );
}
