import { weekNamed } from '../../days.ts';
import { respell } from '../words/spelling.ts';
import { monthNamed } from './months.ts';

/** A date as written, before its year and the order of its numbers are settled. */
export interface Written {
  start: number;
  end: number;
  year?: number;
  month: number;
  day: number;
  /** `8/10`: the month and the day may be the other way round. */
  swappable?: boolean;
  /** `8.11` or `3/4`: as likely a version or a fraction, so a date only where one is expected. */
  doubtful?: boolean;
  /** Further days that it covers. */
  length?: number;
}

const MONTH =
  '(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\\.?';
const YEAR = '((?:19|20|21)\\d\\d)';
const NTH = '(\\d{1,2})(?:st|nd|rd|th)?';
const UNTIL = ' ?(?:[-–—~～]|to|至|到) ?';

type Parts = Omit<Written, 'start' | 'end'>;
type Form = readonly [RegExp, (groups: (string | undefined)[]) => Parts | undefined];

const form = (source: string, read: Form[1]): Form => [new RegExp(source, 'gi'), read];
const named = (name = ''): number => monthNamed(name);
const parts = (
  year: string | undefined,
  month: string | number | undefined,
  day: string | undefined,
  last?: string,
): Parts => ({
  ...(year && { year: Number(year) + (year.length === 2 ? 2000 : 0) }),
  month: Number(month),
  day: Number(day),
  ...(Number(last) > Number(day) && Number(last) <= 31 && { length: Number(last) - Number(day) }),
});

/** Earlier forms win where two overlap. */
const FORMS: readonly Form[] = [
  form(`(?<!\\d)${YEAR}[-_ ]?W(\\d\\d?)(?!\\d)`, ([year, week]) => {
    const [y, m, d] = weekNamed(`${year}-W${week?.padStart(2, '0')}`)?.from.split('-') ?? [];
    return y ? { ...parts(y, m, d), length: 6 } : undefined;
  }),
  form(
    '(?<![a-z\\d])(\\d\\d?)([-/]|\\. )([a-zà-žа-я]{3,9}|[\\d一二三四五六七八九十]{1,2}[月월])\\.?(?:\\2|(?<=\\. .{3,10}) )(\\d{4}|\\d\\d(?!:))(?!\\d)',
    ([d, , m, y]) => parts(y, named(m), d),
  ),
  form(`(?<!\\d)${YEAR}\\\\?([-/._])(\\d\\d?)\\\\?\\2(\\d\\d?)(?!\\d)`, ([y, , m, d]) => parts(y, m, d)),
  form(
    `(?<!\\d)(?:(\\d{4}|\\d\\d) ?年 ?)?(\\d\\d?) ?月 ?(\\d\\d?)(?!\\d) ?[日号]?(?:${UNTIL}(\\d\\d?) ?[日号])?`,
    ([y, m, d, last]) => parts(y, m, d, last),
  ),
  form(`(?<![\\d#])${YEAR}(\\d\\d)(\\d\\d)(?!\\d)`, ([y, m, d]) => parts(y, m, d)),
  form(`(?<![a-z\\d])${YEAR}[-/ ]${MONTH}[-/ ](\\d\\d?)(?!\\d)`, ([y, m, d]) => parts(y, named(m), d)),
  form(
    `(?<![a-z])${MONTH}[-_ ]?${NTH}(?![\\d:])(?:${UNTIL}${NTH}(?![\\d:]| ?(?:[ap]m|${MONTH.replace('(', '(?:')})))?(?:[,_ -]{1,2}${YEAR}(?!\\d))?`,
    ([m, d, last, y]) => parts(y, named(m), d, last),
  ),
  form(
    `(?<![a-z\\d:.])${NTH}(?:${UNTIL}${NTH})?(?: of)?[-_ ]?${MONTH}(?:[,_ -]{1,2}${YEAR}(?!\\d))?`,
    ([d, last, m, y]) => (m === 'may' && !y ? undefined : parts(y, named(m), d, last)),
  ),
  form(`(?<![\\d./])(\\d\\d?)([-/._])(\\d\\d?)\\2${YEAR}(?!\\d)`, ([a, mark, b, y]) => ({
    ...(mark === '.' ? parts(y, b, a) : parts(y, a, b)),
    swappable: true,
  })),
  form(
    '(?<![\\d./-])(\\d\\d?)([-/]|(?<=\\d\\d)\\.(?=\\d\\d))(\\d\\d?)\\2(\\d\\d)(?![\\d/]|\\.\\d)',
    ([a, mark, b, y]) => ({
      ...(mark === '.' ? parts(y, b, a) : parts(y, a, b)),
      swappable: true,
      doubtful: mark !== '/',
    }),
  ),
  form('(?<![\\da-z./#:])(\\d\\d?)([/.])(\\d\\d?)(?![\\d%a-z/]|\\.\\d)', ([a, mark, b]) => ({
    ...parts(undefined, a, b),
    swappable: mark === '/',
    doubtful: true,
  })),
  form('(?<![\\da-z./#:])(\\d\\d)-(\\d\\d)(?![\\d%a-z:]|-\\d)', ([m, d]) => ({
    ...parts(undefined, m, d),
    doubtful: true,
  })),
];

/** A date further in than this dates nothing, and the bound keeps the search cheap. */
const LONGEST = 1000;

/** Every date in the text, in order. Those inside links are passed over. */
export function findWritten(text: string): Written[] {
  if (!/[\d０-９]/.test(text)) return [];
  let rest = respell(text.slice(0, LONGEST)).replace(/https?:\/\/\S+/g, (url) => '\0'.repeat(url.length));
  const found: Written[] = [];
  for (const [pattern, read] of FORMS) {
    rest = rest.replace(pattern, (whole: string, ...tail: unknown[]) => {
      const start = tail.at(-2) as number;
      const date = read(tail.slice(0, -2) as (string | undefined)[]);
      if (!date) return whole;
      if (date.swappable && date.month > 12) Object.assign(date, { month: date.day, day: date.month });
      if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31) return whole;
      found.push({ ...date, start, end: start + whole.length });
      return '\0'.repeat(whole.length);
    });
    if (!/\d/.test(rest)) break;
  }
  return found.sort((a, b) => a.start - b.start);
}
