import { lazy } from '../parts/lazy.tsx';
import { Await } from '../parts/loading.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { ChildNeeds } from '../task/child-needs.tsx';
import { isReport } from '../task/delivered.tsx';
import { Effects } from '../task/effects.tsx';
import { Files } from '../task/files.tsx';
import { Header } from '../task/header.tsx';
import { History } from '../task/history.tsx';
import { hasNeeds, Needs } from '../task/needs.tsx';
import { Overview } from '../task/overview.tsx';
import { Standing } from '../task/standing.tsx';
import { Steps } from '../task/steps.tsx';
import { useTask } from '../task/use-task.ts';

const TABS = {
  overview: Overview,
  report: lazy(() => import('../report/report.tsx').then((part) => part.ReportTab)),
  materials: lazy(() => import('../report/materials.tsx').then((part) => part.MaterialsTab)),
  steps: Steps,
  logs: lazy(() => import('../logs/log.tsx').then((part) => part.LogTab)),
  effects: Effects,
  history: History,
  files: Files,
};
type Tab = keyof typeof TABS;
const OF_REPORTS: Tab[] = ['report', 'materials'];

export function Task({ id, tab: given }: { id: string; tab?: string }) {
  const { words } = useSession();
  return (
    <Await loaded={useTask(id, 10_000)}>
      {(task) => {
        const names = (Object.keys(TABS) as Tab[]).filter((name) => isReport(task) || !OF_REPORTS.includes(name));
        const tab = names.find((name) => name === given) ?? 'overview';
        const Panel = TABS[tab];
        return (
          <div class="stack roomy">
            <Header task={task} />
            {hasNeeds(task) && (
              <section class={`card needs ${task.error ? 'failing' : ''}`} aria-label={words.nav.needsYou}>
                <Needs row={task} task={task} />
              </section>
            )}
            <ChildNeeds task={task} />
            <Standing task={task} />
            {/* Of a damaged task nothing is known but that. */}
            {task.blocked[0]?.reason !== 'damaged' && (
              <div class="stack">
                <nav class="tabs wrapping" aria-label={task.id}>
                  {names.map((name) => (
                    <a
                      key={name}
                      href={hrefOf(`/tasks/${id}/${name}`)}
                      aria-current={name === tab ? 'page' : undefined}
                    >
                      {words.task.tabs[name]}
                    </a>
                  ))}
                </nav>
                <Panel task={task} />
              </div>
            )}
          </div>
        );
      }}
    </Await>
  );
}
