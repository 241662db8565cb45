import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../parts/icon.tsx';
import { useSession } from '../session.ts';

export interface MenuChoice {
  label: string;
  step?: string;
  summary?: string;
  act(): void;
}

interface Props {
  label: ComponentChildren;
  small?: boolean;
  /** The id of what it is about. */
  describedBy?: string;
  /** Called only while it is open, since a list may have hundreds of menus. */
  choices(): MenuChoice[];
}

export function Menu({ label, small, describedBy, choices }: Props) {
  const { link } = useSession();
  const menu = useRef<HTMLDetailsElement>(null);
  const [open, setOpen] = useState(false);
  function leave(): void {
    setOpen(false);
    menu.current?.querySelector('summary')?.focus();
  }
  useEffect(() => {
    if (!open) return;
    const left = new AbortController();
    const outside = ({ target }: Event): void => void (menu.current?.contains(target as Node) || setOpen(false));
    addEventListener('click', outside, left);
    addEventListener('focusin', outside, left);
    menu.current?.lastElementChild?.scrollIntoView({ block: 'nearest' });
    return () => left.abort();
  }, [open]);
  return (
    <details class="menu" ref={menu} open={open} onKeyDown={({ key }) => key === 'Escape' && leave()}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button, and Enter and Space click it */}
      <summary
        class={small ? 'button small' : 'button'}
        aria-describedby={describedBy}
        onClick={(event) => {
          event.preventDefault();
          setOpen(!open);
        }}
      >
        {label} <Icon name="down" />
      </summary>
      {open && (
        <div class={small ? 'card short' : 'card'}>
          {choices().map(({ label, step, summary, act }) => (
            <button
              key={`${label} ${step}`}
              type="button"
              disabled={link === 'gone'}
              onClick={() => {
                leave();
                act();
              }}
            >
              <span class="one-line">
                {summary ? <b>{label}</b> : label} {step && <code>{step}</code>}
              </span>
              {summary && <small>{summary}</small>}
            </button>
          ))}
        </div>
      )}
    </details>
  );
}
