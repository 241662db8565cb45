import { useId, useMemo, useState } from 'preact/hooks';
import { type Definitions, useDefinitions, useMay } from '../api/definitions.tsx';
import { newKey, takesOf } from '../api/operations.ts';
import type { Json, JsonObject, TaskView } from '../api/types.ts';
import { Field, Fields } from '../forms/fields.tsx';
import { Form, MoreOptions } from '../forms/form.tsx';
import { isObject, propertiesOf, type Shape, shapeOf } from '../forms/shape.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Await } from '../parts/loading.tsx';
import { go } from '../place.ts';
import { useSession } from '../session.ts';

interface Props {
  task: TaskView;
  step?: string;
}

export const useMayFork = ({ phase }: TaskView): boolean =>
  useMay()('forkTask') && ['done', 'failed', 'cancelled'].includes(phase);

/** The stored input has been through `prepare`, which may have added fields that a request cannot have. */
function asGiven(input: Json, shape: Shape): Json {
  if (!isObject(input) || shape.kind !== 'object') return input;
  return Object.fromEntries(
    Object.entries(input).filter(([field]) => shape.properties.some(({ name }) => name === field)),
  );
}

function ForkForm({ api, types, task, step: given }: Props & Definitions) {
  const { client, words, setDialog } = useSession();
  const { fork } = words;
  const id = useId();
  const type = types.find(({ name }) => name === task.type);
  const shape = shapeOf(type?.input);
  const steps = [...new Set([...(type?.steps.map(({ name }) => name) ?? []), given ?? task.error?.step ?? ''])];
  const [values, setValues] = useState<JsonObject>({ step: given ?? task.error?.step ?? steps[0] ?? '' });
  const { input, ...rest } = values;
  const setInput = (next: Json | undefined): void => setValues(next === undefined ? rest : { ...rest, input: next });
  const [changing, setChanging] = useState(false);
  // If the reply is lost, sending the same form again finds the same fork.
  const key = useMemo(newKey, [values]);
  const properties = propertiesOf(shapeOf(takesOf(api, `POST /tasks/${task.id}/fork`).body));
  const named = (wanted: string) => properties.filter(({ name }) => name === wanted);

  async function start(): Promise<void> {
    const headers = values.id === undefined ? { 'idempotency-key': key } : undefined;
    const made = await client.json<TaskView>('POST', `/tasks/${task.id}/fork`, { body: values, headers });
    go(`/tasks/${made.id}`);
  }

  return (
    <Form submit={fork.submit} onSubmit={start} onClose={() => setDialog(null)}>
      {(errors) => {
        const request = { value: values, onChange: setValues, where: { path: '', scope: 'task', errors } };
        const where = { path: 'input', scope: task.type, errors };
        return (
          <>
            <div class="field">
              <label for={id}>{fork.step}</label>
              <select
                id={id}
                value={String(values.step)}
                onChange={({ currentTarget }) => setValues({ ...values, step: currentTarget.value })}
              >
                {steps.filter(Boolean).map((name) => (
                  <option key={name} value={name}>
                    {words.stepTitle(task.type, name)}
                  </option>
                ))}
              </select>
            </div>
            <Fields {...request} properties={named('goal')} />
            {(shape.kind !== 'object' || shape.properties.length > 0) && (
              <label class="tick">
                <input
                  type="checkbox"
                  checked={changing}
                  onChange={() => {
                    setChanging(!changing);
                    setInput(changing ? undefined : asGiven(task.input, shape));
                  }}
                />
                {fork.newInput}
              </label>
            )}
            {changing &&
              (shape.kind === 'object' ? (
                <Fields
                  properties={shape.properties}
                  value={isObject(input) ? input : {}}
                  where={where}
                  onChange={setInput}
                />
              ) : (
                <Field name={words.task.input} required shape={shape} value={input} where={where} onChange={setInput} />
              ))}
            <MoreOptions open={errors?.some(({ field }) => field === 'id')}>
              <Fields {...request} properties={named('id')} />
            </MoreOptions>
          </>
        );
      }}
    </Form>
  );
}

export function ForkDialog(props: Props) {
  const { fork } = useSession().words;
  return (
    <Dialog wide title={fork.title}>
      <p>{fork.hint}</p>
      <Await loaded={useDefinitions()}>{(definitions) => <ForkForm {...definitions} {...props} />}</Await>
    </Dialog>
  );
}
