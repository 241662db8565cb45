// The boxes that a person types in. Each keeps its own text, since half a number or half of some JSON is no value yet.
import type { TargetedKeyboardEvent } from 'preact';
import { useState } from 'preact/hooks';
import { isRounded, roundedAt } from '../../base/rounded.ts';
import type { Json } from '../api/types.ts';
import { useSession } from '../session.ts';
import type { Words } from '../words/en.ts';
import type { Shape, ShapeOf } from './shape.ts';

export interface ControlProps<Of extends Shape = Shape> {
  shape: Of;
  value: Json | undefined;
  onChange(value: Json | undefined): void;
  /** For the element itself. */
  marks: {
    id?: string;
    required: boolean;
    'aria-label'?: string;
    'aria-describedby'?: string;
    'aria-invalid'?: boolean;
  };
}

export function nameOf(value: Json, { form }: Words): string {
  if (typeof value === 'boolean') return value ? form.yes : form.no;
  if (value === null) return form.nothing;
  return typeof value === 'string' ? value : JSON.stringify(value);
}

const rowsFor = (text: string, least: number): number => Math.min(12, Math.max(least, text.split('\n').length));
const placeholderOf = ({ fallback }: Shape): string | undefined =>
  fallback === undefined ? undefined : typeof fallback === 'string' ? fallback : JSON.stringify(fallback);

/** In a box of one line, Enter submits and Shift+Enter adds a line. An input method's Enter only picks a word. */
function submitOnEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

export function TextControl({ shape, value, onChange, marks }: ControlProps<ShapeOf<'text'>>) {
  const text = typeof value === 'string' ? value : '';
  const shared = {
    ...marks,
    value: text,
    placeholder: placeholderOf(shape),
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value || undefined),
  };
  if (shape.date) return <input type="date" {...shared} />;
  if (shape.long) return <textarea {...shared} rows={rowsFor(text, 2)} />;
  return <textarea {...shared} class="line" rows={rowsFor(text, 1)} autocapitalize="off" onKeyDown={submitOnEnter} />;
}

export function NumberControl({ shape, value, onChange, marks }: ControlProps<ShapeOf<'number'>>) {
  const { words } = useSession();
  const [first] = useState(typeof value === 'number' ? String(value) : '');
  return (
    <input
      {...marks}
      type="number"
      step={shape.integer ? 1 : 'any'}
      min={shape.min}
      max={shape.max}
      placeholder={placeholderOf(shape)}
      defaultValue={first}
      onInput={({ currentTarget: box }) => {
        box.setCustomValidity(isRounded(box.value) ? words.form.rounded : '');
        onChange(box.value === '' ? undefined : box.valueAsNumber);
      }}
    />
  );
}

export function LinesControl({ value, onChange, marks }: ControlProps) {
  const [text, setText] = useState(Array.isArray(value) ? value.join('\n') : '');
  function typed(next: string): void {
    const lines = next.split('\n').flatMap((line) => line.trim() || []);
    setText(next);
    onChange(lines.length > 0 || marks.required ? lines : undefined);
  }
  return (
    <textarea
      {...marks}
      required={false}
      rows={rowsFor(text, 2)}
      autocapitalize="off"
      value={text}
      onInput={({ currentTarget }) => typed(currentTarget.value)}
    />
  );
}

export function JsonControl({ shape, value, onChange, marks }: ControlProps) {
  const { words } = useSession();
  const [text, setText] = useState(value === undefined ? '' : JSON.stringify(value, null, 2));
  function typed(box: HTMLTextAreaElement): void {
    setText(box.value);
    try {
      onChange(box.value.trim() ? JSON.parse(box.value) : undefined);
      box.setCustomValidity(roundedAt(box.value) === undefined ? '' : words.form.rounded);
    } catch {
      box.setCustomValidity(words.form.badJson);
    }
  }
  return (
    <textarea
      {...marks}
      class="mono"
      spellcheck={false}
      autocapitalize="off"
      rows={rowsFor(text, 3)}
      placeholder={placeholderOf(shape) ?? 'JSON'}
      value={text}
      onInput={({ currentTarget }) => typed(currentTarget)}
    />
  );
}
