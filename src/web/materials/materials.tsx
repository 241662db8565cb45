// One folder of materials/: what is in it, and the ways to change that.
import type { ComponentChildren } from 'preact';
import { useMay } from '../api/definitions.tsx';
import type { FileEntry, FilePage } from '../api/types.ts';
import { usePages } from '../api/use-load.ts';
import { Preview } from '../files/preview.tsx';
import { routeOf, statusOf } from '../files/read.ts';
import { Form } from '../forms/form.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';
import { Await, Empty, Pager } from '../parts/loading.tsx';
import { When } from '../parts/time.tsx';
import { useSession } from '../session.ts';
import { AddMaterials } from './add.tsx';

interface FileProps {
  file: FileEntry;
  onChanged(): void;
}

export function MaterialDialog({ file, onChanged }: FileProps) {
  const { words, setDialog } = useSession();
  return (
    <Dialog wide title={words.materials.title}>
      <Preview folder="/materials" file={file} onSaved={useMay()('putMaterial') ? onChanged : undefined} />
      <div class="buttons end">
        <button type="button" onClick={() => setDialog(null)}>
          {words.close}
        </button>
      </div>
    </Dialog>
  );
}

function RemoveDialog({ file: { path }, onChanged }: FileProps) {
  const { client, words, setDialog, announce } = useSession();
  const { materials } = words;
  async function remove(): Promise<void> {
    await client.send('DELETE', routeOf('/materials', path), { accept: 404 });
    setDialog(null);
    announce(materials.removed(path));
    onChanged();
  }
  return (
    <Dialog title={materials.removeOne(path)}>
      <Form danger submit={materials.remove} onSubmit={remove} onClose={() => setDialog(null)}>
        {() => <p>{materials.removing}</p>}
      </Form>
    </Dialog>
  );
}

interface Props {
  /** Below materials/; empty for all of it. */
  folder: string;
  period?: { from: string; to: string } | null;
  /** What a report made of a file, by its path below the folder. */
  verdict?: (path: string) => ComponentChildren;
  onChanged?: () => void;
}

/** Today, or the day of the period that is nearest to it. */
function dayIn(period: Props['period']): string {
  const today = new Date().toLocaleDateString('sv');
  return period ? ([period.from, today, period.to].sort()[1] ?? today) : today;
}

export function Materials({ folder, period, verdict, onChanged: tell }: Props) {
  const { client, feed, words, formats, setDialog } = useSession();
  const { materials } = words;
  const may = useMay();
  const route = folder ? routeOf('/materials', folder) : '/materials';
  const paged = usePages(
    route,
    (cursor, signal) =>
      client.get<FilePage>(route, { cursor, limit: 100 }, signal).catch((error) => {
        // A folder is made with its first file.
        if (statusOf(error) === 404) return { files: [], cursor: null };
        throw error;
      }),
    { when: ({ reset }) => reset, every: 5000 },
  );
  function onChanged(): void {
    feed.reset();
    tell?.();
  }

  function row(file: FileEntry) {
    const name = folder && file.path.startsWith(`${folder}/`) ? file.path.slice(folder.length + 1) : file.path;
    return (
      <li key={file.path} class="material">
        <div>
          <button type="button" class="link" onClick={() => setDialog(<MaterialDialog {...{ file, onChanged }} />)}>
            <code>{name}</code>
          </button>
          <p class="meta">
            <span>{formats.bytes(file.size)}</span>
            <When at={file.modifiedAt} />
            {verdict?.(name)}
          </p>
        </div>
        {may('deleteMaterial') && (
          <button
            type="button"
            class="quiet"
            title={materials.remove}
            aria-label={materials.removeOne(name)}
            onClick={() => setDialog(<RemoveDialog {...{ file, onChanged }} />)}
          >
            <Icon name="cross" />
          </button>
        )}
      </li>
    );
  }

  return (
    <div class="halves">
      {may('putMaterial') && <AddMaterials folder={folder} day={dayIn(period)} onAdded={onChanged} />}
      <div class="stack">
        <Await loaded={paged}>
          {({ files }) =>
            files.length === 0 ? (
              <Empty icon="file" title={materials.none} />
            ) : (
              <ul class="card rows" aria-label={materials.title}>
                {files.map(row)}
              </ul>
            )
          }
        </Await>
        <Pager paged={paged} />
      </div>
    </div>
  );
}
