import type { ComponentChildren } from 'preact';
import { Icon, type IconName } from './icon.tsx';
import type { Tone } from './status.tsx';

interface Props {
  tone: Tone;
  icon?: IconName;
  title: string;
  hint?: string;
  children?: ComponentChildren;
}

export function Notice({ tone, icon = 'alert', title, hint, children }: Props) {
  return (
    <div class={`notice ${tone}`} role="status">
      <Icon name={icon} />
      <div class="stack notice-text">
        <b>{title}</b>
        {hint && <p>{hint}</p>}
        {children}
      </div>
    </div>
  );
}
