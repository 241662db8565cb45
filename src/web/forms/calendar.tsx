// Dates and times, in the browser's own pickers. A moment is typed in the browser's zone, and sent in UTC.
import { useState } from 'preact/hooks';
import type { ControlProps } from './controls.tsx';
import type { ShapeOf } from './shape.ts';

const BOXES = {
  // Without a limit, the year takes six digits before the cursor moves on.
  date: { type: 'date', max: '9999-12-31' },
  time: { type: 'time' },
  local: { type: 'datetime-local', max: '9999-12-31T23:59' },
  moment: { type: 'datetime-local', max: '9999-12-31T23:59' },
} as const;

function localOf(moment: string): string {
  const date = new Date(moment);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 16) ?? '';
}

/** A schema may insist on seconds, on their fractions, or on neither. */
function spelt(local: string, { calendar, pattern }: ShapeOf<'text'>): string {
  if (calendar !== 'moment') return local;
  const full = new Date(local).toJSON() ?? '';
  const spellings = [`${full.slice(0, 19)}Z`, full, `${full.slice(0, 16)}Z`];
  return (pattern && spellings.find((one) => new RegExp(pattern).test(one))) || (spellings[0] as string);
}

export function CalendarControl({ shape, value, onChange, marks }: ControlProps<ShapeOf<'text'>>) {
  const given = typeof value === 'string' ? value : '';
  const [first] = useState(shape.calendar === 'moment' ? localOf(given) : given);
  return (
    <input
      {...marks}
      {...(BOXES[shape.calendar ?? 'date'] as { type: 'date' })}
      defaultValue={first}
      onInput={({ currentTarget: box }) => onChange(box.value ? spelt(box.value, shape) : undefined)}
    />
  );
}
