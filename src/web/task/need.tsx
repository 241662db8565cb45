import type { ComponentChildren } from 'preact';
import { ActionButtons } from '../actions/buttons.tsx';
import type { OfferedAction, TaskView } from '../api/types.ts';
import { Command } from '../parts/text.tsx';
import { useSession } from '../session.ts';

interface Props {
  task?: TaskView;
  offers?: OfferedAction[];
  /** Another name for the first offer's button. */
  first?: string;
  tone: string;
  title: string;
  step?: string | null;
  facts?: ComponentChildren;
  children?: ComponentChildren;
}

/** One reason why a task stands as it does, with the ways on beside it. */
export function Need({ task, offers = [], first, tone, title, step, facts, children }: Props) {
  const { words } = useSession();
  return (
    <div class="need">
      <div class="stack tight">
        <p class="meta">
          <b class={tone}>{title}</b>
          {step && <code>{words.stepTitle(task?.type ?? '', step)}</code>}
          {facts}
        </p>
        {children}
        {offers.length > 0 && (
          <details class="options">
            <summary>{words.needsYou.terminal}</summary>
            {offers.map(({ command }) => (
              <Command key={command} command={command} />
            ))}
          </details>
        )}
      </div>
      <div class="buttons">{task && <ActionButtons {...{ task, offers, first }} lead />}</div>
    </div>
  );
}
