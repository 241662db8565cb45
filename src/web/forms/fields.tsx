// Fields for a shape, to any depth. A field that is left empty is left out, so that the schema's default applies.
import type { ComponentChildren } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { Json, JsonObject } from '../api/types.ts';
import { Icon } from '../parts/icon.tsx';
import { useSession } from '../session.ts';
import { CalendarControl } from './calendar.tsx';
import { type ControlProps, JsonControl, LinesControl, listValue, NumberControl, TextControl } from './controls.tsx';
import { captionsOf, choiceName, memberName } from './labels.ts';
import { Leftover } from './leftover.tsx';
import { Mistakes, useMistakes, type Where } from './mistakes.tsx';
import {
  blankOf,
  constantOf,
  isLines,
  isObject,
  memberFor,
  own,
  type Property,
  type Shape,
  type ShapeOf,
  same,
  suits,
} from './shape.ts';

type Props<Of extends Shape = Shape> = ControlProps<Of> & { where: Where; label: string };

const join = (path: string, name: string | number): string => (path ? `${path}.${name}` : String(name));

function Choice({ shape, value, onChange, marks, where, label }: Props<ShapeOf<'choice'>>) {
  const { words } = useSession();
  const { values, others, fallback } = shape;
  const mustPick = marks.required && values.length === 0;
  const [picked, setPicked] = useState(() => {
    if (value === undefined) return mustPick ? 0 : -1;
    const fixed = values.findIndex((one) => same(one, value));
    return fixed >= 0 || others.length === 0 ? fixed : values.length + memberFor(others, value);
  });
  const typed = useRef(new Map<number, Json | undefined>());
  const other = others[picked - values.length];
  function pick(index: number): void {
    const member = others[index - values.length];
    typed.current.set(picked, value);
    setPicked(index);
    onChange(member ? (typed.current.get(index) ?? blankOf(member)) : values[index]);
  }
  const name = (one: Json): string => choiceName(one, where.scope, words);
  const unset = fallback === undefined ? words.form.unset : words.form.byDefault(name(fallback));
  const names = [...values.map(name), ...others.map((one) => memberName(one, others, words))];
  const inner = { ...marks, id: undefined, required: true, 'aria-label': `${label}: ${names[picked]}` };
  return (
    <div class="stack tight">
      <select
        {...marks}
        aria-invalid={other ? undefined : marks['aria-invalid']}
        value={picked < 0 ? '' : String(picked)}
        onChange={({ currentTarget }) => pick(currentTarget.value === '' ? -1 : Number(currentTarget.value))}
      >
        {(!mustPick || picked < 0) && <option value="">{marks.required ? words.form.choose : unset}</option>}
        {names.map((text, index) => (
          <option key={index} value={String(index)}>
            {text}
          </option>
        ))}
      </select>
      {other && <Control key={picked} {...{ value, onChange, where, label }} shape={other} marks={inner} />}
    </div>
  );
}

function Row({ onRemove, ...props }: Omit<Props, 'marks'> & { onRemove(): void }) {
  const { words } = useSession();
  const { shape, value, where, label } = props;
  const id = useId();
  const mistakes = useMistakes(shape, value, where);
  const marks = { required: true, 'aria-label': label, 'aria-describedby': id, 'aria-invalid': mistakes.length > 0 };
  return (
    <div class="list-row">
      <Control {...props} marks={marks} />
      <button type="button" class="quiet" aria-label={words.form.remove} onClick={onRemove}>
        <Icon name="cross" />
      </button>
      <div id={id} class="hint">
        <Mistakes {...{ mistakes, value, where }} />
      </div>
    </div>
  );
}

function List({ shape, value, onChange, marks, where, label }: Props<ShapeOf<'list'>>) {
  const { words } = useSession();
  type Item = { key: number; item: Json | undefined };
  const shown = value ?? shape.fallback;
  const [rows, setRows] = useState<Item[]>(Array.isArray(shown) ? shown.map((item, key) => ({ key, item })) : []);
  const made = useRef(rows.length);
  function set(next: Item[]): void {
    const items = next.map(({ item }) => item ?? null);
    setRows(next);
    onChange(listValue(items, shape, marks.required));
  }
  return (
    <div class="stack tight">
      {rows.map(({ key, item }, index) => (
        <Row
          key={key}
          shape={shape.item}
          value={item}
          label={`${label} ${index + 1}`}
          where={{ ...where, path: join(where.path, index), trail: where.trail?.with(-1, `${label} ${index + 1}`) }}
          onChange={(next) => set(rows.with(index, { key, item: next }))}
          onRemove={() => set(rows.toSpliced(index, 1))}
        />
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

/** Items that are most often a line of text, and may be more: typed as lines until the person wants more. */
function LinesOrList(props: Props<ShapeOf<'list'>> & { lines: ShapeOf<'list'> }) {
  const { words } = useSession();
  const { shape, lines, value, where, label, marks } = props;
  const [inRows, setInRows] = useState(() => !suits(lines, value ?? shape.fallback ?? []));
  const mistakes = useMistakes(lines, value, where).filter(({ field }) => field !== where.path);
  const place = useRef<HTMLDivElement>(null);
  function toRows(): void {
    setInRows(true);
    requestAnimationFrame(() => place.current?.querySelector<HTMLElement>('select, button')?.focus());
  }
  if (inRows)
    return (
      <div ref={place}>
        <List {...props} />
      </div>
    );
  const invalid = marks['aria-invalid'] || mistakes.length > 0;
  return (
    <div ref={place}>
      <LinesControl {...props} shape={lines} marks={{ ...marks, 'aria-label': label, 'aria-invalid': invalid }} />
      <div class="hint">
        <Mistakes {...{ mistakes, value, where }} />
        {words.form.lines}{' '}
        <button type="button" class="link" onClick={toRows}>
          {words.withDetails}
        </button>
      </div>
    </div>
  );
}

/** All of an object: its fields, and whatever else it holds. */
export function WholeObject(props: FieldsProps) {
  const { properties, value, onChange } = props;
  const strays = Object.entries(value).filter(([key]) => !properties.some(({ name }) => name === key));
  const without = (name: string) => Object.fromEntries(Object.entries(value).filter(([key]) => key !== name));
  return (
    <>
      {strays.map(([name, stray]) => (
        <Leftover key={name} name={name} value={stray} onRemove={() => onChange(without(name))} />
      ))}
      <Fields {...props} />
    </>
  );
}

function Group({ shape, value, onChange, marks, where }: Props<ShapeOf<'object'>>) {
  // A default is for the whole object, so a change to one field must send the others too.
  const untouched = { ...(blankOf(shape) as JsonObject), ...(isObject(shape.fallback) && shape.fallback) };
  return (
    <div class="nested stack">
      <WholeObject
        properties={shape.properties}
        value={isObject(value) ? value : untouched}
        where={where}
        absent={!marks.required && value === undefined}
        onChange={(next) => onChange(!marks.required && same(next, untouched) ? undefined : next)}
      />
    </div>
  );
}

function Control(given: Props) {
  const { shape, value, label, onChange } = given;
  const props = { ...given, marks: { ...given.marks, 'data-field': given.where.path } };
  // Null is also what an empty row holds.
  if (value !== undefined && value !== null && !suits(shape, value)) {
    return <Leftover name={label} value={value} onRemove={() => onChange(undefined)} />;
  }
  switch (shape.kind) {
    case 'text':
      return shape.calendar ? <CalendarControl {...props} shape={shape} /> : <TextControl {...props} shape={shape} />;
    case 'number':
      return <NumberControl {...props} shape={shape} />;
    case 'choice':
      return <Choice {...props} shape={shape} />;
    case 'object':
      return <Group {...props} shape={shape} />;
    case 'list': {
      if (isLines(shape)) return <LinesControl {...props} shape={shape} />;
      const [first] = shape.item.kind === 'choice' && shape.item.values.length === 0 ? shape.item.others : [];
      const lines = first && { ...shape, item: first };
      return lines && isLines(lines) ? (
        <LinesOrList {...props} shape={shape} lines={lines} />
      ) : (
        <List {...props} shape={shape} />
      );
    }
    case 'json':
      return <JsonControl {...props} />;
  }
}

interface FieldProps extends Property, Pick<Props, 'value' | 'onChange' | 'where'> {
  /** In place of the shape's own control. */
  children?(marks: Props['marks']): ComponentChildren;
}

export function Field({ name, required, shape, value, onChange, where: above, children }: FieldProps) {
  const { words, formats } = useSession();
  const id = useId();
  const { label, hints } = captionsOf(name, shape, above.scope, words, formats);
  const where = { ...above, trail: [...(above.trail ?? []), label] };
  const mistakes = useMistakes(shape, value, where);
  const several = shape.kind === 'object' || (shape.kind === 'list' && !isLines(shape));
  const marks = { id, required, 'aria-describedby': `${id}-hint`, 'aria-invalid': mistakes.length > 0 };
  const control = children?.({ ...marks, 'data-field': where.path }) ?? (
    <Control {...{ shape, value, onChange, where, label, marks }} />
  );
  const caption = (
    <>
      {label} {required && !several && <small aria-hidden="true">{words.form.required}</small>}
    </>
  );
  const notes = (
    <div id={`${id}-hint`} class="hint">
      <Mistakes {...{ mistakes, value, where }} />
      {hints.map((hint) => (
        <p key={hint}>{hint}</p>
      ))}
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
