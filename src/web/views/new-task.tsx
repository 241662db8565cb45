import { useLayoutEffect } from 'preact/hooks';
import { type Definitions, useDefinitions, useMay, useMe } from '../api/definitions.tsx';
import { newKey, takesOf } from '../api/operations.ts';
import type { Json, TaskView } from '../api/types.ts';
import { Form } from '../forms/form.tsx';
import { propertiesOf, shapeOf } from '../forms/shape.ts';
import { blankTask, type TaskDraft, TaskFields, withType } from '../forms/task-fields.tsx';
import { Heading } from '../parts/heading.tsx';
import { Await, Empty } from '../parts/loading.tsx';
import { go, hrefOf, refine } from '../place.ts';
import { useDraft } from '../remembered.ts';
import { useSession } from '../session.ts';

function inputIn(query: URLSearchParams): { input?: Json } {
  try {
    return { input: JSON.parse(query.get('input') ?? '') };
  } catch {
    return {};
  }
}

/** A report cannot be started before its folder is there. */
function ToMaterials({ folder }: { folder?: string }) {
  const { materials, report } = useSession().words;
  if (!useMay()('putMaterial')) return null;
  return (
    <p class="quote buttons">
      <span class="apart">{materials.needed}</span>
      <a class="button small" href={hrefOf('/materials', { folder })}>
        {report.addMaterials}
      </a>
    </p>
  );
}

function StartForm({ api, types, query }: Definitions & { query: URLSearchParams }) {
  const { client, words } = useSession();
  // If the reply is lost, the same draft has the same key, and finds the same task. `filled` counts links that filled it in.
  const [draft, setDraft, discard] = useDraft<TaskDraft & { key: string; filled?: number }>('task', () => ({
    task: blankTask(types[0]),
    key: newKey(),
  }));
  const change = (next: TaskDraft, filled = draft.filled): void => setDraft({ ...next, key: newKey(), filled });

  const linked = types.find(({ name }) => name === query.get('type'));
  useLayoutEffect(() => {
    if (!linked) return;
    const { task, inputs } = withType(draft, linked);
    change({ task: { ...task, ...inputIn(query) }, inputs }, (draft.filled ?? 0) + 1);
    // Or a reload would put the link's input over what has been typed since.
    refine('/new', {});
  }, [linked?.name]);

  async function start(): Promise<void> {
    const headers = draft.task.id === undefined ? { 'idempotency-key': draft.key } : undefined;
    const { id } = await client.json<TaskView>('POST', '/tasks', { body: draft.task, headers });
    discard?.();
    go(`/tasks/${id}`);
  }

  const properties = propertiesOf(shapeOf(takesOf(api, 'POST /tasks').body));
  return (
    <Form submit={words.start.submit} onSubmit={start} onDiscard={discard}>
      {(errors) => (
        <TaskFields key={draft.filled} {...{ types, properties, errors }} path="" value={draft} onChange={change}>
          {draft.task.type === 'weekly-report' && <ToMaterials folder={Object(draft.task.input).folder} />}
        </TaskFields>
      )}
    </Form>
  );
}

export function NewTask({ query }: { query: URLSearchParams }) {
  const { words } = useSession();
  const [definitions, me] = [useDefinitions(), useMe()];
  return (
    <div class="stack roomy narrow">
      <Heading title={words.nav.start} />
      {me?.may.includes('createTask') === false ? (
        <Empty icon="lock" title={words.account.cannotStart} hint={words.account.may[me.role]} />
      ) : (
        <div class="card padded">
          <Await loaded={definitions}>{(loaded) => <StartForm {...loaded} query={query} />}</Await>
        </div>
      )}
    </div>
  );
}
