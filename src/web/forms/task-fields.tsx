// What it takes to make a task: for starting one now, and for a schedule.
import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import type { Json, JsonObject, TypeView } from '../api/types.ts';
import { useSession } from '../session.ts';
import { Field, Fields, WholeObject } from './fields.tsx';
import { MoreOptions } from './form.tsx';
import { type Mistake, Mistakes, useMistakes, type Where } from './mistakes.tsx';
import { blankOf, isObject, own, type Property, type Shape, shapeOf } from './shape.ts';

export interface TaskDraft {
  task: JsonObject;
  /** What was typed for other types, for when one is picked again. */
  inputs?: JsonObject;
}

interface Props {
  types: TypeView[];
  /** Those of the request, of which `type` and `input` are asked for in their own way. */
  properties: Property[];
  value: TaskDraft;
  onChange(value: TaskDraft): void;
  /** Where the task is in the request. */
  path: string;
  errors: Mistake[] | undefined;
  /** Shown below the types. */
  children?: ComponentChildren;
}

const TIMING = ['startAt', 'deadline', 'tags'];

export function blankTask(type: TypeView | undefined): JsonObject {
  const shape = type && shapeOf(type.input);
  const input = shape && (shape.fallback ?? blankOf(shape));
  return { type: type?.name ?? '', ...(input !== undefined && { input }) };
}

export function withType({ task, inputs }: TaskDraft, type: TypeView): TaskDraft {
  const { input, ...rest } = task;
  const typed = { ...inputs, ...(input !== undefined && { [String(task.type)]: input }) };
  const before = own(typed, type.name);
  return { task: { ...rest, ...blankTask(type), ...(before !== undefined && { input: before }) }, inputs: typed };
}

function Types(props: { types: TypeView[]; value?: Json; where: Where; onPick(type: TypeView): void }) {
  const { types, value, where, onPick } = props;
  const { words } = useSession();
  const group = useId();
  return (
    <fieldset class="field">
      <legend>{words.start.type}</legend>
      <div class="hint">
        <Mistakes mistakes={useMistakes({ kind: 'text' }, value, where)} where={where} />
        {!types.some(({ name }) => name === value) && <p class="warn">{words.typeGone(String(value))}</p>}
      </div>
      <div class="types">
        {types.map((one) => (
          <label key={one.name}>
            <input type="radio" name={group} checked={one.name === value} onChange={() => onPick(one)} />
            <span>
              <b>{words.typeTitle(one.name)}</b>
              <small>{one.description}</small>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function Input(props: { shape: Shape; value?: Json; where: Where; onChange(value: Json | undefined): void }) {
  const { shape, value = {}, where, onChange } = props;
  const { taskInput } = useSession().words;
  const mistakes = useMistakes(shape, value, where);
  if (shape.kind !== 'object' || !isObject(value))
    return <Field {...props} value={props.value} name={taskInput} required />;
  return (
    <div class="input stack">
      <Mistakes mistakes={mistakes} where={{ ...where, trail: [taskInput] }} />
      <WholeObject properties={shape.properties} {...{ value, where, onChange }} />
    </div>
  );
}

export function TaskFields({ types, properties, value, onChange, path, errors, children }: Props) {
  const { words } = useSession();
  const { task } = value;
  const type = types.find(({ name }) => name === task.type);
  const { input, ...rest } = task;
  const set = (next: JsonObject): void => onChange({ ...value, task: next });
  const request = { value: task, onChange: set, where: { path, scope: 'task', errors } };
  const at = (name: string): Where => ({ path: path ? `${path}.${name}` : name, scope: type?.name ?? '', errors });
  const timing = properties
    .filter(({ name }) => TIMING.includes(name))
    .map((one) => (one.shape.kind === 'list' ? { ...one, shape: { ...one.shape, words: true } } : one));
  const options = properties.filter(({ name }) => !['type', 'input', 'goal', ...TIMING].includes(name));
  const more = (group: Property[], title?: string) => (
    <MoreOptions title={title} open={group.some(({ name }) => task[name] !== undefined)}>
      <Fields {...request} properties={group} />
    </MoreOptions>
  );

  return (
    <>
      <Types
        types={types}
        value={task.type}
        where={{ ...at('type'), trail: [words.start.type] }}
        onPick={(picked) => onChange(withType(value, picked))}
      />
      {children}
      <Fields {...request} properties={properties.filter(({ name }) => name === 'goal')} />
      <Input
        key={type?.name}
        shape={shapeOf(type?.input)}
        value={input}
        where={at('input')}
        onChange={(next) => set(next === undefined ? rest : { ...rest, input: next })}
      />
      {more(timing, timing.length < TIMING.length ? words.timing.ofRuns : words.timing.ofTask)}
      {more(options)}
    </>
  );
}
