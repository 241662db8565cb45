import { useErrorBoundary } from 'preact/hooks';
import { lazy } from '../parts/lazy.tsx';
import { Empty, Trouble } from '../parts/loading.tsx';
import { hrefOf, type Place } from '../place.ts';
import { useSession } from '../session.ts';
import { NeedsYou } from './needs-you.tsx';
import { NewTask } from './new-task.tsx';
import { Task } from './task.tsx';
import { Tasks } from './tasks.tsx';

const Schedules = lazy(() => import('./schedules/view.tsx').then((module) => module.Schedules));
const Materials = lazy(() => import('../materials/view.tsx').then((module) => module.MaterialsView));
const Runners = lazy(() => import('./runners.tsx').then((module) => module.Runners));

/** An id goes into requests as it is, so an address must not be able to make it a path. */
const ID = /^[A-Za-z0-9][\w.-]{0,79}$/;

/** The view that a place stands for. */
export function View({ place: { parts, query } }: { place: Place }) {
  const { lost } = useSession().words;
  const [error] = useErrorBoundary(reportError);
  const [section, id, tab] = parts;
  if (error) return <Trouble error={error} />;
  if (section === undefined) return <NeedsYou />;
  if (section === 'new') return <NewTask query={query} />;
  if (section === 'schedules') return <Schedules />;
  if (section === 'materials') return <Materials query={query} />;
  if (section === 'runners') return <Runners />;
  if (section === 'tasks' && id === undefined) return <Tasks query={query} />;
  if (section === 'tasks' && id && ID.test(id)) return <Task id={id} tab={tab} />;
  return (
    <Empty icon="alert" title={lost.title}>
      <a class="button" href={hrefOf('/tasks')}>
        {lost.back}
      </a>
    </Empty>
  );
}
