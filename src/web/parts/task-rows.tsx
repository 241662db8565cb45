import type { TaskRow } from '../api/types.ts';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { TaskBar, TaskPills } from './status.tsx';
import { Tags } from './tags.tsx';
import { When } from './time.tsx';

const MOST_TAGS = 6;

function Row({ task }: { task: TaskRow }) {
  const { words, formats } = useSession();
  const { id, type, phase, next, counts, deadline } = task;
  const start = phase === 'waiting' ? task.waiting.find(({ on }) => on === 'start')?.until : undefined;
  const ended = phase === 'done' || phase === 'failed' || phase === 'cancelled';
  return (
    <li class="task-row">
      <div class="what">
        <a class="goal one-line" href={hrefOf(`/tasks/${id}`)}>
          {task.goal.slice(0, 300)}
        </a>
        <p class="meta">
          <code class="one-line">{id}</code>
          <span>{words.typeTitle(type)}</span>
          {start ? (
            <When at={start} phrase={words.rows.starts} />
          ) : (
            next &&
            phase !== 'cancelled' && (
              <span class="one-line">{task.progress ?? words.tasks.next(words.stepTitle(type, next))}</span>
            )
          )}
          {deadline && !ended && <When at={deadline} phrase={words.rows.deadline} />}
          <Tags tags={task.tags} most={MOST_TAGS} />
        </p>
      </div>
      <TaskPills task={task} />
      <span class="share">
        <TaskBar task={task} />
        {formats.number(counts.done)}/{formats.number(counts.done + counts.pending)}
      </span>
      <When at={task.updatedAt} />
    </li>
  );
}

export function TaskRows({ tasks }: { tasks: TaskRow[] }) {
  return (
    <ul class="card rows">
      {tasks.map((task) => (
        <Row key={task.id} task={task} />
      ))}
    </ul>
  );
}
