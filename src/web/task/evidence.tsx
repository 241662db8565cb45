import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Audit, Evidence } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { Icon } from '../parts/icon.tsx';
import { Await } from '../parts/loading.tsx';
import { useSession } from '../session.ts';

const MOST_SHOWN = 200;

export function EvidenceList({ evidence }: { evidence: Evidence[] }) {
  const { words, formats } = useSession();
  const { steps } = words;
  function describe(piece: Evidence): [kind: string, name: string, detail?: string] {
    if ('file' in piece) return [steps.file, piece.file, `sha256 ${piece.sha256.slice(0, 12)}`];
    if ('folder' in piece) return [steps.folder, piece.folder, steps.files(piece.count)];
    if ('gone' in piece) return [steps.gone, piece.gone];
    const validity = piece.until && steps.validUntil(formats.moment(piece.until));
    return [
      steps.fact,
      `${piece.fact} = ${JSON.stringify(piece.value).slice(0, 500)}`,
      validity ?? formats.moment(piece.at),
    ];
  }
  return (
    <ul class="evidence">
      {evidence
        .slice(0, MOST_SHOWN)
        .map(describe)
        .map(([kind, name, detail], index) => (
          <li key={index}>
            <span class="tag">{kind}</span> <code>{name}</code> <small>{detail}</small>
          </li>
        ))}
      {evidence.length > MOST_SHOWN && <li class="hint">{words.more(evidence.length - MOST_SHOWN)}</li>}
    </ul>
  );
}

function Verdict({ id }: { id: string }) {
  const { client, words } = useSession();
  const loaded = useLoad(id, (signal) => client.get<Audit>(`/tasks/${id}/audit`, {}, signal));
  return (
    <Await loaded={loaded}>
      {({ stale }) => (
        <div class={stale.length > 0 ? 'notice warn' : 'notice good'} role="status">
          <Icon name={stale.length > 0 ? 'alert' : 'check'} />
          <div>
            <b>{stale.length > 0 ? words.steps.holdsNot : words.steps.holds}</b>
            {stale.slice(0, MOST_SHOWN).map(({ step, reason }) => (
              <p key={step}>
                <code>{step}</code> {reason}
              </p>
            ))}
            {stale.length > MOST_SHOWN && <p>{words.more(stale.length - MOST_SHOWN)}</p>}
          </div>
        </div>
      )}
    </Await>
  );
}

/** Only on request, since it may hash every file of the task. */
export function EvidenceCheck({ id, children }: { id: string; children: ComponentChildren }) {
  const { words } = useSession();
  const [checks, setChecks] = useState(0);
  return (
    <>
      <div class="buttons end">
        <p class="hint apart">{children}</p>
        <span class="hint">{words.steps.auditHint}</span>
        <button type="button" onClick={() => setChecks(checks + 1)}>
          {words.steps.audit}
        </button>
      </div>
      {checks > 0 && <Verdict key={checks} id={id} />}
    </>
  );
}
