// One action for every task that matches the list's filters. It is counted first, and never reaches more than were counted.
import { useId, useState } from 'preact/hooks';
import { useMe } from '../api/definitions.tsx';
import type { BulkReply, JsonObject } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { Fields } from '../forms/fields.tsx';
import { Form } from '../forms/form.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Await } from '../parts/loading.tsx';
import { hrefOf } from '../place.ts';
import { recall, remember } from '../remembered.ts';
import { useSession } from '../session.ts';
import type { Words } from '../words/en.ts';

type Action = keyof Words['bulk']['actions'];
type Filter = Record<string, string>;
type Outcome = BulkReply & { action: Action };

const IDS_SHOWN = 8;
const REFUSALS_SHOWN = 50;

function Choose({ filter, onDone }: { filter: Filter; onDone(outcome: Outcome): void }) {
  const { client, feed, words, setDialog } = useSession();
  const { bulk } = words;
  const group = useId();
  const [action, setAction] = useState<Action>('retry');
  const [signature, setSignature] = useState<JsonObject>(() => ({ by: recall('by') ?? '' }));
  const signs = useMe()?.name ? ['note'] : ['by', 'note'];
  // Not live: the number on the button must not change under the pointer.
  const [tries, setTries] = useState(0);
  const counted = useLoad(
    'count',
    (signal) => client.json<BulkReply>('POST', '/bulk/retry', { body: { filter, dryRun: true }, signal }),
    { at: String(tries) },
  );

  async function send(atMost: number): Promise<void> {
    const by = String(signature.by ?? '') || undefined;
    try {
      const body = { ...signature, by, filter, atMost };
      onDone({ action, ...(await client.json<BulkReply>('POST', `/bulk/${action}`, { body })) });
      remember('by', by);
    } catch (error) {
      setTries(tries + 1);
      throw error;
    } finally {
      feed.reset();
    }
  }

  return (
    <Await loaded={counted}>
      {({ matched, ids = [] }) => (
        <Form
          submit={bulk.confirm(bulk.actions[action], matched)}
          danger={action === 'cancel' || action === 'delete'}
          onSubmit={() => send(matched)}
          onClose={() => setDialog(null)}
        >
          {(errors) => (
            <>
              <div class="quote stack tight">
                <b role="status">{bulk.matched(matched)}</b>
                <p class="meta">
                  {ids.slice(0, IDS_SHOWN).map((id) => (
                    <code key={id}>{id}</code>
                  ))}
                  {matched > IDS_SHOWN && <span>{words.more(matched - IDS_SHOWN)}</span>}
                </p>
              </div>
              <fieldset class="field">
                <legend>{bulk.action}</legend>
                <div class="types">
                  {(Object.keys(bulk.actions) as Action[]).map((one) => (
                    <label key={one}>
                      <input type="radio" name={group} checked={one === action} onChange={() => setAction(one)} />
                      <span>
                        <b>{bulk.actions[one]}</b>
                        <small>{bulk.does[one]}</small>
                      </span>
                    </label>
                  ))}
                </div>
                <p class="hint">{bulk.unfit}</p>
              </fieldset>
              <Fields
                properties={signs.map((name) => ({ name, required: false, shape: { kind: 'text' } }))}
                value={signature}
                onChange={setSignature}
                where={{ path: '', scope: 'action', errors }}
              />
            </>
          )}
        </Form>
      )}
    </Await>
  );
}

function Result({ outcome: { action, changed, matched, refused } }: { outcome: Outcome }) {
  const { bulk, more } = useSession().words;
  return (
    <>
      <b role="status">{bulk.changed(bulk.actions[action], changed, matched)}</b>
      {refused.length > 0 && (
        <div class="stack tight">
          <p>{bulk.refused(refused.length)}</p>
          {refused.slice(0, REFUSALS_SHOWN).map(({ id, detail }) => (
            <p key={id} class="meta">
              <a href={hrefOf(`/tasks/${id}`)}>{id}</a>
              <span>{detail}</span>
            </p>
          ))}
          {refused.length > REFUSALS_SHOWN && <p class="hint">{more(refused.length - REFUSALS_SHOWN)}</p>}
        </div>
      )}
    </>
  );
}

export function BulkDialog({ filter }: { filter: Filter }) {
  const { words, setDialog } = useSession();
  const [outcome, setOutcome] = useState<Outcome>();
  if (!outcome && Object.keys(filter).length > 0) {
    return (
      <Dialog title={words.bulk.open}>
        <Choose filter={filter} onDone={setOutcome} />
      </Dialog>
    );
  }
  return (
    <Dialog title={words.bulk.open}>
      {outcome ? <Result outcome={outcome} /> : <p>{words.bulk.noFilter}</p>}
      <div class="buttons end form-foot">
        {/* The button that had the focus is gone. */}
        <button type="button" ref={(button) => button?.focus({ preventScroll: true })} onClick={() => setDialog(null)}>
          {words.close}
        </button>
      </div>
    </Dialog>
  );
}
