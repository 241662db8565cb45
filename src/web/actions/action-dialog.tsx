import { useState } from 'preact/hooks';
import { Failure } from '../api/client.ts';
import { useDefinitions } from '../api/definitions.tsx';
import type { Block } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Await } from '../parts/loading.tsx';
import { Notice } from '../parts/notice.tsx';
import { LongText } from '../parts/text.tsx';
import { go } from '../place.ts';
import { useSession } from '../session.ts';
import { EffectFacts, Votes } from '../task/block-facts.tsx';
import { WholeQuestion } from '../task/question.tsx';
import { useTask } from '../task/use-task.ts';
import { ActionForm, type Request } from './action-form.tsx';
import type { Choice } from './choices.ts';
import { Override, Overwrites, useOverwritten } from './consequences.tsx';
import { Settled } from './settled.tsx';

const LONG_QUESTION = 600;

/** The whole question with its digest. It is never swapped under the reader: only a refusal, a new `round`, loads it again. */
function useQuestion({ task, block }: Choice, round: number) {
  const { client } = useSession();
  return useLoad(String(round), async (signal) =>
    block?.reason === 'question' ? client.get<Block>(`/tasks/${task.id}/questions/${block.id}`, {}, signal) : null,
  );
}

export function ActionDialog({ choice }: { choice: Choice }) {
  const { client, feed, words, setDialog, announce } = useSession();
  const { task, offer, block, label, summary } = choice;
  const definitions = useDefinitions();
  const live = useTask(task.id).data ?? task;
  const [sending, setSending] = useState(false);
  const [round, setRound] = useState(0);
  const question = useQuestion(choice, round);
  const overwritten = useOverwritten(choice);
  const step = offer.body.step ?? block?.step;
  const open = live.blocked.find(({ id }) => id === block?.id);
  const asks = block?.reason === 'question';

  async function send(request: Request): Promise<void> {
    const [method = '', path = ''] = offer.route.split(' ');
    // A second press, before the new text has come, must not count for it.
    if (question.outdated) return;
    setSending(true);
    try {
      await client.send(method, path, request);
    } catch (error) {
      setSending(false);
      feed.reset();
      if (error instanceof Failure && error.problem?.changed) return setRound(round + 1);
      throw error;
    }
    setDialog(null);
    announce(words.action.recorded(label));
    if (offer.action === 'delete' && location.hash.startsWith(`#/tasks/${task.id}`)) go('/tasks');
    feed.reset();
  }

  // Nothing can be confirmed before the person has been shown all that it is about.
  const pending = [asks && question, offer.action === 'redo' && overwritten].find(
    (loaded) => loaded && loaded.data === undefined,
  );
  return (
    <Dialog title={label} wide={asks && (block.file !== undefined || block.what.length > LONG_QUESTION)}>
      <p class="meta">
        <code>{task.id}</code>
        {typeof step === 'string' && step && <code>{words.stepTitle(task.type, step)}</code>}
      </p>
      {block && !open && !sending ? (
        <Settled task={live} block={block} />
      ) : pending ? (
        <Await loaded={{ error: pending.error }}>{() => null}</Await>
      ) : (
        <>
          {round > 0 && (
            <Notice key={round} tone="warn" title={words.answers.changed} hint={words.answers.changedHint} />
          )}
          {question.data && <WholeQuestion block={question.data} />}
          {block && !asks && (
            <div class="quote">
              <LongText text={block.what} />
            </div>
          )}
          {open && <Votes block={open} />}
          {block && <EffectFacts id={task.id} block={block} />}
          {offer.action !== 'answer' && summary && summary !== label && <p>{summary}</p>}
          <Override choice={choice} />
          <Overwrites files={overwritten.data ?? []} />
          <Await loaded={definitions}>
            {(known) => <ActionForm {...known} {...{ choice, send }} digest={question.data?.digest} />}
          </Await>
        </>
      )}
    </Dialog>
  );
}
