// What it takes to make a task: for starting one now, and for a schedule.
import { useId } from 'preact/hooks';
import type { JsonObject, Problem, TypeView } from '../api/types.ts';
import { useSession } from '../session.ts';
import { Field, Fields } from './fields.tsx';
import { MoreOptions } from './form.tsx';
import { blankOf, isObject, type Property, shapeOf } from './shape.ts';

interface Props {
  types: TypeView[];
  /** Those of the request, of which `type` and `input` are asked for in their own way. */
  properties: Property[];
  value: JsonObject;
  onChange(value: JsonObject): void;
  /** Where the task is in the request. */
  path: string;
  errors: Problem['errors'];
}

export function blankTask(type: TypeView | undefined): JsonObject {
  const input = type && blankOf(shapeOf(type.input));
  return { type: type?.name ?? '', ...(input !== undefined && { input }) };
}

export function TaskFields({ types, properties, value, onChange, path, errors }: Props) {
  const { words } = useSession();
  const group = useId();
  const type = types.find(({ name }) => name === value.type);
  const shape = shapeOf(type?.input);
  const { input, ...rest } = value;
  const request = { value, onChange, where: { path, scope: 'task', errors } };
  const where = { path: path ? `${path}.input` : 'input', scope: type?.name ?? '', errors };
  const setInput = (next: typeof input): void => onChange(next === undefined ? rest : { ...rest, input: next });
  const options = properties.filter(({ name }) => !['type', 'input', 'goal'].includes(name));
  const refused = errors?.some(({ field }) => options.some(({ name }) => field.split('.').at(-1) === name));

  return (
    <>
      <fieldset class="field">
        <legend>{words.start.type}</legend>
        <div class="types">
          {types.map((one) => (
            <label key={one.name}>
              <input
                type="radio"
                name={group}
                checked={one === type}
                onChange={() => onChange({ ...rest, ...blankTask(one) })}
              />
              <span>
                <b>{one.name}</b>
                <small>{one.description}</small>
              </span>
            </label>
          ))}
        </div>
      </fieldset>
      <Fields {...request} properties={properties.filter(({ name }) => name === 'goal')} />
      <div key={type?.name} class="input">
        {shape.kind === 'object' ? (
          <Fields
            properties={shape.properties}
            value={isObject(input) ? input : {}}
            where={where}
            onChange={setInput}
          />
        ) : (
          <Field name={words.task.input} required shape={shape} value={input} where={where} onChange={setInput} />
        )}
      </div>
      <MoreOptions open={refused}>
        <Fields {...request} properties={options} />
      </MoreOptions>
    </>
  );
}
