import { COURTESY, DELIVERED, INSTRUCTION, LIKELY_PLACEHOLDER, NONE, PLACEHOLDER, SMALL_TALK } from '../words/noise.ts';
import { respell } from '../words/spelling.ts';

const LONGEST = 300;

/** Whether a line has nothing in it, even with a marker: "none", a bare link, a template's gap or its instruction. */
export function isBlank(line: string): boolean {
  const text = respell(line.slice(0, LONGEST));
  const worded = /\p{L}|#\d/u.test(text.replace(/(?:https?:\/\/|www\.)\S+/g, '')) || /\/(?:pull|issues)\/\d/.test(text);
  return !worded || saysNone(text) || PLACEHOLDER.test(text) || INSTRUCTION.test(text);
}

/** Without a marker of its own, a greeting and "Task 1" are no news either. */
export function isNoise(line: string): boolean {
  const text = respell(line.slice(0, LONGEST));
  return isBlank(line) || LIKELY_PLACEHOLDER.test(text) || COURTESY.test(text);
}

/** In a channel: comings and goings, and replies that mean nothing without the message before them. */
export function isSmallTalk(line: string): boolean {
  const text = respell(line.slice(0, LONGEST));
  if (DELIVERED.test(text)) return false;
  return (
    !/\d{2}|https?:/.test(text.replace(/\b(?:in|at) \d+|\d+ ?(?:min|分钟)/g, '')) &&
    (SMALL_TALK.test(text) || !/\S \S|\p{Script=Han}{5}/u.test(text))
  );
}

function saysNone(text: string): boolean {
  const plain = (words: string): string => words.replace(/[^\p{L}\p{N}']+/gu, ' ').trim();
  const [opening = '', ...rest] = text.split(/[,.;!，。；！(（]| [-–—] /);
  // "None, though the vendor is slow" goes on to name one.
  const goesOn = /\b(?:but|though|however|except|apart from|other than)\b|但|不过|除了/i.test(rest.join(' '));
  return (
    NONE.test(plain(text)) ||
    (!goesOn &&
      (plain(opening).toLowerCase() !== 'no' || /\b(?:well|fine|good|smooth\w*|not|nothing|didn't)\b/i.test(text)) &&
      NONE.test(plain(opening)))
  );
}
