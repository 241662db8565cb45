// For a dialog whose block has ended while it was open: who did what, and when.
import type { Block, HistoryPage, TaskView } from '../api/types.ts';
import { useLoad } from '../api/use-load.ts';
import { focused } from '../parts/focused.ts';
import { Notice } from '../parts/notice.tsx';
import { useSession } from '../session.ts';
import { answerTo } from '../task/answers.tsx';
import { lookUp } from '../words/en.ts';

const ENDING = ['answer', 'resolve', 'event', 'complete', 'skip', 'redo', 'retry', 'resume', 'cancel'];

export function Settled({ task, block }: { task: TaskView; block: Block }) {
  const { client, words, formats, setDialog } = useSession();
  const { answers } = words;
  const { data } = useLoad(block.id, (signal) =>
    client.get<HistoryPage>(`/tasks/${task.id}/history`, { reverse: true, limit: 1000 }, signal),
  );
  const asked = task.questions?.find((question) => question.block === block.id);
  const acted = data?.history.findLast(
    ({ action = '', step, at }) => ENDING.includes(action) && (step ?? block.step) === block.step && at > block.since,
  );

  function told(): string | undefined {
    if (asked) return asked.why ?? answerTo(asked, words, formats);
    // A vote that was cast before the question was withdrawn settled nothing.
    if (!acted?.action || acted.action === 'answer') return data && answers.withdrawn;
    const label = lookUp(words.action.labels, acted.action) ?? answers.resolve;
    return answers.acted(acted.by ?? answers.someone, label, formats.exact(acted.at));
  }

  return (
    <>
      <Notice tone="busy" title={answers.settled} hint={told()}>
        {(asked ?? acted)?.note && <p class="text">{(asked ?? acted)?.note}</p>}
        <p>{answers.nothingSent}</p>
      </Notice>
      <div class="buttons end">
        <button type="button" ref={focused} onClick={() => setDialog(null)}>
          {words.close}
        </button>
      </div>
    </>
  );
}
