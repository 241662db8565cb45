// Edits a text file in place. It never saves over a change that the person has not seen.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Form } from '../forms/form.tsx';
import { Notice } from '../parts/notice.tsx';
import { useSession } from '../session.ts';
import { Prose } from './prose.tsx';
import { decode, readFile, statusOf, writeFile } from './read.ts';

/** What has been typed, and the version that it began from. */
export type Edit = { text: string; etag: string };

interface Props {
  route: string;
  name: string;
  edit: Edit;
  encode(text: string): Blob;
  onChange(edit: Edit): void;
  onEnd(saved: boolean): void;
}

export function Editor({ route, name, edit, encode, onChange, onEnd }: Props) {
  const { client, words, announce } = useSession();
  const { editing } = words;
  const [theirs, setTheirs] = useState<string>();
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    box.current?.setSelectionRange(0, 0);
    box.current?.focus({ preventScroll: true });
  }, []);

  async function save(): Promise<void> {
    try {
      await writeFile(client, route, encode(edit.text), edit.etag);
    } catch (error) {
      if (statusOf(error) !== 412) throw error;
      const { blob, etag } = await readFile(client, route);
      const now = (await decode(blob))?.text ?? '';
      // The same text is this very edit, whose reply was lost.
      if (now !== edit.text) {
        onChange({ ...edit, etag });
        return setTheirs(now);
      }
    }
    announce(editing.saved(name));
    onEnd(true);
  }

  function saveOnKeys(event: KeyboardEvent): void {
    if (!(event.ctrlKey || event.metaKey) || !['s', 'Enter'].includes(event.key)) return;
    event.preventDefault();
    box.current?.form?.requestSubmit();
  }

  return (
    <div class="editor">
      <Form submit={editing.save} close={editing.discard} onSubmit={save} onClose={() => onEnd(false)}>
        {() => (
          <>
            {theirs !== undefined && (
              <Notice tone="warn" title={editing.conflict} hint={editing.conflictHint}>
                <Prose text={theirs} label={editing.theirs} />
              </Notice>
            )}
            <textarea
              ref={box}
              class="mono"
              aria-label={editing.text(name)}
              value={edit.text}
              onInput={({ currentTarget }) => onChange({ ...edit, text: currentTarget.value })}
              onKeyDown={saveOnKeys}
            />
          </>
        )}
      </Form>
    </div>
  );
}
