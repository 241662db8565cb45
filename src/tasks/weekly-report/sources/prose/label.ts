import { findWritten } from '../dates/forms.ts';
import {
  APPRAISAL,
  CLOSES_WITH_LABEL,
  FILLER,
  NOISE_HEADING,
  OPENS_WITH_LABEL,
  ROLES,
  type Role,
  TELLING,
} from '../words/headings.ts';
import { lookUp } from '../words/pattern.ts';
import { respell } from '../words/spelling.ts';

export interface Label {
  role: Role;
  /** Whom or what it is for: "Payments" in "Payments: next steps". */
  subject?: string;
}

const LONGEST = 90;
const EVERY_ROLE = ROLES.map(([, pattern]) => new RegExp(pattern.source, 'gi'));
const JOINER = / (?:and|vs\.?) | ?[&/+,] ?|以及|[与和及、]/i;
const NUMBERING =
  /^(?:(?:\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4}|[A-H]|[一二三四五六七八九十]{1,3})[.、．)）] ?|\d(?:\.\d){0,3} |第.部分[:： ]?|议程 ?\d+ ?[:：] ?)/;

/** A heading's words, without its number, symbols, dates, asides and closing marks. */
export function bare(text: string): string {
  let rest = text.slice(0, 300);
  for (const { start, end } of findWritten(rest).reverse())
    if (start > 0 || end > 4) rest = rest.slice(0, start) + rest.slice(end);
  const trim = (words: string): string => words.replace(/^[^\p{L}\p{N}@]+/u, '').replace(/[^\p{L}\p{N}%+]+$/u, '');
  rest = respell(rest)
    .replace(/:[a-z_]{3,30}:|\p{Extended_Pictographic}|\ufe0f/gu, ' ')
    .replace(/\s+/g, ' ');
  return trim(trim(rest.replace(/(?<=\p{L} ?)(?:[(（][^()（）]*[)）]|\[[^[\]]*\])/gu, '')).replace(NUMBERING, ''));
}

/** The role of a line that is a heading and nothing else. `loose` also allows a subject beside the heading's words. */
export function labelOf(text: string, loose = false): Label | undefined {
  if (text.length > LONGEST || /\b(?:pr|issue|bug|ticket) ?#\d/i.test(text)) return undefined;
  const words = bare(text);
  // "13 Dec (recording)" heads a whole meeting.
  if (NOISE_HEADING.test(words)) return findWritten(text)[0]?.start === 0 ? undefined : { role: 'noise' };
  // Formal minutes shout their decisions; a quiet "Resolved" is finished work.
  if (words === 'RESOLVED') return { role: 'decisions' };
  const role = pureRole(words);
  if (role || !loose) return role && { role };
  const asked = /^(?:what|which|who|how|any|are there|is there|(?:do|did|have|are|were) you)\b[^?]*(?=\?)/i.exec(
    words.concat(text.includes('?') ? '?' : ''),
  )?.[0];
  if (asked) {
    // Only a question put to the writer is a heading; "how do we fix this problem?" is a topic.
    const answer = /\b(?:you|your|i|my)\b/i.test(asked)
      ? APPRAISAL.test(asked)
        ? 'noise'
        : lookUp(ROLES, asked)
      : undefined;
    return answer && { role: answer };
  }
  const opens = OPENS_WITH_LABEL.exec(words);
  const closes = CLOSES_WITH_LABEL.exec(words);
  const [label, subject] = opens ? [opens[1], opens[2]] : [closes?.[2], closes?.[1]];
  const looseRole = label && pureRole(label);
  // "Migration done" is news, and "not done" the opposite of its last word.
  if (!looseRole || !subject || (!opens && /^(?:done|completed|in progress)$/i.test(label))) {
    const told =
      words.split(' ').length <= 9 &&
      !/[,，:：]|^(?:no|\w+ed (?:the|all|our))\b/i.test(words) &&
      lookUp(TELLING, words);
    return told ? { role: told } : undefined;
  }
  // "Introduction and next steps" is two headings in one.
  return /(?:[和与及&]|\band)$/.test(subject) ? { role: 'neutral' } : { role: looseRole, subject };
}

function pureRole(words: string): Role | undefined {
  const role = lookUp(ROLES, words);
  if (!role) return undefined;
  const rest = EVERY_ROLE.reduce((left, pattern) => left.replace(pattern, ' '), words).replace(FILLER, ' ');
  if (/\p{L}/u.test(rest)) return undefined;
  const roles = new Set(words.split(JOINER).map((part) => lookUp(ROLES, part)));
  if (roles.has('issues') && roles.has('risks')) return 'risks';
  // "Agenda and actions" heads the whole of the minutes.
  if (
    roles.size > 1 &&
    roles.has('neutral') &&
    /\b(?:agenda|notes|discussions?|minutes)\b/i.test(words) &&
    (role === 'next' || role === 'decisions')
  )
    return 'neutral';
  for (const silent of [undefined, 'neutral', 'goals'] as const) roles.delete(silent);
  if (roles.size < 2) return role;
  // A heading for two things at once leaves it to each line's verbs.
  if (roles.has('next')) return 'goals';
  return roles.has('risks') ? 'neutral' : 'worked';
}

/** Whether a line introduces what follows. Chat's `:tada:` also ends in a colon. */
export function endsInColon(text: string): boolean {
  return /[:：]$/.test(text.slice(-80).replace(/(?:(?:^| ?(?<![\p{L}\d])):[a-z\d_+-]{2,30}:)+$/u, ''));
}

/** `Name: value`, `[Name] value` or `Name - value`. */
export function splitPrefix(
  text: string,
): { name: string; value: string; mark: 'colon' | 'bracket' | 'dash' } | undefined {
  const head = text.slice(0, 100);
  const bracket = /^[[【]([^\]】]{1,30})[\]】][:： ]{0,2}/.exec(head) ?? /^\((\p{Lu}\p{Ll}+)\) (?=\p{Lu})/u.exec(head);
  const colon = /^([^:：,，。;；]{1,60}?) ?(?:：|:(?!\/\/|:)(?!(?<=\d:)\d)) ?/.exec(head);
  const dash = /^([^:：,，。;；]{1,30}?) (?:[-–—]{1,2}|->|→) /.exec(head) ?? /^((?:what|any)[^?]{1,60}\?) /i.exec(head);
  const match = bracket ?? (dash && (!colon || dash[0].length < colon[0].length) ? dash : colon);
  if (!match || /\p{Ll}{3}[.!] /u.test(match[1] ?? '')) return undefined;
  const mark = match === bracket ? 'bracket' : match === dash ? 'dash' : 'colon';
  return { name: (match[1] ?? '').trim(), value: text.slice(match[0].length).trim(), mark };
}
