// Any offered action, as a form: the daemon gives the route and the known fields, and OpenAPI gives the rest.
import { useState } from 'preact/hooks';
import type { Query } from '../api/client.ts';
import { type Definitions, useMe } from '../api/definitions.tsx';
import { type OpenApi, takesOf } from '../api/operations.ts';
import type { JsonObject } from '../api/types.ts';
import { Fields } from '../forms/fields.tsx';
import { Form, MoreOptions } from '../forms/form.tsx';
import { blankOf, type Property, propertiesOf, shapeOf } from '../forms/shape.ts';
import { Command } from '../parts/text.tsx';
import { recall, remember } from '../remembered.ts';
import { useSession } from '../session.ts';
import type { Choice } from './choices.ts';
import { UndoChoice } from './consequences.tsx';

const SIGNATURE = ['by', 'note'];
const FINAL = ['cancel', 'delete'];

export type Request = { query?: Query; body?: unknown };

/** `settled` are fields that the form must not ask for. */
function formOf(api: OpenApi, { offer, block }: Choice, settled: string[]) {
  const takes = takesOf(api, offer.route);
  const body = takes.body === undefined ? undefined : shapeOf(takes.body);
  const inQuery = propertiesOf(shapeOf(takes.query));
  // An event's body is any JSON, and not an object of fields.
  const whole: Property[] =
    body && body.kind !== 'object' ? [{ name: 'value', required: false, shape: { kind: 'json' } }] : [];
  const known = [...Object.keys(offer.body), ...settled, 'digest', ...(block ? ['step', 'block'] : [])];
  if (offer.body.happened === false) known.push('result');
  /** The field that stands for the answer to a question. */
  const answer = offer.action === 'complete' && block?.reason === 'question' ? 'result' : 'value';
  const properties = [...whole, ...(body ? propertiesOf(body) : []), ...inQuery]
    .filter(({ name }) => !known.includes(name))
    .map((property) =>
      property.name === answer && block?.reason === 'question'
        ? { ...property, required: answer === 'value', shape: shapeOf(block.schema) }
        : property,
    );

  function request(values: JsonObject): Request {
    if (body?.kind === 'object') return { body: { ...offer.body, ...values } };
    const { value, ...query } = values;
    return { query: query as Query, body: value };
  }
  const isMain = ({ required, name }: Property): boolean => required || name === answer;
  return {
    main: properties.filter(isMain),
    signature: properties.filter(({ name }) => SIGNATURE.includes(name)),
    options: properties.filter((property) => !isMain(property) && !SIGNATURE.includes(property.name)),
    request,
  };
}

interface Props extends Definitions {
  choice: Choice;
  /** Of the question as it is shown. */
  digest?: string;
  send(request: Request): Promise<void>;
}

export function ActionForm({ api, types, choice, digest, send }: Props) {
  const { words, setDialog } = useSession();
  const { offer, task } = choice;
  const signed = Boolean(useMe()?.name);
  const cancels = offer.action === 'cancel' && offer.body.undo === undefined;
  const undoes = cancels ? types.find(({ name }) => name === task.type)?.undoes : undefined;
  const settled = [...(signed ? ['by'] : []), ...(undoes ? ['undo'] : [])];
  const { main, signature, options, request } = formOf(api, choice, settled);
  const [values, setValues] = useState<JsonObject>(() => {
    const by = !signed && recall('by');
    return { ...(blankOf({ kind: 'object', properties: main }) as JsonObject), ...(by && { by }) };
  });

  async function submit(): Promise<void> {
    await send(request({ ...values, ...(digest && offer.action !== 'skip' && { digest }) }));
    if (!signed) remember('by', typeof values.by === 'string' ? values.by : undefined);
  }

  return (
    <Form
      submit={words.action.confirm}
      danger={FINAL.includes(offer.action)}
      onSubmit={submit}
      onClose={() => setDialog(null)}
    >
      {(errors) => {
        const shared = { value: values, onChange: setValues, where: { path: '', scope: 'action', errors } };
        return (
          <>
            {undoes && (
              <UndoChoice
                {...{ task, undoes }}
                undo={values.undo !== false}
                set={(undo) => setValues({ ...values, undo })}
              />
            )}
            {main.length > 0 && (
              <div class="single">
                <Fields {...shared} properties={main} />
              </div>
            )}
            <Fields {...shared} properties={signature} />
            {options.length > 0 && (
              <MoreOptions>
                <div class="single">
                  <Fields {...shared} properties={options} />
                </div>
              </MoreOptions>
            )}
            {offer.command && (
              <details class="options">
                <summary>{words.needsYou.terminal}</summary>
                <Command command={offer.command} />
              </details>
            )}
          </>
        );
      }}
    </Form>
  );
}
