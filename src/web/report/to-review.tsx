import type { TaskView } from '../api/types.ts';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { useReport } from './use-report.ts';

/** On the Overview: how much there is to go through, and the way there. */
export function ToReview({ task }: { task: TaskView }) {
  const { report: words } = useSession().words;
  const { data: report } = useReport(task).loaded;
  if (typeof report !== 'object') return null;
  const checks = report.check?.length ?? 0;
  return (
    <div class={`card padded buttons ${checks > 0 ? 'needs' : ''}`}>
      <b class="apart">{words.summary(report.items.length, checks)}</b>
      <a class="button" href={hrefOf(`/tasks/${task.id}/materials`)}>
        {words.addMaterials}
      </a>
      <a class="button" href={hrefOf(`/tasks/${task.id}/report`)}>
        {words.review}
      </a>
    </div>
  );
}
