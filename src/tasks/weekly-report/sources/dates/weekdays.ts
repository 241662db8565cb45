export const WEEKDAY =
  /\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)\b\.?|(?:周|星期|礼拜)[一二三四五六日天]/gi;

const MARKS = ['mon|一', 'tue|二', 'wed|三', 'thu|四', 'fri|五', 'sat|六', 'sun|日|天'].map(
  (marks) => new RegExp(marks, 'i'),
);

/** The first weekday that a text names, from 0 for Monday. */
export function weekdayIn(text: string): number | undefined {
  const name = text.match(WEEKDAY)?.[0];
  return name ? MARKS.findIndex((mark) => mark.test(name)) : undefined;
}
