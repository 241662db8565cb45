// The boxes that a person types in. Each keeps its own text, since half a number or half of some JSON is no value yet.
import type { TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isRounded, roundedAt } from '../../base/rounded.ts';
import type { Json } from '../api/types.ts';
import { useSession } from '../session.ts';
import type { Words } from '../words/en.ts';
import { type Shape, type ShapeOf, same, unread, unreadText } from './shape.ts';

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
    /** The field's path, by which the form tells it of a mistake. */
    'data-field'?: string;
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
  if (shape.long) return <textarea {...shared} rows={rowsFor(text, 2)} />;
  return <textarea {...shared} class="line" rows={rowsFor(text, 1)} autocapitalize="off" onKeyDown={submitOnEnter} />;
}

/** Keeps the form from being sent while there is a `fault`, also one that came back with a draft. */
function useFault<Box extends HTMLInputElement | HTMLTextAreaElement>(fault: string) {
  const box = useRef<Box>(null);
  useLayoutEffect(() => box.current?.setCustomValidity(fault), [fault]);
  return box;
}

export function NumberControl({ shape, value, onChange, marks }: ControlProps<ShapeOf<'number'>>) {
  const { words } = useSession();
  const [first] = useState(unreadText(value) ?? (typeof value === 'number' ? String(value) : ''));
  return (
    <input
      {...marks}
      ref={useFault<HTMLInputElement>(unreadText(value) === undefined ? '' : words.form.rounded)}
      type="number"
      step={shape.integer ? 1 : 'any'}
      min={shape.min}
      max={shape.max}
      placeholder={placeholderOf(shape)}
      defaultValue={first}
      onInput={({ currentTarget: { value: text } }) =>
        onChange(text === '' ? undefined : isRounded(text) ? unread('number', text) : Number(text))
      }
    />
  );
}

/** What a list holds when it has these items: nothing if its default would give the same. */
export const listValue = (items: Json[], { fallback = [] }: Shape, required: boolean): Json | undefined =>
  !required && same(items, fallback) ? undefined : items;

export function LinesControl({ shape, value, onChange, marks }: ControlProps<ShapeOf<'list'>>) {
  const shown = value ?? shape.fallback;
  const [text, setText] = useState(Array.isArray(shown) ? shown.join(shape.words ? ', ' : '\n') : '');
  function typed(next: string): void {
    const items = next.split(shape.words ? /[\s,，、]/ : '\n').flatMap((item) => item.trim() || []);
    setText(next);
    onChange(listValue(items, shape, marks.required));
  }
  const shared = {
    ...marks,
    required: false,
    autocapitalize: 'off' as const,
    value: text,
    onInput: (event: { currentTarget: { value: string } }) => typed(event.currentTarget.value),
  };
  return shape.words ? <input {...shared} /> : <textarea {...shared} rows={rowsFor(text, 2)} />;
}

/** `fault` is a key of the form's words. */
function readJson(text: string): { value?: Json; fault?: 'rounded' | 'badJson' } {
  try {
    const value = text.trim() ? JSON.parse(text) : undefined;
    return roundedAt(text) === undefined ? { value } : { value: unread('json', text), fault: 'rounded' };
  } catch {
    return { value: unread('json', text), fault: 'badJson' };
  }
}

export function JsonControl({ shape, value, onChange, marks }: ControlProps) {
  const { words } = useSession();
  const [text, setText] = useState(() => unreadText(value) ?? JSON.stringify(value, null, 2) ?? '');
  const { fault } = readJson(text);
  return (
    <textarea
      {...marks}
      ref={useFault<HTMLTextAreaElement>(fault ? words.form[fault] : '')}
      class="mono"
      spellcheck={false}
      autocapitalize="off"
      rows={rowsFor(text, 3)}
      placeholder={placeholderOf(shape) ?? 'JSON'}
      value={text}
      onInput={({ currentTarget }) => {
        setText(currentTarget.value);
        onChange(readJson(currentTarget.value).value);
      }}
    />
  );
}
