import { useState } from 'preact/hooks';
import type { FileEntry } from '../api/types.ts';
import { MaterialDialog } from '../materials/materials.tsx';
import { Trouble } from '../parts/loading.tsx';
import { useSession } from '../session.ts';
import { lookUp } from '../words/en.ts';
import { Card } from './card.tsx';
import type { Correction } from './corrections-text.ts';

interface Props {
  /** As the home names it. */
  name: string;
  file: FileEntry;
  corrections: Correction[];
  onChanged(): void;
  takeBack?: (correction: Correction) => Promise<unknown>;
}

/** Newest first. It is the only place where a dropped item still shows. */
export function Corrections({ name, file, corrections, onChanged, takeBack }: Props) {
  const { words, setDialog } = useSession();
  const { report } = words;
  const [error, setError] = useState<unknown>();

  function remove(correction: Correction, button: HTMLElement): void {
    button.closest<HTMLElement>('[tabindex="-1"]')?.focus({ preventScroll: true });
    takeBack?.(correction).then(() => setError(undefined), setError);
  }

  function row(correction: Correction, index: number) {
    const { match, about, section, text, pin, drop } = correction;
    const tags = [
      drop && report.dropped,
      section && `→ ${lookUp(report.sections, section) ?? section}`,
      pin && report.pinned,
    ];
    return (
      <li key={index} class="item">
        <div class="stack">
          <p class="text">{about || match}</p>
          <p class="meta">
            {tags.filter(Boolean).map((tag) => (
              <span key={tag} class="tag">
                {tag}
              </span>
            ))}
            {text && <span>→ {text}</span>}
            {about && <code>{match}</code>}
          </p>
        </div>
        {takeBack && (
          <button type="button" class="small" onClick={({ currentTarget }) => remove(correction, currentTarget)}>
            {report.takeBack}
          </button>
        )}
      </li>
    );
  }

  return (
    <Card
      title={report.corrections}
      count={corrections.length}
      head={
        <>
          <p class="hint">
            {report.correctionsHint(name)}{' '}
            <button type="button" class="link" onClick={() => setDialog(<MaterialDialog {...{ file, onChanged }} />)}>
              {report.openSettings}
            </button>
          </p>
          {error !== undefined && <Trouble error={error} sent />}
        </>
      }
    >
      <ul>{corrections.map(row).reverse()}</ul>
    </Card>
  );
}
