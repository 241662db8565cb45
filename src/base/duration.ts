/** `250ms`, `30s`, `2h`, `3d`, `1h30m`; or a number of milliseconds. */
export type Duration = string | number;

const UNITS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const PART = /(\d{1,15}(?:\.\d{1,6})?)(ms|[wdhms])/y;
const CENTURY = 36_525 * UNITS.d;

function read(text: string): number {
  if (text === '0') return 0;
  const part = new RegExp(PART);
  let total = 0;
  do {
    const found = part.exec(text);
    if (!found) return Number.NaN;
    total += Number(found[1]) * UNITS[found[2] as keyof typeof UNITS];
  } while (part.lastIndex < text.length);
  return total;
}

const holds = (ms: number): boolean => ms >= 0 && ms <= CENTURY;
const complaint = (given: unknown): string =>
  `${JSON.stringify(String(given).slice(0, 60))} is not a duration. Write it like 250ms, 30s, 2h, 3d or 1h30m, up to 100 years.`;

/** Milliseconds. Throws a RangeError that shows the accepted forms. */
export function parseDuration(duration: Duration): number {
  const ms = typeof duration === 'number' ? duration : read(String(duration).trim());
  if (!holds(ms)) throw new RangeError(complaint(duration));
  return Math.round(ms);
}

/** For a time to wait, which is often a moment less the present. One that has passed is 0. */
export function timeLeft(duration: Duration): number {
  const size = typeof duration === 'number' ? -duration : read(/^\s*-(\S+)\s*$/.exec(duration)?.[1] ?? '');
  return size >= 0 && Number.isFinite(size) ? 0 : parseDuration(duration);
}

/** The two largest units, for people: `1h30m`. */
export function formatDuration(ms: number): string {
  let left = Math.max(0, Math.round(ms));
  if (left < 1000) return `${left}ms`;
  const parts = (['d', 'h', 'm', 's'] as const).map((unit) => {
    const count = Math.floor(left / UNITS[unit]);
    left -= count * UNITS[unit];
    return count ? `${count}${unit}` : '';
  });
  const first = parts.findIndex(Boolean);
  return parts.slice(first, first + 2).join('');
}

/** What is wrong with the text as a duration, if anything. */
export const durationFault = (text: string): string | undefined =>
  holds(read(text.trim())) ? undefined : complaint(text);
