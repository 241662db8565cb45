import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Client } from '../api/client.ts';
import type { FileEntry } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { Icon } from '../parts/icon.tsx';
import { Await } from '../parts/loading.tsx';
import { useDraft } from '../remembered.ts';
import { useSession } from '../session.ts';
import { Download } from './download.tsx';
import { type Edit, Editor } from './editor.tsx';
import { dataUrlOf, framed } from './framed.ts';
import { Prose } from './prose.tsx';
import { type Decoded, decode, readFile, routeOf } from './read.ts';

const MOST_WHOLE = 16 * 1024 * 1024;
const MOST_TEXT = 256 * 1024;

type Content = Decoded & { kind: 'html' | 'image' | 'text' | 'none'; etag?: string; cut?: number };

export const isHtml = ({ path }: FileEntry): boolean => /\.html?$/i.test(path);
const isMarkdown = ({ path }: FileEntry): boolean => /\.(md|markdown)$/i.test(path);

async function contentOf(client: Client, folder: string, file: FileEntry, signal: AbortSignal): Promise<Content> {
  const read = async (path: string): Promise<Blob> => (await readFile(client, routeOf(folder, path), signal)).blob;
  const { path, size } = file;
  if (size <= MOST_WHOLE && isHtml(file))
    return { kind: 'html', text: await framed(await (await read(path)).text(), path, read) };
  // Not a blob: address, which has this page's origin: an SVG opened from one in a tab could run scripts there.
  if (size <= MOST_WHOLE && /\.(png|jpe?g|gif|webp|avif|svg)$/i.test(path))
    return { kind: 'image', text: await dataUrlOf(await read(path)) };
  const most = isMarkdown(file) ? MOST_WHOLE : MOST_TEXT;
  const { blob, etag } = await readFile(client, routeOf(folder, path), signal, size > most ? most : undefined);
  const decoded = await decode(blob);
  if (!decoded) return { kind: 'none', text: '' };
  return size > most ? { kind: 'text', text: decoded.text, cut: most } : { kind: 'text', ...decoded, etag };
}

interface Props {
  /** The route that lists it. */
  folder: string;
  file: FileEntry;
  /** If it is given, text can be edited. */
  onSaved?: () => void;
  /** For its header. */
  children?: ComponentChildren;
}

export function Preview({ folder, file, onSaved, children }: Props) {
  const { client, words, formats } = useSession();
  const { path } = file;
  const route = routeOf(folder, path);
  const [saves, setSaves] = useState(0);
  const version = `${file.size} ${file.modifiedAt} ${saves}`;
  const loaded = useLoad(version, (signal) => contentOf(client, folder, file, signal));
  const [edit, setEdit] = useDraft<Edit | null>(`edit ${route}`, () => null);
  const card = useRef<HTMLElement>(null);
  const { text = '', etag = '', encode } = loaded.data ?? {};

  function ended(saved: boolean): void {
    setEdit(null);
    card.current?.focus({ preventScroll: true });
    if (!saved) return;
    setSaves(saves + 1);
    onSaved?.();
  }

  function show({ kind, text, cut }: Content) {
    switch (kind) {
      case 'html':
        // An empty sandbox: an origin of its own, and no scripts, forms, pop-ups or navigation of this page.
        // The key makes a new frame for new text, since a changed srcdoc would add to the browser's history.
        return <iframe key={text} sandbox="" srcdoc={text} title={path} />;
      case 'image':
        return <img src={text} alt={path} />;
      case 'none':
        return <p class="hint">{words.files.noPreview}</p>;
      case 'text':
        return (
          <div class={isMarkdown(file) ? undefined : 'mono'}>
            <Prose text={text} label={words.editing.text(path)} />
            {cut && <p class="hint">{words.files.cut(formats.bytes(cut))}</p>}
          </div>
        );
    }
  }

  const editable = onSaved && encode;
  return (
    <section ref={card} class="card preview" aria-label={path} tabIndex={-1}>
      <header>
        <Icon name="file" tone="idle" />
        <code class="one-line">{path}</code>
        <small class="size">{formats.bytes(file.size)}</small>
        {children}
        {editable && !edit && (
          <button type="button" class="small" onClick={() => setEdit({ text, etag })}>
            <Icon name="edit" /> {words.editing.edit}
          </button>
        )}
        <Download folder={folder} path={path} />
      </header>
      {editable && edit ? (
        <Editor {...{ route, edit, encode }} name={path} onChange={setEdit} onEnd={ended} />
      ) : (
        <Await loaded={loaded}>{show}</Await>
      )}
    </section>
  );
}
