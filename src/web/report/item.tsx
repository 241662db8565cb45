// One item of the report, or one line to check, with what can be done to it.
import { useId, useRef, useState } from 'preact/hooks';
import { Menu } from '../actions/menu.tsx';
import type { Section } from '../api/types.ts';
import { Form } from '../forms/form.tsx';
import { focused } from '../parts/focused.ts';
import { Icon } from '../parts/icon.tsx';
import { Trouble } from '../parts/loading.tsx';
import { useSession } from '../session.ts';
import type { Change, Correction } from './corrections-text.ts';
import { citeOf, SourceDialog } from './source.tsx';
import type { Line } from './use-report.ts';

/** In the order of the page. */
export const SECTIONS: Section[] = ['risks', 'done', 'in_progress', 'decisions', 'next'];
const LONGEST_TEXT = 600;

export interface Desk {
  folder: string;
  corrections: Correction[];
  /** False if the person thought better of it. Absent if they may not correct. */
  correct?: (line: Line, change: Change) => Promise<boolean>;
}

function Rewording({ text, onSave, onClose }: { text: string; onSave(text: string): Promise<void>; onClose(): void }) {
  const { words } = useSession();
  const [typed, setTyped] = useState(text);
  function keys(event: KeyboardEvent): void {
    // An input method's keys only pick a word.
    if (event.isComposing || !['Enter', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape') onClose();
    else (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
  }
  const save = async (): Promise<void> => (typed.trim() && typed !== text ? onSave(typed) : onClose());
  return (
    <Form submit={words.editing.save} onSubmit={save} onClose={onClose}>
      {() => (
        <textarea
          ref={focused}
          class="line"
          maxLength={LONGEST_TEXT}
          aria-label={words.report.wording}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onKeyDown={keys}
        />
      )}
    </Form>
  );
}

export function Item({ line, desk: { folder, corrections, correct } }: { line: Line; desk: Desk }) {
  const { words, setDialog } = useSession();
  const { report } = words;
  const id = useId();
  const row = useRef<HTMLLIElement>(null);
  const [rewording, setRewording] = useState(false);
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const { text, owner, project, key, section, guess, why } = line;
  const own = corrections.filter(({ match }) => match === line.id);
  const pinned = own.findLast(({ pin }) => pin !== undefined)?.pin;
  const control = (within: Element | null | undefined) =>
    within?.querySelector<HTMLElement>('.buttons :is(button, summary)');

  async function change(given: Change): Promise<void> {
    if (state.busy) return;
    const { nextElementSibling: after, previousElementSibling: before } = row.current ?? {};
    const next = control(after ?? before) ?? row.current?.closest<HTMLElement>('[tabindex]');
    setState({ busy: true });
    try {
      // The row is about to leave its place, and the keyboard goes on from the next.
      const leaves = given.drop || given.section || given.pin;
      if ((await correct?.(line, given)) && leaves) next?.focus({ preventScroll: true });
      setState({});
    } catch (error) {
      setState({ error });
    }
  }

  function stopRewording(): void {
    setRewording(false);
    control(row.current)?.focus();
  }

  const choices = (): { label: string; act(): void }[] => [
    ...SECTIONS.filter((name) => name !== section).map((name) => ({
      label: (section ? report.move : report.accept)(report.sections[name]),
      act: () => change({ section: name }),
    })),
    ...(section || guess ? [{ label: pinned ? report.unpin : report.pin, act: () => change({ pin: !pinned }) }] : []),
    { label: report.reword, act: () => setRewording(true) },
    { label: report.drop, act: () => change({ drop: true }) },
  ];

  return (
    <li ref={row} class="item" aria-busy={state.busy}>
      <div class="stack">
        {rewording ? (
          <Rewording
            text={text}
            onClose={stopRewording}
            onSave={async (typed) => void ((await correct?.(line, { text: typed })) && stopRewording())}
          />
        ) : (
          <p id={id} class="text">
            {owner && !text.includes(owner) && <b>{owner} </b>}
            {text}
          </p>
        )}
        {!section && <p class="hint warn">{why}</p>}
        <p class="meta">
          <button
            type="button"
            class="link"
            title={section && why ? report.why(why) : undefined}
            onClick={() => setDialog(<SourceDialog {...{ line, folder }} />)}
          >
            <Icon name="file" /> <span class="unseen">{report.source}</span> {citeOf(line.source, words)}
          </button>
          {project && <span>{project}</span>}
          {key && <code>{key}</code>}
          {pinned && <span class="tag busy">{report.pinned}</span>}
          {own.some((each) => each.text) && <span class="tag">{report.reworded}</span>}
          {line.rank !== undefined && !line.page && <span class="tag">{report.offPage}</span>}
        </p>
        {state.error !== undefined && <Trouble error={state.error} sent />}
      </div>
      {correct && line.id && (
        <div class="buttons">
          {guess && (
            <button type="button" class="small" aria-describedby={id} onClick={() => change({ section: guess })}>
              <Icon name="check" /> {report.accept(report.sections[guess])}
            </button>
          )}
          <Menu small label={report.correct} describedBy={id} choices={choices} />
        </div>
      )}
    </li>
  );
}
