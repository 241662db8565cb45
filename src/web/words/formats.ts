import type { Words } from './en.ts';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

export type Formats = ReturnType<typeof formatsFor>;

/** Times are in the browser's zone. */
export function formatsFor(words: Words) {
  const locale = navigator.languages.find((tag) => tag.startsWith(words.locale) && isLocale(tag)) ?? words.locale;
  const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const day = { month: 'short', day: 'numeric' } as const;
  const slot = { ...day, ...clock, weekday: 'short' } as const;
  const made = new Map<string, Intl.DateTimeFormat>();
  const dates = (options: Intl.DateTimeFormatOptions) => {
    const [near, far] = [options, { ...options, year: 'numeric' } as const].map((chosen) => {
      const key = JSON.stringify(chosen);
      return made.get(key) ?? made.set(key, new Intl.DateTimeFormat(locale, chosen)).get(key);
    });
    return (at: string | number): string => {
      const date = new Date(at);
      if (Number.isNaN(date.getTime())) return String(at);
      return (date.getFullYear() === new Date().getFullYear() ? near : far)?.format(date) ?? '';
    };
  };
  const weekdayAndTime = new Intl.DateTimeFormat(locale, { ...clock, weekday: 'short' });
  const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 4 });
  const relative = new Intl.RelativeTimeFormat(locale);

  return {
    number: (value: number): string => numbers.format(value),
    moment: dates({ ...day, ...clock }),
    /** 0 is Monday, as was the first day of 2024. */
    weekday: (index: number): string => new Date(2024, 0, 1 + index).toLocaleDateString(locale, { weekday: 'long' }),
    zone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    exact: dates({ ...day, ...clock, second: '2-digit' }),

    /** `own` is as a clock in that zone shows it, and `local` as the browser's does, if that differs. */
    slotIn(at: string, timeZone: string): { own: string; local?: string } {
      const options = { ...slot, ...(new Date(at).getUTCSeconds() > 0 && { second: '2-digit' as const }) };
      try {
        const own = dates({ ...options, timeZone, timeZoneName: 'short' })(at);
        const alike = dates({ ...options, timeZone })(at) === dates(options)(at);
        return { own, local: alike ? undefined : weekdayAndTime.format(new Date(at)) };
      } catch {
        // The daemon may know a zone that this browser does not.
        return { own: dates({ ...options, timeZoneName: 'short' })(at) };
      }
    },

    /** The two largest units. */
    duration(ms: number): string {
      if (ms < 1000) return `${Math.max(0, Math.round(ms))}${words.units.ms}`;
      if (ms < 10_000) return `${Math.round(ms / 100) / 10}${words.units.s}`;
      const first = UNITS.findIndex(([, size]) => ms >= size);
      return UNITS.slice(first, first + 2)
        .map(([unit, size], index) => {
          const count = Math.floor((index === 0 ? ms : ms % (UNITS[first]?.[1] ?? 1)) / size);
          return count > 0 ? `${count}${words.units[unit]}` : '';
        })
        .join(' ')
        .trim();
    },

    fromNow(at: string, now: number): string {
      const ms = Date.parse(at) - now;
      if (Math.abs(ms) < 5000) return ms > 1000 ? words.soon : words.justNow;
      const [unit, size] = UNITS.find(([, least]) => Math.abs(ms) >= least) ?? UNITS[3];
      const name = ({ d: 'day', h: 'hour', m: 'minute', s: 'second' } as const)[unit];
      return relative.format(Math.round(ms / size), name);
    },

    bytes(size: number): string {
      const power = Math.min(3, Math.floor(Math.log2(size || 1) / 10));
      return `${numbers.format(Math.round((size / 1024 ** power) * 10) / 10)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
    },
  };
}

/** Some systems report a language such as `en-US@posix`, on which Intl throws. */
function isLocale(tag: string): boolean {
  try {
    return Intl.getCanonicalLocales(tag).length > 0;
  } catch {
    return false;
  }
}
