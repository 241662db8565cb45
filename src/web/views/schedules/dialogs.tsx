import { useState } from 'preact/hooks';
import { Failure } from '../../api/client.ts';
import { type Definitions, useDefinitions } from '../../api/definitions.tsx';
import { newKey, takesOf } from '../../api/operations.ts';
import type { JsonObject, ScheduleView, TaskView } from '../../api/types.ts';
import { Fields } from '../../forms/fields.tsx';
import { Form, MoreOptions } from '../../forms/form.tsx';
import { propertiesOf, shapeOf } from '../../forms/shape.ts';
import { blankTask, TaskFields } from '../../forms/task-fields.tsx';
import { Dialog } from '../../parts/dialog.tsx';
import { Await } from '../../parts/loading.tsx';
import { go } from '../../place.ts';
import { useDraft } from '../../remembered.ts';
import { useSession } from '../../session.ts';
import { type Conflict, ConflictNotice, change, merged, type Version, versionOf } from './conflict.tsx';
import { patternOf, USUAL } from './patterns.ts';
import { Timing } from './timing.tsx';

interface Draft {
  values: JsonObject;
  inputs?: JsonObject;
  /** What the edit began from. It is kept with the draft, so that one which is taken up later still meets a conflict. */
  base?: Version;
}

const DEFAULTS: JsonObject = { catchUp: 'latest', overlap: 'skip', paused: false };

function ScheduleForm({ api, types, schedule }: Definitions & { schedule?: ScheduleView }) {
  const { client, feed, words, setDialog } = useSession();
  const [draft, setDraft, discard] = useDraft<Draft>(`schedule ${schedule?.name ?? ''}`, () => {
    const base = schedule && versionOf(schedule);
    return { base, values: base?.settings ?? { cron: patternOf('daily', USUAL), task: blankTask(types[0]) } };
  });
  const { values, inputs, base } = draft;
  const [conflict, setConflict] = useState<Conflict>();
  const deleted = conflict && !conflict.now;

  async function create(name: string, body: JsonObject): Promise<void> {
    const options = { body, headers: { 'if-none-match': '*' }, accept: 412 };
    if ((await client.send('PUT', `/schedules/${encodeURIComponent(name)}`, options)).ok) return;
    setConflict(undefined);
    const { taken, takenHint } = words.schedules;
    throw new Failure({ type: 'about:blank', title: 'Conflict', status: 409, detail: taken(name), remedy: takenHint });
  }

  async function save(): Promise<void> {
    const { name = schedule?.name, ...body } = values;
    const met =
      base && !deleted ? await change(client, String(name), base, body) : void (await create(String(name), body));
    feed.reset();
    setConflict(met);
    if (met?.now) {
      const both = merged(met.before.settings, values, met.now.settings) as JsonObject;
      setDraft({ inputs, values: both, base: met.now });
    }
    if (met) return;
    discard?.();
    setDialog(null);
  }

  const takes = takesOf(api, 'PUT /schedules/name');
  const inBody = propertiesOf(shapeOf(takes.body));
  const inPath = schedule ? [] : propertiesOf(shapeOf(takes.path)).map((property) => ({ ...property, required: true }));
  const ofTask = inBody.filter(({ name }) => name === 'task').flatMap(({ shape }) => propertiesOf(shape));
  const rules = inBody
    .filter(({ name }) => !['cron', 'timezone', 'task'].includes(name))
    .map((rule) => ({ ...rule, shape: { ...rule.shape, fallback: DEFAULTS[rule.name] } }));
  const unusual = rules.some(({ name }) => (values[name] ?? DEFAULTS[name]) !== DEFAULTS[name]);
  function startOver(): void {
    discard?.();
    setConflict(undefined);
  }

  return (
    <Form
      submit={deleted ? words.conflict.remake : words.schedules.save}
      onSubmit={save}
      onClose={() => setDialog(null)}
      onDiscard={discard && startOver}
    >
      {(errors) => {
        const shared = { value: values, onChange: (next: JsonObject) => setDraft({ ...draft, values: next }) };
        const where = { path: '', scope: 'schedule', errors };
        return (
          <>
            {conflict && <ConflictNotice conflict={conflict} advice={words.conflict.merged} />}
            {/* A merge changes values behind the boxes, which hold their own text. */}
            <div key={base?.etag} class="stack">
              {inPath.length > 0 && <Fields {...shared} where={where} properties={inPath} />}
              <Timing {...shared} errors={errors} />
              <MoreOptions title={words.schedules.rules} open={unusual}>
                <Fields {...shared} where={where} properties={rules} />
              </MoreOptions>
              <h3>{words.schedules.task}</h3>
              <TaskFields
                {...{ types, errors }}
                properties={ofTask}
                path="task"
                value={{ task: values.task as JsonObject, inputs }}
                onChange={(next) => setDraft({ base, inputs: next.inputs, values: { ...values, task: next.task } })}
              />
            </div>
          </>
        );
      }}
    </Form>
  );
}

export function EditSchedule({ schedule }: { schedule?: ScheduleView }) {
  const { schedules } = useSession().words;
  return (
    <Dialog wide title={schedule ? `${schedules.edit} ${schedule.name}` : schedules.add}>
      <Await loaded={useDefinitions()}>{(definitions) => <ScheduleForm {...definitions} schedule={schedule} />}</Await>
    </Dialog>
  );
}

export function DeleteSchedule({ schedule }: { schedule: ScheduleView }) {
  const { client, feed, words, setDialog } = useSession();
  const [conflict, setConflict] = useState<Conflict>();
  async function remove(): Promise<void> {
    const met = await change(client, schedule.name, conflict?.now ?? versionOf(schedule));
    feed.reset();
    if (met?.now) setConflict(met);
    else setDialog(null);
  }
  return (
    <Dialog title={`${words.action.labels.delete} ${schedule.name}`}>
      {conflict && <ConflictNotice conflict={conflict} />}
      <Form submit={words.action.confirm} danger onSubmit={remove} onClose={() => setDialog(null)}>
        {() => <p>{words.schedules.deleting}</p>}
      </Form>
    </Dialog>
  );
}

export function RunSchedule({ name }: { name: string }) {
  const { client, words, setDialog } = useSession();
  const [key] = useState(newKey);
  async function run(): Promise<void> {
    const headers = { 'idempotency-key': key };
    go(`/tasks/${(await client.json<TaskView>('POST', `/schedules/${name}/run`, { headers })).id}`);
  }
  return (
    <Dialog title={`${words.schedules.run}: ${name}`}>
      <Form submit={words.action.confirm} onSubmit={run} onClose={() => setDialog(null)}>
        {() => <p>{words.schedules.running}</p>}
      </Form>
    </Dialog>
  );
}
