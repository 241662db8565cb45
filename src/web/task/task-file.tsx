// The files that a task delivers, and what a person has made of them.
import { useMay } from '../api/definitions.tsx';
import type { Edits, FileEntry, FilePage, TaskView } from '../api/types.ts';
import { type Paged, theTask, useLoad, usePages } from '../api/use-load.ts';
import { Preview } from '../files/preview.tsx';
import { useSession } from '../session.ts';

/** A person may edit a file at any time, and the stream doesn't tell of that. */
export function useFiles(id: string): Paged<FilePage> {
  const { client } = useSession();
  return usePages(id, (cursor, signal) => client.get<FilePage>(`/tasks/${id}/files`, { cursor, limit: 500 }, signal), {
    ...theTask(id),
    every: 3000,
  });
}

/** Whether it differs from what its step wrote. Undefined until that is known. */
export function useEdited({ id }: TaskView, file: FileEntry | undefined): boolean | undefined {
  const { client } = useSession();
  return useLoad(JSON.stringify(file ?? null), async (signal) => {
    if (!file) return false;
    return (await client.get<Edits>(`/tasks/${id}/edits`, { file: `out/${id}/${file.path}` }, signal)).edits.length > 0;
  }).data;
}

interface Props {
  task: TaskView;
  file: FileEntry;
  edited?: boolean;
}

export function TaskFile({ task: { id, blocked }, file, edited }: Props) {
  const { client, feed, words } = useSession();
  const may = useMay();
  async function saved(): Promise<void> {
    // Votes and links that were for the old text end, and people are told of the new. An answer checks that anyway.
    if (blocked.some(({ files }) => files?.includes(`out/${id}/${file.path}`)))
      await client.send('POST', `/tasks/${id}/refresh`).catch(() => {});
    feed.reset();
  }
  return (
    <Preview key={file.path} folder={`/tasks/${id}/files`} file={file} onSaved={may('putFile') ? saved : undefined}>
      {edited && <span class="tag warn">{words.editing.edited}</span>}
    </Preview>
  );
}
