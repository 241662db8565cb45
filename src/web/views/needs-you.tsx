import type { TaskPage, TaskRow, TaskView } from '../api/types.ts';
import { anyTask, useLoad, usePages } from '../api/use-load.ts';
import { Heading } from '../parts/heading.tsx';
import { Await, Empty, Pager } from '../parts/loading.tsx';
import { TaskPills } from '../parts/status.tsx';
import { Tags } from '../parts/tags.tsx';
import { Since } from '../parts/time.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { Needs } from '../task/needs.tsx';
import { SomeTasks } from './some-tasks.tsx';

function Entry({ row }: { row: TaskRow }) {
  const { client, words } = useSession();
  // Keyed by what decides the actions, so that other tasks' changes cost no request here.
  const key = JSON.stringify([row.updatedAt, row.phase, row.health, row.blocked.map(({ id }) => id)]);
  const { data: task } = useLoad(key, (signal) => client.get<TaskView>(`/tasks/${row.id}`, {}, signal));
  return (
    <li class="card entry">
      <header>
        <div class="what">
          <h2 class="one-line">
            <a href={hrefOf(`/tasks/${row.id}`)}>{row.goal.slice(0, 300)}</a>
          </h2>
          <p class="meta">
            <code>{row.id}</code>
            <span>{words.typeTitle(row.type)}</span>
            <Since at={row.updatedAt} phrase={words.needsYou.for} />
            <Tags tags={row.tags} most={6} />
          </p>
        </div>
        <TaskPills task={row} />
      </header>
      <Needs row={row} task={task} mostBlocks={3} />
    </li>
  );
}

export function NeedsYou() {
  const { client, words } = useSession();
  const { needsYou } = words;
  const paged = usePages(
    'attention',
    (cursor, signal) => client.get<TaskPage>('/tasks', { attention: true, limit: 20, cursor }, signal),
    anyTask,
  );
  return (
    <div class="stack roomy">
      <Heading title={words.nav.needsYou} hint={needsYou.hint} />
      <Await loaded={paged}>
        {({ tasks }) =>
          tasks.length > 0 ? (
            <ol class="stack" aria-label={words.nav.needsYou}>
              {tasks.map((row) => (
                <Entry key={row.id} row={row} />
              ))}
            </ol>
          ) : (
            <Empty icon="check" title={needsYou.none} hint={needsYou.noneHint} />
          )
        }
      </Await>
      <Pager paged={paged} />
      <SomeTasks title={needsYou.underWay} filter={{ phase: 'queued,working,waiting,paused', health: 'ok' }} />
      <SomeTasks title={needsYou.finished} filter={{ phase: 'done' }} />
    </div>
  );
}
