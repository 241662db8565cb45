import type { FileEntry, TaskView } from '../api/types.ts';
import { isHtml } from '../files/preview.tsx';
import { TaskFile, useEdited, useFiles } from './task-file.tsx';

export const isHidden = ({ path }: FileEntry): boolean => /(^|\/)\./.test(path);

/** The one to show first. */
export function reportAmong(files: FileEntry[]): FileEntry | undefined {
  const named = files.filter(({ path }) => /^(report|index)\.(html?|md|txt)$/i.test(path));
  return named.find(isHtml) ?? named[0] ?? files.find((file) => isHtml(file) && !isHidden(file));
}

export const isReport = ({ type }: TaskView): boolean => type === 'weekly-report';

/** What the task has delivered. Once report.md is edited or up for approval, the HTML beside it is not what counts. */
export function Delivered({ task }: { task: TaskView }) {
  const files = useFiles(task.id).data?.files ?? [];
  const asked = files.find(({ path }) => task.blocked.some(({ file }) => file === `out/${task.id}/${path}`));
  const text = asked ?? files.find(({ path }) => path === 'report.md');
  const edited = useEdited(task, text);
  const file = asked ?? (edited ? text : reportAmong(files));
  if (!file) return null;
  return <TaskFile {...{ task, file, edited }} />;
}
