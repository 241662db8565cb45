// A report's own materials, each with what the report made of it.
import { useMemo } from 'preact/hooks';
import type { Report, TaskView } from '../api/types.ts';
import { Materials } from '../materials/materials.tsx';
import { useSession } from '../session.ts';
import { useUpdate } from './update.tsx';
import { folderOf, useReport } from './use-report.ts';

function itemsByFile(report: Report | undefined): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { source, also = [] } of report?.items ?? [])
    for (const file of new Set([source, ...also].map(({ file }) => file)))
      counts.set(file, (counts.get(file) ?? 0) + 1);
  return counts;
}

export function MaterialsTab({ task }: { task: TaskView }) {
  const { materials } = useSession().words;
  const { data } = useReport(task).loaded;
  const report = typeof data === 'object' ? data : undefined;
  const counts = useMemo(() => itemsByFile(report), [report]);
  const { changed, notice } = useUpdate(task);

  function verdict(path: string) {
    if (!report) return null;
    const { unreadable, partial, ...coverage } = report.coverage;
    const [unread, cut] = [unreadable, partial].map((files) => files.find(({ file }) => file === path));
    const items = counts.get(path);
    return (
      <>
        {items && <span class="tag good">{materials.items(items)}</span>}
        {unread && <span class="bad">{`${materials.notRead} · ${unread.cause}`}</span>}
        {cut && <span class="warn">{`${materials.partial} · ${cut.cause}`}</span>}
        {(['outside', 'empty', 'undated'] as const)
          .filter((kind) => coverage[kind].includes(path))
          .map((kind) => (
            <span key={kind} class="tag">
              {materials[kind]}
            </span>
          ))}
      </>
    );
  }

  return (
    <div class="stack">
      {notice}
      <Materials folder={folderOf(task)} period={report?.period} verdict={verdict} onChanged={() => changed()} />
    </div>
  );
}
