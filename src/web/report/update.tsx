// Brings a report up to its materials and its corrections.
import { useState } from 'preact/hooks';
import type { TaskView } from '../api/types.ts';
import { Trouble } from '../parts/loading.tsx';
import { Notice } from '../parts/notice.tsx';
import { useDraft } from '../remembered.ts';
import { useSession } from '../session.ts';
import { inputOf } from './use-report.ts';

export const canUpdate = ({ actions }: TaskView): boolean => actions.some(({ action }) => action === 'refresh');

/** A `redo` of write also overrules an edit of the draft. */
type How = 'refresh' | 'redo';

/** `changed` updates it at once, unless that could send it: then `notice` has a button, for when all changes are in. */
export function useUpdate(task: TaskView) {
  const { client, feed, words } = useSession();
  const { report } = words;
  const [owed, setOwed] = useDraft<How | null>(`update ${task.id}`, () => null);
  const [error, setError] = useState<unknown>();
  const { approve, deliver = [] } = inputOf(task);
  const sendsAtOnce = !approve && deliver.length > 0;

  async function update(how: How): Promise<void> {
    try {
      await client.send('POST', `/tasks/${task.id}/${how}`, { body: how === 'redo' ? { step: 'write' } : {} });
      setOwed(null);
      setError(undefined);
    } catch (refusal) {
      setOwed(how);
      setError(refusal);
    }
    feed.reset();
  }

  async function changed(how: How = 'refresh'): Promise<void> {
    if (sendsAtOnce) setOwed(owed === 'redo' ? owed : how);
    else if (canUpdate(task)) await update(how);
  }

  const notice = owed && canUpdate(task) && (
    <Notice tone="warn" title={report.outdated} hint={sendsAtOnce ? report.sendsAtOnce : undefined}>
      {error !== undefined && <Trouble error={error} sent />}
      <button type="button" class="small primary" onClick={() => update(owed)}>
        {report.update}
      </button>
    </Notice>
  );
  return { changed, notice };
}
