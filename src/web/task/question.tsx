// A question, and the file that it shows.
import { useState } from 'preact/hooks';
import type { Block } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { Prose } from '../files/prose.tsx';
import { Await } from '../parts/loading.tsx';
import { Notice } from '../parts/notice.tsx';
import { LongText } from '../parts/text.tsx';
import { useSession } from '../session.ts';

/** `block` is as its own route gives it. */
export function WholeQuestion({ block: { what, file, fileAt, cut, digest } }: { block: Block }) {
  const { answers, editing } = useSession().words;
  return (
    <div key={digest} class="stack tight">
      <div class={file ? 'lead' : 'quote asked'}>
        <Prose text={what.slice(0, fileAt).trim()} label={answers.text} />
      </div>
      {file && fileAt !== undefined && (
        <div class="quote asked">
          <Prose text={what.slice(fileAt)} label={editing.text(file)} />
        </div>
      )}
      {file && cut && <Notice tone="warn" title={answers.notWhole(file)} />}
    </div>
  );
}

/** Its file may be edited at any time, and the stream doesn't tell of that. */
function Rest({ id, block }: { id: string; block: Block }) {
  const { client } = useSession();
  const loaded = useLoad(
    `${block.id} ${block.digest}`,
    (signal) => client.get<Block>(`/tasks/${id}/questions/${block.id}`, {}, signal),
    { every: 5000 },
  );
  return <Await loaded={loaded}>{(whole) => <WholeQuestion block={whole} />}</Await>;
}

/** Its start, until the reader asks for all of it. */
export function Question({ id, block }: { id: string; block: Block }) {
  const { showAll, showLess } = useSession().words;
  const [open, setOpen] = useState(false);
  const { what, file, cut } = block;
  if (!file && !cut) return <LongText text={what} lines={what.length > 600 ? 2 : 6} />;
  return (
    <div>
      {open ? <Rest id={id} block={block} /> : <p class="text">{what.slice(0, 400).split('\n', 1)}</p>}
      <button type="button" class="link" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? showLess : showAll}
      </button>
    </div>
  );
}
