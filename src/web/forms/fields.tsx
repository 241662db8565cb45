// Fields for a shape, to any depth. A field that is left empty is left out, so that the schema's default applies.
import { useId, useRef, useState } from 'preact/hooks';
import type { Json, JsonObject, Problem } from '../api/types.ts';
import { Icon } from '../parts/icon.tsx';
import { useSession } from '../session.ts';
import { lookUp, type Words } from '../words/en.ts';
import { type ControlProps, JsonControl, LinesControl, NumberControl, nameOf, TextControl } from './controls.tsx';
import { blankOf, constantOf, holds, isObject, own, type Property, type Shape, type ShapeOf, same } from './shape.ts';

interface Where {
  /** As the daemon names the field in a refusal. */
  path: string;
  /** As the words name it. */
  scope: string;
  errors?: Problem['errors'];
}
type Props<Of extends Shape = Shape> = ControlProps<Of> & { where: Where; label: string };

const join = (path: string, name: string | number): string => (path ? `${path}.${name}` : String(name));
const isLines = (shape: Shape): boolean => shape.kind === 'list' && shape.item.kind === 'text' && !shape.item.long;

function readable(name: string): string {
  const spaced = name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/[_-]+/g, ' ');
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

function memberName(shape: Shape, siblings: Shape[], words: Words): string {
  if (shape.title) return shape.title;
  if (shape.kind !== 'object' || siblings.filter(({ kind }) => kind === 'object').length < 2) {
    return words.form.kinds[shape.kind];
  }
  const tag = shape.properties.map((property) => constantOf(property.shape)).find((value) => value !== undefined);
  return tag === undefined ? readable(shape.properties[0]?.name ?? '') : nameOf(tag, words);
}

function Choice({ shape, value, onChange, marks, where, label }: Props<ShapeOf<'choice'>>) {
  const { words } = useSession();
  const { values, others, fallback } = shape;
  const mustPick = marks.required && values.length === 0;
  const [picked, setPicked] = useState(() => {
    if (value === undefined) return mustPick ? 0 : -1;
    const fixed = values.findIndex((one) => same(one, value));
    if (fixed >= 0 || others.length === 0) return fixed;
    return (
      values.length +
      Math.max(
        0,
        others.findIndex((member) => holds(member, value)),
      )
    );
  });
  const other = others[picked - values.length];
  function pick(index: number): void {
    const member = others[index - values.length];
    setPicked(index);
    onChange(member ? blankOf(member) : values[index]);
  }
  const unset = fallback === undefined ? words.form.unset : words.form.byDefault(nameOf(fallback, words));
  const names = [...values.map((one) => nameOf(one, words)), ...others.map((one) => memberName(one, others, words))];
  const inner = { required: true, 'aria-label': `${label}: ${names[picked]}` };
  return (
    <div class="stack tight">
      <select
        {...marks}
        value={picked < 0 ? '' : String(picked)}
        onChange={({ currentTarget }) => pick(currentTarget.value === '' ? -1 : Number(currentTarget.value))}
      >
        {(!mustPick || picked < 0) && <option value="">{marks.required ? words.form.choose : unset}</option>}
        {names.map((name, index) => (
          <option key={index} value={String(index)}>
            {name}
          </option>
        ))}
      </select>
      {other && <Control key={picked} {...{ value, onChange, where, label }} shape={other} marks={inner} />}
    </div>
  );
}

function List({ shape, value, onChange, marks, where, label }: Props<ShapeOf<'list'>>) {
  const { words } = useSession();
  type Row = { key: number; item: Json | undefined };
  const [rows, setRows] = useState<Row[]>(Array.isArray(value) ? value.map((item, key) => ({ key, item })) : []);
  const made = useRef(rows.length);
  function set(next: Row[]): void {
    setRows(next);
    onChange(next.length > 0 || marks.required ? next.map(({ item }) => item ?? null) : undefined);
  }
  return (
    <div class="stack tight">
      {rows.map(({ key, item }, index) => (
        <div class="list-row" key={key}>
          <Control
            shape={shape.item}
            value={item}
            label={`${label} ${index + 1}`}
            marks={{ required: true, 'aria-label': `${label} ${index + 1}` }}
            where={{ ...where, path: join(where.path, index) }}
            onChange={(next) => set(rows.with(index, { key, item: next }))}
          />
          <button
            type="button"
            class="quiet"
            aria-label={words.form.remove}
            onClick={() => set(rows.toSpliced(index, 1))}
          >
            <Icon name="cross" />
          </button>
        </div>
      ))}
      <button
        type="button"
        class="small"
        onClick={() => set([...rows, { key: made.current++, item: blankOf(shape.item) }])}
      >
        <Icon name="plus" /> {words.form.add}
      </button>
    </div>
  );
}

function Group({ shape, value, onChange, marks, where }: Props<ShapeOf<'object'>>) {
  const blank = blankOf(shape) as JsonObject;
  return (
    <div class="nested">
      <Fields
        properties={shape.properties}
        value={isObject(value) ? value : blank}
        where={where}
        absent={!marks.required && value === undefined}
        onChange={(next) => onChange(!marks.required && same(next, blank) ? undefined : next)}
      />
    </div>
  );
}

function Control(props: Props) {
  const { shape } = props;
  switch (shape.kind) {
    case 'text':
      return <TextControl {...props} shape={shape} />;
    case 'number':
      return <NumberControl {...props} shape={shape} />;
    case 'choice':
      return <Choice {...props} shape={shape} />;
    case 'object':
      return <Group {...props} shape={shape} />;
    case 'list':
      return isLines(shape) ? <LinesControl {...props} /> : <List {...props} shape={shape} />;
    case 'json':
      return <JsonControl {...props} />;
  }
}

export function Field(props: Property & Pick<Props, 'value' | 'onChange' | 'where'>) {
  const { name, required, shape, value, onChange, where } = props;
  const { words } = useSession();
  const id = useId();
  const [label = shape.title ?? readable(name), hint = shape.description] =
    lookUp(words.form.fields, where.scope) ?? [];
  const error = where.errors?.find(
    ({ field }) => field === where.path || (isLines(shape) && field.startsWith(`${where.path}.`)),
  );
  const several = shape.kind === 'object' || (shape.kind === 'list' && !isLines(shape));
  const marks = { id, required, 'aria-describedby': `${id}-hint`, 'aria-invalid': error && true };
  const control = <Control {...{ shape, value, onChange, where, label, marks }} />;
  const caption = (
    <>
      {label} {required && !several && <small aria-hidden="true">{words.form.required}</small>}
    </>
  );
  const notes = (
    <div id={`${id}-hint`} class="hint">
      {error && <p class="bad">{error.message}</p>}
      {hint && <p>{hint}</p>}
      {isLines(shape) && <p>{words.form.lines}</p>}
    </div>
  );
  return several ? (
    <fieldset class="field">
      <legend>{caption}</legend>
      {notes}
      {control}
    </fieldset>
  ) : (
    <div class={shape.kind === 'json' || (shape.kind === 'text' && shape.long) ? 'field wide' : 'field'}>
      <label for={id}>{caption}</label>
      {control}
      {notes}
    </div>
  );
}

interface FieldsProps {
  properties: Property[];
  value: JsonObject;
  onChange(value: JsonObject): void;
  where: Where;
  /** The object is optional and still empty, so none of its fields is required yet. */
  absent?: boolean;
}

export function Fields({ properties, value, onChange, where, absent }: FieldsProps) {
  function set({ name, required, shape }: Property, given: Json | undefined): void {
    const next = given === undefined && required ? blankOf(shape) : given;
    const { [name]: _before, ...rest } = value;
    onChange(next === undefined ? rest : { ...value, [name]: next });
  }
  return (
    <div class="fields">
      {properties
        .filter(({ required, shape }) => !required || constantOf(shape) === undefined)
        .map((property) => (
          <Field
            {...property}
            key={property.name}
            required={property.required && !absent}
            value={own(value, property.name)}
            where={{ ...where, path: join(where.path, property.name), scope: join(where.scope, property.name) }}
            onChange={(next) => set(property, next)}
          />
        ))}
    </div>
  );
}
