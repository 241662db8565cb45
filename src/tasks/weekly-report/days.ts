// Calendar days as `2026-10-28`, and ISO weeks, which begin on Monday.

const DAY = 86_400_000;

export type Days = { from: string; to: string };

export const addDays = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);

export const daysBetween = (from: string, to: string): number => Math.round((Date.parse(to) - Date.parse(from)) / DAY);

/** The ISO text of a day, or undefined if the calendar has no such day. */
export function dayOf(year: number, month: number, day: number): string | undefined {
  if (year < 1970 || year > 2199) return undefined;
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

export const yearOf = (day: string): number => Number(day.slice(0, 4));

/** That month and day, in whichever year puts it closest to `anchor`. */
export function nearest(month: number, day: number, anchor: string): string | undefined {
  const distance = (other: string): number => Math.abs(daysBetween(anchor, other));
  return [0, -1, 1]
    .flatMap((step) => dayOf(yearOf(anchor) + step, month, day) ?? [])
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** Gives the day that an instant falls on in a time zone. */
export function dayReader(timeZone: string): (ms: number) => string {
  // Making the format costs far more than using it, and most files have no instant.
  let format: Intl.DateTimeFormat | undefined;
  return (ms) => {
    format ??= new Intl.DateTimeFormat('sv-SE', { timeZone });
    return format.format(ms);
  };
}

export function weekAround(day: string): Days {
  const from = addDays(day, -((new Date(day).getUTCDay() + 6) % 7));
  return { from, to: addDays(from, 6) };
}

/** `2026-W44`. A week belongs to the year of its Thursday. */
export function weekName(day: string): string {
  const thursday = addDays(weekAround(day).from, 3);
  const year = thursday.slice(0, 4);
  return `${year}-W${String(Math.floor(daysBetween(`${year}-01-01`, thursday) / 7) + 1).padStart(2, '0')}`;
}

/** Undefined if the year has no such week. */
export function weekNamed(name: string): Days | undefined {
  const from = addDays(weekAround(`${name.slice(0, 4)}-01-04`).from, (Number(name.slice(6)) - 1) * 7);
  return weekName(from) === name ? weekAround(from) : undefined;
}
