// What holds up a task's children, and theirs, to be settled from the parent.
import { ActionButtons } from '../actions/buttons.tsx';
import type { Client, Query } from '../api/client.ts';
import type { TaskPage, TaskRow, TaskView } from '../api/types.ts';
import { anyTask, useLoad } from '../api/use-load.ts';
import { TaskPills } from '../parts/status.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { Needs } from './needs.tsx';
import { useTask } from './use-task.ts';

const MOST_SHOWN = 5;
const MOST_PARENTS = 12;

const waitsForChild = ({ waiting }: TaskRow): boolean => waiting.some(({ on }) => on === 'child');

async function heldUp(client: Client, id: string, signal: AbortSignal): Promise<TaskRow[]> {
  const list = async (query: Query): Promise<TaskRow[]> => (await client.get<TaskPage>('/tasks', query, signal)).tasks;
  const found = new Map<string, TaskRow>();
  const parents = [id];
  for (const [index, parent] of parents.entries()) {
    if (index === MOST_PARENTS || found.size > MOST_SHOWN) break;
    const [needy, others] = await Promise.all([
      list({ parent, attention: true, limit: MOST_SHOWN + 1 }),
      list({ parent, phase: 'waiting,working,paused' }),
    ]);
    for (const row of [...needy, ...others.filter(({ phase }) => phase === 'paused')]) found.set(row.id, row);
    parents.push(...new Set([...needy, ...others].filter(waitsForChild).map((row) => row.id)));
  }
  return [...found.values()];
}

function Child({ row }: { row: TaskRow }) {
  const { data: task } = useTask(row.id);
  const resume = task?.actions.filter(({ action, block }) => action === 'resume' && !block) ?? [];
  return (
    <div class="child">
      <p class="buttons">
        <a href={hrefOf(`/tasks/${row.id}`)}>
          <b>{row.goal.slice(0, 200)}</b>
        </a>
        <code>{row.id}</code>
        <TaskPills task={row} />
        {task && <ActionButtons task={task} offers={resume} lead />}
      </p>
      <Needs row={row} task={task} mostBlocks={3} />
    </div>
  );
}

function HeldUp({ id }: { id: string }) {
  const { client, words } = useSession();
  const { data = [] } = useLoad(id, (signal) => heldUp(client, id, signal), anyTask);
  if (data.length === 0) return null;
  return (
    <section class="card needs" aria-label={words.trouble.child}>
      <header class="card-title">
        <h2>{words.trouble.child}</h2>
        {data.length > MOST_SHOWN && <a href={hrefOf('/tasks', { parent: id })}>{words.trouble.moreChildren}</a>}
      </header>
      {data.slice(0, MOST_SHOWN).map((row) => (
        <Child key={row.id} row={row} />
      ))}
    </section>
  );
}

export const ChildNeeds = ({ task }: { task: TaskView }) =>
  waitsForChild(task) || task.error ? <HeldUp id={task.id} /> : null;
