import { type ComponentChildren, Fragment } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Failure } from '../api/client.ts';
import { Icon } from '../parts/icon.tsx';
import { Trouble } from '../parts/loading.tsx';
import { useSession } from '../session.ts';
import { type Mistake, mistakesIn, wordingOf } from './mistakes.tsx';

interface Props {
  submit: string;
  danger?: boolean;
  onSubmit(): Promise<void>;
  onClose?: () => void;
  /** Another name for the button that closes it. */
  close?: string;
  /** Throws away the draft. Give it while there is one. */
  onDiscard?: () => void;
  /** It is given the mistakes, for its fields to show. */
  children(errors: Mistake[] | undefined): ComponentChildren;
}

/** The labels of the fields that show a mistake, by path. */
type Marked = Map<string | undefined, string | undefined>;

function Summary({ errors, marked }: { errors: Mistake[]; marked: Marked }) {
  const { words } = useSession();
  return (
    <div class="notice bad" role="alert">
      <Icon name="alert" />
      <div>
        <b>{words.mistakes.check([...new Set(marked.values())].map(String))}</b>
        {errors
          .filter(({ field }) => !marked.has(field))
          .map((mistake) => (
            <p key={mistake}>{`${mistake.field}: ${wordingOf(mistake, words)}`}</p>
          ))}
      </div>
    </div>
  );
}

const reveal = (element: Element): void => element.closest('details')?.setAttribute('open', '');

/** Sends once at a time, and keeps what was typed when the daemon refuses it or is gone. */
export function Form({ submit, danger, onSubmit, onClose, close, onDiscard, children }: Props) {
  const { words } = useSession();
  const form = useRef<HTMLFormElement>(null);
  const [{ busy, error, errors }, setState] = useState<{ busy?: boolean; error?: unknown; errors?: Mistake[] }>({});
  // State changes only at the next render, which a double click can beat.
  const sending = useRef(false);
  const [restored] = useState(onDiscard !== undefined);
  const [discarded, setDiscarded] = useState(0);

  async function send(event: Event & { currentTarget: HTMLFormElement }): Promise<void> {
    event.preventDefault();
    if (sending.current) return;
    const found = mistakesIn(event.currentTarget);
    if (found.length > 0) return setState({ errors: found });
    if (!event.currentTarget.reportValidity()) return;
    sending.current = true;
    setState({ busy: true });
    setState(
      await onSubmit().then(
        () => ({}),
        (error: unknown) => ({ error, errors: error instanceof Failure ? error.problem?.errors : undefined }),
      ),
    );
    sending.current = false;
  }

  useLayoutEffect(() => {
    // A dialog that opened while its form was loading had nothing to give the focus to.
    if (document.activeElement === form.current?.closest('dialog'))
      form.current.querySelector<HTMLElement>('input, textarea, select, button')?.focus({ preventScroll: true });
  }, []);

  const [marked, setMarked] = useState<Marked>(new Map());
  const shown = () => [...(form.current?.querySelectorAll<HTMLElement>('.mistake') ?? [])];
  useLayoutEffect(() => setMarked(new Map(shown().map(({ dataset }) => [dataset.of, dataset.trail]))), [errors, words]);
  useLayoutEffect(() => {
    const mistakes = shown();
    mistakes.forEach(reveal);
    form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus({ preventScroll: true });
    mistakes[0]?.scrollIntoView({ block: 'center' });
  }, [errors]);

  function discard(): void {
    onDiscard?.();
    setState({});
    // Each box holds its own text, so they are made anew.
    setDiscarded(discarded + 1);
    form.current?.querySelector<HTMLElement>('[type="submit"]')?.focus({ preventScroll: true });
  }

  return (
    <form
      ref={form}
      class="stack"
      noValidate
      onSubmit={send}
      onInvalidCapture={({ target }) => reveal(target as Element)}
    >
      {restored && onDiscard && !discarded && <p class="hint">{words.draft.restored}</p>}
      <Fragment key={discarded}>{children(errors)}</Fragment>
      <div class="stack form-foot">
        {errors && marked.size > 0 ? (
          <Summary errors={errors} marked={marked} />
        ) : (
          error !== undefined && <Trouble error={error} sent />
        )}
        <div class="buttons end">
          {onDiscard && (
            <button type="button" class="link discard" onClick={discard}>
              {words.draft.discard}
            </button>
          )}
          {onClose && (
            <button type="button" onClick={onClose}>
              {close ?? words.close}
            </button>
          )}
          <button type="submit" class={danger ? 'primary danger' : 'primary'} aria-disabled={busy}>
            {submit}
          </button>
        </div>
      </div>
    </form>
  );
}

/** `open` says only how it begins, so that it does not close on someone who empties its last field. */
export function MoreOptions({
  title,
  open,
  children,
}: {
  title?: string;
  open?: boolean;
  children: ComponentChildren;
}) {
  const { words } = useSession();
  const [opened, setOpened] = useState(open);
  return (
    <details class="options" open={opened} onToggle={({ currentTarget }) => setOpened(currentTarget.open)}>
      <summary>{title ?? words.form.options}</summary>
      {children}
    </details>
  );
}
