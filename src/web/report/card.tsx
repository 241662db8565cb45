import type { ComponentChildren } from 'preact';
import { useSession } from '../session.ts';

interface Props {
  title: string;
  count: number;
  /** A person should look at it. */
  warn?: boolean;
  /** Goes under the title. */
  head: ComponentChildren;
  children: ComponentChildren;
}

/** A list of a report's lines. It can take the focus, for when the row that had it leaves. */
export function Card({ title, count, warn, head, children }: Props) {
  const { formats } = useSession();
  return (
    <section class={warn ? 'card items needs' : 'card items'} aria-label={title} tabIndex={-1}>
      <header class="stack tight">
        <div class="card-title">
          <h2>{title}</h2>
          <span class={warn ? 'count warn' : 'count'}>{formats.number(count)}</span>
        </div>
        {head}
      </header>
      {children}
    </section>
  );
}
