import { useEffect, useRef } from 'preact/hooks';
import type { OfferedAction, TaskView } from '../api/types.ts';
import { nameOf } from '../forms/controls.tsx';
import { shapeOf } from '../forms/shape.ts';
import { Icon } from '../parts/icon.tsx';
import { useSession } from '../session.ts';
import { lookUp, type Words } from '../words/en.ts';
import { ActionDialog, type Choice } from './action-dialog.tsx';

const MOST_ANSWER_BUTTONS = 4;
/** The others say that something happened or is right, which the page must not suggest. */
const USUAL = ['answer', 'event', 'retry', 'resume'];

/** One for each offer, but a question with a few fixed answers has one for each of those. */
function choicesOf(task: TaskView, offer: OfferedAction, words: Words): (Choice & { button: string })[] {
  const block = task.blocked.find(({ id }) => id === offer.block);
  const exact = [block?.reason, offer.action, offer.body.happened].filter((part) => part !== undefined).join(' ');
  const worded = (table: Words['action']['labels']) => lookUp(table, exact) ?? lookUp(table, offer.action);
  const summary = offer.summary;
  const which = block?.events
    ? ` · ${offer.body.name}`
    : offer.body.undo === false
      ? ` · ${words.action.leaveAsIs}`
      : '';
  const label = (worded(words.action.labels) ?? summary) + which;
  const plain = { task, offer, block, label, summary, button: label };
  const shape = offer.action === 'answer' ? shapeOf(block?.schema) : undefined;
  if (shape?.kind !== 'choice' || shape.values.length === 0 || shape.values.length > MOST_ANSWER_BUTTONS) {
    return [plain];
  }
  const fixed = shape.values.map((value) => {
    const button = value === true && shape.values.length === 1 ? words.form.goOn : nameOf(value, words);
    // The offered command holds a sample answer, which may be the opposite of this one.
    const answer = { ...offer, body: { ...offer.body, value }, command: '' };
    return { ...plain, offer: answer, button, label: words.action.answerWith(button) };
  });
  return shape.others.length > 0 ? [...fixed, { ...plain, button: words.action.otherAnswer }] : fixed;
}

interface Props {
  task: TaskView;
  offers: OfferedAction[];
  /** The first stands out, if it is a usual way on. */
  lead?: boolean;
}

/** Each opens a dialog and sends nothing: rows move as the page updates, and a click may land on another task's. */
export function ActionButtons({ task, offers, lead }: Props) {
  const { words, link, setDialog } = useSession();
  return (
    <>
      {offers
        .flatMap((offer) => choicesOf(task, offer, words))
        .map((choice, index) => (
          <button
            key={`${choice.offer.block} ${choice.button} ${index}`}
            type="button"
            class={lead && index === 0 && USUAL.includes(choice.offer.action) ? 'primary' : undefined}
            title={choice.summary}
            disabled={link === 'gone'}
            onClick={() => setDialog(<ActionDialog choice={choice} />)}
          >
            {choice.button}
          </button>
        ))}
    </>
  );
}

/** The offers that are seldom wanted, each with the step that it is about. */
export function ActionMenu({ task, offers }: Props) {
  const { words, link, setDialog } = useSession();
  const menu = useRef<HTMLDetailsElement>(null);
  const close = (): void => menu.current?.removeAttribute('open');
  function leave(): void {
    close();
    menu.current?.querySelector('summary')?.focus();
  }
  useEffect(() => {
    const left = new AbortController();
    const outside = ({ target }: Event): void => void (menu.current?.contains(target as Node) || close());
    addEventListener('click', outside, left);
    addEventListener('focusin', outside, left);
    addEventListener('keydown', ({ key }) => key === 'Escape' && menu.current?.open && leave(), left);
    return () => left.abort();
  }, []);
  if (offers.length === 0) return null;
  return (
    <details class="menu" ref={menu}>
      <summary class="button">
        {words.task.actions} <Icon name="down" />
      </summary>
      <div class="card">
        {offers
          .flatMap((offer) => choicesOf(task, offer, words))
          .map((choice) => (
            <button
              key={choice.offer.command}
              type="button"
              disabled={link === 'gone'}
              onClick={() => {
                leave();
                setDialog(<ActionDialog choice={choice} />);
              }}
            >
              <span class="one-line">
                <b>{choice.label}</b>{' '}
                {typeof choice.offer.body.step === 'string' && <code>{choice.offer.body.step}</code>}
              </span>
              <small>{choice.summary}</small>
            </button>
          ))}
      </div>
    </details>
  );
}
