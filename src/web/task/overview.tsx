import type { TaskView } from '../api/types.ts';
import { Card } from '../parts/heading.tsx';
import { lazy } from '../parts/lazy.tsx';
import { LongText, Value } from '../parts/text.tsx';
import { useSession } from '../session.ts';
import { SomeTasks } from '../views/some-tasks.tsx';
import { isSpending, Plan, Spending } from './agent.tsx';
import { Answers } from './answers.tsx';
import { Delivered, isReport } from './delivered.tsx';
import { Glance } from './glance.tsx';
import { Message } from './message.tsx';
import { Timeline } from './timeline.tsx';

const ToReview = lazy(() => import('../report/to-review.tsx').then((part) => part.ToReview));

export function Overview({ task }: { task: TaskView }) {
  const { words } = useSession();
  const briefing = task.instructions?.find(({ step }) => step === task.next);
  const values = [
    { title: words.task.result, value: task.phase === 'done' ? task.result : null },
    { title: words.task.answers, value: task.answers?.length ? task.answers : null },
    { title: words.task.input, value: JSON.stringify(task.input) === '{}' ? null : task.input },
  ];
  return (
    <div class="stack">
      <Glance task={task} />
      <Message task={task} />
      {briefing && (
        <Card title={words.facts.instructions(briefing.step)}>
          <LongText text={briefing.instructions} lines={8} />
        </Card>
      )}
      <div class="columns">
        {task.plan && task.plan.length > 0 && <Plan plan={task.plan} />}
        {Object.entries(task.details ?? {}).map(([name, value]) =>
          isReport(task) && name === 'check' ? (
            <ToReview key={name} task={task} />
          ) : isSpending(name, value) ? (
            <Spending key={name} spending={value} />
          ) : (
            <Card key={name} title={name}>
              <Value value={value} />
            </Card>
          ),
        )}
      </div>
      <Delivered task={task} />
      <Answers task={task} />
      <Timeline task={task} />
      <SomeTasks title={words.task.children} filter={{ parent: task.id }} />
      <div class="columns">
        {values
          .filter(({ value }) => value !== null)
          .map(({ title, value }) => (
            <Card key={title} title={title}>
              <Value value={value} />
            </Card>
          ))}
      </div>
    </div>
  );
}
