import { useMay } from '../api/definitions.tsx';
import type { FileEntry, FilePage, TaskView } from '../api/types.ts';
import { theTask, useLoad } from '../api/use-load.ts';
import { Preview } from '../files/preview.tsx';
import { Await, Empty, Pager } from '../parts/loading.tsx';
import { refine, usePlace } from '../place.ts';
import { useSession } from '../session.ts';
import { isHidden, reportAmong } from './delivered.tsx';
import { TaskFile, useEdited, useFiles } from './task-file.tsx';

/** Newest first. */
function useKept(id: string): FileEntry[] {
  const { client } = useSession();
  const allowed = useMay()('listKept');
  const load = async (signal: AbortSignal): Promise<FileEntry[]> =>
    allowed ? (await client.get<FilePage>(`/tasks/${id}/kept`, {}, signal)).files : [];
  const { data = [] } = useLoad(`${id} ${allowed}`, load, theTask(id));
  return data.toSorted((a, b) => b.modifiedAt.localeCompare(a.modifiedAt));
}

export function Files({ task }: { task: TaskView }) {
  const { id } = task;
  const { words, formats } = useSession();
  const { query } = usePlace();
  const paged = useFiles(id);
  const kept = useKept(id);
  const files = paged.data?.files.toSorted((a, b) => Number(isHidden(a)) - Number(isHidden(b))) ?? [];
  const own = files.find(({ path }) => path === query.get('file')) ?? reportAmong(files) ?? files[0];
  const copy = kept.find(({ path }) => path === query.get('kept')) ?? (own ? undefined : kept[0]);
  const edited = useEdited(task, own);

  const entry = (kind: 'file' | 'kept', file: FileEntry) => (
    <li key={file.path}>
      <button
        type="button"
        aria-current={file === (copy ?? own)}
        onClick={() => refine(`/tasks/${id}/files`, { [kind]: file.path })}
      >
        <code>{kind === 'file' ? file.path : file.path.replace(/^\w+-/, '')}</code>
        <small class="size">{kind === 'file' ? formats.bytes(file.size) : formats.moment(file.modifiedAt)}</small>
      </button>
    </li>
  );

  if (!own && !copy) {
    return (
      <Await loaded={paged}>
        {() => <Empty icon="file" title={words.files.none} hint={words.files.noneHint(id)} />}
      </Await>
    );
  }
  return (
    <div class="files">
      <div class="stack tight">
        {own && <ul class="card">{files.map((file) => entry('file', file))}</ul>}
        <Pager paged={paged} />
        {kept.length > 0 && (
          <section class="stack tight" aria-label={words.editing.kept}>
            <p class="hint">{words.editing.kept}</p>
            <ul class="card">{kept.map((file) => entry('kept', file))}</ul>
          </section>
        )}
      </div>
      {copy ? (
        <Preview key={copy.path} folder={`/tasks/${id}/kept`} file={copy} />
      ) : (
        own && <TaskFile task={task} file={own} edited={edited} />
      )}
    </div>
  );
}
