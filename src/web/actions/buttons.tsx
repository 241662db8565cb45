import type { OfferedAction, TaskView } from '../api/types.ts';
import { useSession } from '../session.ts';
import { ActionDialog } from './action-dialog.tsx';
import { choicesOf } from './choices.ts';
import { Menu, type MenuChoice } from './menu.tsx';

/** The others say that something happened or is right, which the page must not suggest. */
const USUAL = ['answer', 'event', 'retry', 'resume'];

interface Props {
  task: TaskView;
  offers: OfferedAction[];
}

/**
 * Each opens a dialog and sends nothing: rows move as the page updates, and a click may land on another task's.
 * With `lead`, the first stands out if it is a usual way on. `first` is another name for it.
 */
export function ActionButtons({ task, offers, lead, first }: Props & { lead?: boolean; first?: string }) {
  const { words, link, setDialog } = useSession();
  return (
    <>
      {offers
        .flatMap((offer) => choicesOf(task, offer, words))
        .map((choice, index) => (
          <button
            key={`${choice.offer.block} ${choice.offer.action} ${index}`}
            type="button"
            class={lead && index === 0 && USUAL.includes(choice.offer.action) ? 'primary' : undefined}
            title={choice.summary}
            disabled={link === 'gone'}
            onClick={() => setDialog(<ActionDialog choice={choice} />)}
          >
            {(index === 0 && first) || choice.button}
          </button>
        ))}
    </>
  );
}

/** The offers that are seldom wanted, each with the step that it is about. */
export function ActionMenu({ task, offers, more = [], small }: Props & { more?: MenuChoice[]; small?: boolean }) {
  const { words, setDialog } = useSession();
  if (offers.length + more.length === 0) return null;
  const choices = (): MenuChoice[] =>
    offers
      .flatMap((offer) => choicesOf(task, offer, words))
      .map((choice) => ({
        label: choice.label,
        step:
          !small && typeof choice.offer.body.step === 'string'
            ? words.stepTitle(task.type, choice.offer.body.step)
            : undefined,
        summary: small ? undefined : choice.summary,
        act: () => setDialog(<ActionDialog choice={choice} />),
      }));
  return <Menu small={small} label={words.task.actions} choices={() => [...more, ...choices()]} />;
}
