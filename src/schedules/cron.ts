// The slots of a cron pattern. Times are milliseconds since 1970, and nothing here reads a clock.
import { Cron } from 'croner';

export interface Slots {
  /** The first slot later than `time`; null if there is none. */
  after(time: number): number | null;
  /** Up to `count` slots later than `time`, oldest first. */
  next(count: number, time: number): number[];
  /** Up to `count` slots no later than `time`, oldest first. */
  last(count: number, time: number): number[];
}

export function slotsOf(pattern: string, timezone: string): Slots {
  // With no callback croner keeps no timer. `no-wildcard` is classic cron's rule for daylight saving: `30 1,2 * * *`
  // names fixed times, and so runs once for each, where by default it would lose one and double the other.
  const cron = new Cron(pattern, { timezone, mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard', sloppyRanges: true });
  const times = (dates: Date[]): number[] => dates.map((date) => date.getTime());
  const second = (time: number): number => Math.floor(time / 1000) * 1000;
  return {
    after: (time) => cron.nextRun(new Date(second(time)))?.getTime() ?? null,
    next: (count, time) => times(cron.nextRuns(count, new Date(second(time)))),
    last: (count, time) => times(cron.previousRuns(count, new Date(second(time) + 1000))).reverse(),
  };
}

/** AWS's six fields end in a year and have a `?` for the day or the weekday, where ours have the hour and the month. */
function awsFault(pattern: string): string | undefined {
  const fields = pattern.replace(/^cron\((.*)\)$/, '$1').split(/\s+/);
  if (fields.length !== 6 || !(fields[2] === '?' || fields[4] === '?')) return undefined;
  return (
    `${JSON.stringify(pattern)} looks like a pattern for AWS, which ends in a year. Here six fields begin with ` +
    'seconds, so it means other times. Leave the year out, write * for ?, and give weekdays by name.'
  );
}

/** Why this is no usable pattern, if it isn't. */
export function patternFault(pattern: string): string | undefined {
  const advice = 'Write five fields (minute, hour, day, month, weekday), or six with seconds first: "0 9 * * MON".';
  const shown = JSON.stringify(pattern);
  const zone = /^(?:CRON_)?TZ=(\S*)/.exec(pattern)?.[1];
  if (zone !== undefined) return `${shown} begins with a time zone. Leave it out, and give "timezone": "${zone}".`;
  // croner would take a date for a pattern.
  const shaped = /^(?:@[a-z]+|[^\s:]+(?:\s+[^\s:]+){4,5})$/i.test(pattern);
  if (!shaped) return `${shown} is not a cron pattern. ${advice}`;
  try {
    if (slotsOf(pattern, 'UTC').after(0) === null) return `${shown} names a day that never comes.`;
  } catch (error) {
    const why = (error as Error).message.replace(/^CronPattern: /, '');
    return awsFault(pattern) ?? `${shown} is not a cron pattern (${why}). ${advice}`;
  }
  return undefined;
}

export function isTimezone(name: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone: name });
    // Newer versions of Node also take an offset, which a home could then not carry to an older one.
    return /^[a-z]/i.test(name);
  } catch {
    return false;
  }
}

/** Abbreviations that name one zone, with the daylight saving that it has. */
const PLAIN_ZONES = ['GMT', 'UCT', 'CET', 'EET', 'MET', 'WET', 'HST', 'JST'];

/** Node reads CST as Chicago, BST as Dhaka, and EST as a zone with no summer time, whatever their writer meant. */
function zoneFault(name: string): string | undefined {
  if (!/^[a-z]{2}t$/i.test(name) || PLAIN_ZONES.includes(name.toUpperCase())) return undefined;
  const taken = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  return `"${name}" is an abbreviation that can stand for several zones, and is read as ${taken}. Give a place, such as Asia/Shanghai or America/Chicago.`;
}

interface Timing {
  cron: string;
  timezone?: string | undefined;
}

interface Misreading {
  path: [keyof Timing];
  message: string;
}

/** What would run at other times than was meant. An earlier release took these, so what is `stored` already passes. */
export function misreadings({ cron, timezone }: Timing, stored?: Timing): Misreading[] {
  const pattern = cron !== stored?.cron && awsFault(cron);
  const zone = timezone !== undefined && timezone !== stored?.timezone && zoneFault(timezone);
  const found: Misreading[] = [];
  if (pattern) found.push({ path: ['cron'], message: pattern });
  if (zone) found.push({ path: ['timezone'], message: zone });
  return found;
}

/** `nightly-20261030T090700Z`. Because the id is the slot, a second try at creating the run finds the first. */
export function runId(schedule: string, slot: number): string {
  return `${schedule}-${new Date(slot).toISOString().replace(/[-:]|\.\d+/g, '')}`;
}
