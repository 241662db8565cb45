// Going through a weekly report. A correction goes into report.yaml, and the task then writes the report again.
import { useEffect } from 'preact/hooks';
import { useMay } from '../api/definitions.tsx';
import type { Edits, Report, TaskView } from '../api/types.ts';
import { Form } from '../forms/form.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Await, Empty } from '../parts/loading.tsx';
import { Notice } from '../parts/notice.tsx';
import { hrefOf } from '../place.ts';
import { useSession } from '../session.ts';
import { TaskFile, useEdited } from '../task/task-file.tsx';
import { Corrections } from './corrections.tsx';
import { type Correction, withCorrection, withoutCorrection } from './corrections-text.ts';
import type { Desk } from './item.tsx';
import { Checks, Items } from './items.tsx';
import { canUpdate, useUpdate } from './update.tsx';
import { useCorrections } from './use-corrections.ts';
import { folderOf, useReport } from './use-report.ts';

/** `decide` is told false when it closes, which counts only if it was not told true before. */
function OverEditDialog({ decide }: { decide(agreed: boolean): void }) {
  const { words, setDialog } = useSession();
  useEffect(() => () => decide(false), []);
  async function agree(): Promise<void> {
    decide(true);
    setDialog(null);
  }
  return (
    <Dialog title={words.report.overEdit}>
      <Form submit={words.action.confirm} onSubmit={agree} onClose={() => setDialog(null)}>
        {() => <Notice tone="warn" title={words.report.overEditHint} hint={words.effectsOf.overwritesHint} />}
      </Form>
    </Dialog>
  );
}

function Review({ task, report }: { task: TaskView; report: Report }) {
  const { client, feed, words, announce, setDialog } = useSession();
  const settings = useCorrections(report);
  const { changed, notice } = useUpdate(task);
  const allowed = useMay()('putMaterial') && canUpdate(task);

  async function apply(edit: (text: string) => string): Promise<boolean> {
    const { edits } = await client.get<Edits>(`/tasks/${task.id}/edits`, { step: 'write' });
    const edited = edits.length > 0;
    if (edited && !(await new Promise<boolean>((decide) => setDialog(<OverEditDialog decide={decide} />))))
      return false;
    await settings.change(edit);
    announce(words.report.saved(settings.file));
    await changed(edited ? 'redo' : 'refresh');
    feed.reset();
    return true;
  }

  const correct: Desk['correct'] = ({ id, text }, change) => apply((yaml) => withCorrection(yaml, id, change, text));
  const takeBack = (correction: Correction) => apply((yaml) => withoutCorrection(yaml, correction));
  const desk = { folder: folderOf(task), corrections: settings.all, correct: allowed ? correct : undefined };
  return (
    <div class="stack">
      {notice}
      <Checks report={report} desk={desk} />
      <Items report={report} desk={desk} />
      {settings.entry && (
        <Corrections
          name={settings.file}
          file={settings.entry}
          corrections={settings.all}
          onChanged={() => changed().then(() => feed.reset())}
          takeBack={allowed ? takeBack : undefined}
        />
      )}
    </div>
  );
}

export function ReportTab({ task }: { task: TaskView }) {
  const { report: words } = useSession().words;
  const { loaded, draft } = useReport(task);
  const edited = useEdited(task, draft);
  return (
    <Await loaded={loaded}>
      {(report) =>
        report === 'unwritten' ? (
          <Empty icon="file" title={words.notYet} hint={words.notYetHint}>
            <a class="button" href={hrefOf(`/tasks/${task.id}/materials`)}>
              {words.addMaterials}
            </a>
          </Empty>
        ) : (
          <div class="halves review">
            {report === 'spoilt' ? <Notice tone="bad" title={words.unreadable} /> : <Review {...{ task, report }} />}
            {draft && <TaskFile task={task} file={draft} edited={edited} />}
          </div>
        )
      }
    </Await>
  );
}
