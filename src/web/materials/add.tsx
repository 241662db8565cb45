// Dropping files in, and pasting notes.
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import { Form } from '../forms/form.tsx';
import { Icon } from '../parts/icon.tsx';
import { Notice } from '../parts/notice.tsx';
import { useDraft } from '../remembered.ts';
import { useSession } from '../session.ts';
import { dropped, type Incoming, named } from './dropped.ts';
import { useAdding } from './use-adding.ts';

type Adding = ReturnType<typeof useAdding>;

/** The whole window takes files, since a browser leaves the page for one that misses its mark. True during a drag. */
function useDrop(onFiles: (files: Incoming[]) => void): boolean {
  const [over, setOver] = useState(false);
  const latest = useRef(onFiles);
  latest.current = onFiles;
  useEffect(() => {
    const left = new AbortController();
    function dragged(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(event.type === 'dragover');
      if (event.type === 'drop') void dropped(event.dataTransfer).then(latest.current);
    }
    addEventListener('dragover', dragged, left);
    addEventListener('drop', dragged, left);
    addEventListener('dragleave', ({ relatedTarget }) => relatedTarget || setOver(false), left);
    return () => left.abort();
  }, []);
  return over;
}

function Refusals({ adding: { refused, add, dismiss } }: { adding: Adding }) {
  const { materials, close } = useSession().words;
  const taken = refused.filter(({ why }) => !why);
  const failed = refused.filter(({ why }) => why);
  const button = (label: string, onClick: () => void) => (
    <button type="button" class="small" onClick={onClick}>
      {label}
    </button>
  );
  return (
    <>
      {taken.length > 0 && (
        <Notice tone="warn" title={materials.exists(taken.length)} hint={taken.map(({ path }) => path).join(', ')}>
          <div class="buttons">
            {button(materials.replace, () => add(taken, 'replace'))}
            {button(materials.keepBoth, () => add(taken, 'rename'))}
            {button(materials.dismiss, () => dismiss(taken))}
          </div>
        </Notice>
      )}
      {failed.length > 0 && (
        <Notice tone="bad" title={materials.notAdded(failed.length)}>
          {failed.map(({ path, why }) => (
            <p key={path}>
              <code>{path}</code> {why}
            </p>
          ))}
          {button(close, () => dismiss(failed))}
        </Notice>
      )}
    </>
  );
}

function Notes({ adding, day, onAdded }: { adding: Adding; day: string; onAdded(): void }) {
  const { words, announce } = useSession();
  const { materials } = words;
  const id = useId();
  const [text, setText] = useDraft('notes', () => '');
  const [name, setName] = useState('');
  const usual = `${day}-notes.md`;

  async function add(): Promise<void> {
    const given = name.trim() || usual;
    // "v1.2 notes" has no ending that the report would know.
    await adding.put(/\.[a-z]+$/i.test(given) ? given : `${given}.md`, new Blob([text]), 'rename');
    setText('');
    setName('');
    announce(materials.added(1));
    onAdded();
  }

  function pasted(event: ClipboardEvent): void {
    const { files = [], types = [] } = event.clipboardData ?? {};
    // Word puts a picture of the text beside the text.
    if (files.length === 0 || types.includes('text/plain')) return;
    event.preventDefault();
    adding.add(named(files));
  }

  return (
    <Form submit={materials.addNotes} onSubmit={add}>
      {() => (
        <>
          <div class="field">
            <label for={id}>{materials.notes}</label>
            <textarea
              {...{ id, value: text, placeholder: materials.notesExample, onPaste: pasted }}
              required
              rows={6}
              onInput={({ currentTarget }) => setText(currentTarget.value)}
            />
          </div>
          <div class="field">
            <label for={`${id}-name`}>{materials.name}</label>
            <input
              id={`${id}-name`}
              aria-describedby={`${id}-hint`}
              autocapitalize="off"
              placeholder={usual}
              value={name}
              onInput={({ currentTarget }) => setName(currentTarget.value)}
            />
            <p id={`${id}-hint`} class="hint">
              {materials.nameHint}
            </p>
          </div>
        </>
      )}
    </Form>
  );
}

/** `day` dates pasted notes, unless they are given another name. */
export function AddMaterials({ folder, day, onAdded }: { folder: string; day: string; onAdded(): void }) {
  const { materials } = useSession().words;
  const adding = useAdding(folder, onAdded);
  const over = useDrop(adding.add);
  const picker = useRef<HTMLInputElement>(null);
  return (
    <div class="card padded stack adding">
      <div class={over ? 'drop over' : 'drop'}>
        <span class="badge-icon">
          <Icon name="upload" />
        </span>
        <b role="status">{adding.progress ?? materials.drop}</b>
        <p class="hint">{materials.kinds}</p>
        <button type="button" onClick={() => picker.current?.click()}>
          {materials.choose}
        </button>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            adding.add(named(currentTarget.files ?? []));
            currentTarget.value = '';
          }}
        />
      </div>
      <Refusals adding={adding} />
      <Notes {...{ adding, day, onAdded }} />
    </div>
  );
}
