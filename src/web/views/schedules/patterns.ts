// Common cron patterns, both ways: from a few choices to a pattern, and back. And any pattern in words.
import cronstrue from 'cronstrue';
import 'cronstrue/locales/zh_CN';

export const WEEKDAYS = ['MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT', 'SUN'];
/** Those that divide an hour. Any other leaves a shorter gap at its end. */
export const STEPS = [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30];

const PARTS = {
  step: STEPS.join('|'),
  minute: '[1-5]?\\d',
  hour: '1?\\d|2[0-3]',
  weekday: `${WEEKDAYS.join('|')}|[0-7]`,
  day: '[1-9]|[12]\\d|3[01]|L',
};
export type Parts = Record<keyof typeof PARTS, string>;
export const USUAL: Parts = { step: '15', minute: '0', hour: '9', weekday: 'MON', day: '1' };

export const PATTERNS = {
  minutes: '*/{step} * * * *',
  hourly: '{minute} * * * *',
  daily: '{minute} {hour} * * *',
  weekdays: '{minute} {hour} * * MON-FRI',
  weekly: '{minute} {hour} * * {weekday}',
  monthly: '{minute} {hour} {day} * *',
};
export type Kind = keyof typeof PATTERNS;

const fill = (template: string, part: (name: keyof Parts) => string): string =>
  template.replace(/\{(\w+)\}/g, (_all, name) => part(name));

export const patternOf = (kind: Kind, parts: Parts): string => fill(PATTERNS[kind], (name) => parts[name]);

/** Undefined for a pattern that is none of the common ones. */
export function readPattern(cron: string): { kind: Kind; parts: Partial<Parts> } | undefined {
  const plain = cron.trim().toUpperCase().split(/\s+/).join(' ').replace(/ 1-5$/, ' MON-FRI');
  for (const kind of Object.keys(PATTERNS) as Kind[]) {
    const shape = fill(PATTERNS[kind].replaceAll('*', '\\*'), (name) => `(?<${name}>${PARTS[name]})`);
    const parts: Partial<Parts> | undefined = new RegExp(`^${shape}$`).exec(plain)?.groups;
    if (!parts) continue;
    // By number, both 0 and 7 are Sunday.
    const weekday = WEEKDAYS[(Number(parts.weekday) + 6) % 7];
    return { kind, parts: { ...parts, ...(weekday && { weekday }) } };
  }
  return undefined;
}

/** Undefined if it cannot be put in words. */
export function describe(cron: string, language: string): string | undefined {
  // With a ? among six fields, cronstrue would take the last for a year, which the daemon does not.
  const whole = cron.replaceAll('?', '*');
  try {
    const text = cronstrue.toString(whole, { locale: language === 'zh' ? 'zh_CN' : 'en', use24HourTimeFormat: true });
    return language === 'zh' ? text.replaceAll(', ', '，').replace(/^在(?=\d\d:)/, '') : text;
  } catch {
    return undefined;
  }
}
