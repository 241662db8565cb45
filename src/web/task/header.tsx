import { ActionButtons, ActionMenu } from '../actions/buttons.tsx';
import { ForkDialog, useMayFork } from '../actions/fork.tsx';
import type { TaskView } from '../api/types.ts';
import { useTitle } from '../parts/heading.tsx';
import { TaskBar, TaskPills } from '../parts/status.tsx';
import { Tags } from '../parts/tags.tsx';
import { LongText } from '../parts/text.tsx';
import { When } from '../parts/time.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { hasNeeds } from './needs.tsx';

const LONGEST_TITLE = 160;

function Facts({ task }: { task: TaskView }) {
  const { words } = useSession();
  const { facts } = words;
  const { schedule, parent, forkedFrom, holder, startAt, deadline, issues = [] } = task;
  const delayed = task.waiting.some(({ on }) => on === 'start');
  const ended = ['done', 'failed', 'cancelled'].includes(task.phase);
  return (
    <p class="meta">
      <TaskPills task={task} />
      <code>{task.id}</code>
      <a href={hrefOf('/tasks', { type: task.type })}>{words.typeTitle(task.type)}</a>
      <Tags tags={task.tags} />
      {schedule && <a href={hrefOf('/tasks', { schedule })}>{`${words.tasks.schedule} ${schedule}`}</a>}
      {parent && <a href={hrefOf(`/tasks/${parent}`)}>{`${words.tasks.parent} ${parent}`}</a>}
      {forkedFrom && <a href={hrefOf(`/tasks/${forkedFrom}`)}>{facts.forkedFrom(forkedFrom)}</a>}
      {issues.map(({ tracker, id, url }) => (
        <a key={tracker} href={url} target="_blank" rel="noreferrer">
          {facts.issue(tracker, id)}
        </a>
      ))}
      {holder && <span>{`${words.task.holder} ${holder}`}</span>}
      {delayed && startAt ? (
        <When at={startAt} phrase={facts.starts} />
      ) : (
        <When
          at={[task.createdAt, startAt && startAt <= task.updatedAt ? startAt : ''].sort()[1] ?? ''}
          phrase={(when) => `${words.task.started} ${when}`}
        />
      )}
      <When at={task.updatedAt} phrase={(when) => `${words.task.updated} ${when}`} />
      {deadline && !ended && <When at={deadline} phrase={facts.deadline} />}
    </p>
  );
}

export function Header({ task }: { task: TaskView }) {
  const { words, setDialog } = useSession();
  const { goal, counts } = task;
  const title = [...(goal.split('\n', 1)[0] ?? '')].slice(0, LONGEST_TITLE).join('');
  useTitle(title);
  const loose = task.actions.filter(({ block }) => !block);
  const outside = ['pause', 'resume', ...(hasNeeds(task) || task.tolerated ? [] : ['retry'])];
  const fork = {
    label: words.fork.title,
    summary: words.fork.summary,
    act: () => setDialog(<ForkDialog task={task} />),
  };
  return (
    <header class="stack tight">
      <div class="heading">
        <div class="stack tight">
          <h1>{title === goal ? goal : `${title} …`}</h1>
          <Facts task={task} />
        </div>
        <div class="buttons">
          <ActionButtons
            task={task}
            offers={loose.filter(({ action }) => outside.includes(action))}
            lead={task.phase === 'paused'}
          />
          <ActionMenu
            task={task}
            offers={loose.filter(({ action }) => !outside.includes(action))}
            more={useMayFork(task) ? [fork] : []}
          />
        </div>
      </div>
      {title !== goal && <LongText text={goal} />}
      <div class="share whole">
        <TaskBar task={task} />
        {words.task.progress(counts.done, counts.done + counts.pending)}
      </div>
    </header>
  );
}
