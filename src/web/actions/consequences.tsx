// What an action will do that its name doesn't say.
import { useId } from 'preact/hooks';
import type { Edits, TaskView } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { nameOf } from '../forms/controls.tsx';
import { Notice } from '../parts/notice.tsx';
import { useSession } from '../session.ts';
import { groupOf, someOf } from '../task/step-names.ts';
import type { Choice } from './choices.ts';

/** The files that a redo would write over a person's edit of. Undefined until that is known. */
export function useOverwritten({ task, offer: { action, body }, block }: Choice) {
  const { client } = useSession();
  return useLoad('edits', async (signal) => {
    if (action !== 'redo') return [];
    const { edits } = await client.get<Edits>(`/tasks/${task.id}/edits`, { step: String(body.step) }, signal);
    const aboutToWrite = block?.reason === 'evidence' ? block.name : undefined;
    return [...new Set([...edits.map(({ file }) => file), ...(aboutToWrite ? [aboutToWrite] : [])])];
  });
}

export function Overwrites({ files }: { files: string[] }) {
  const { words } = useSession();
  const { overwrites, overwritesHint } = words.effectsOf;
  return files.length > 0 ? (
    <Notice tone="warn" title={overwrites(someOf(files, words))} hint={overwritesHint} />
  ) : null;
}

export function Override({ choice: { offer, block } }: { choice: Choice }) {
  const { words } = useSession();
  const { override, noAnswer, withResult, countsAs } = words.effectsOf;
  if (block?.reason !== 'question' || offer.action === 'answer') return null;
  const { result } = offer.body;
  const outcome =
    result !== undefined ? countsAs(nameOf(result, words)) : offer.action === 'skip' ? noAnswer : withResult;
  return <Notice tone="warn" title={override} hint={outcome} />;
}

interface UndoProps {
  task: TaskView;
  /** The steps of its type that have an `undo`. */
  undoes: string[];
  undo: boolean;
  set(undo: boolean): void;
}

export function UndoChoice({ task, undoes, undo, set }: UndoProps) {
  const { words } = useSession();
  const { effectsOf } = words;
  const group = useId();
  const ran = task.done.filter(({ step, how, undone }) => !how && !undone && undoes.includes(groupOf(step)));
  const steps = ran.map(({ step }) => step).reverse();
  const option = (value: boolean, label: string, hint: string) => (
    <label>
      <input type="radio" name={group} checked={undo === value} onChange={() => set(value)} />
      <span>
        <b>{label}</b>
        <small>{hint}</small>
      </span>
    </label>
  );
  return (
    <fieldset class="field">
      <legend>{effectsOf.undoQuestion}</legend>
      <div class="types">
        {option(true, effectsOf.undo, steps.length > 0 ? effectsOf.undoSteps(someOf(steps, words)) : effectsOf.undoAny)}
        {option(false, effectsOf.leave, effectsOf.leaveHint)}
      </div>
    </fieldset>
  );
}
