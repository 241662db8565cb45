import { clip } from '../../../../base/text.ts';
import type { Section } from '../../entries/entry.ts';
import { ABSENT, type Cue, DECIDING, IDIOMS, LAST_RESORT, UNFINISHED } from '../words/cues.ts';
import type { Role } from '../words/headings.ts';
import { lookUp } from '../words/pattern.ts';
import { respell } from '../words/spelling.ts';
import {
  assigneeIn,
  CAUSE,
  CLAUSE_BREAK,
  DEED,
  isOrder,
  POINTS_BACK,
  PRESENT,
  RESULT,
  SETTLED,
  STILL,
  SUPPOSING,
} from '../words/verbs.ts';
import { readClause } from './grammar.ts';
import { namesIn } from './people.ts';

export interface Piece {
  text: string;
  section: Section;
  /** The clause before it, when it can't be read without. */
  about?: string;
}

/** No pattern sees more than this at once, which keeps the time linear whatever the patterns are. */
const LONGEST_CLAUSE = 300;
const SENTENCE_END = /(?<=[。！？])|(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc|Mr|Ms|Dr|[A-Z])\.) (?=[\p{Lu}@])|\n/u;

export function sentencesOf(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** Words, counting two Chinese characters as one. */
export function wordCount(text: string): number {
  return (text.match(/[^\s\u3000-\u9fff]+/g)?.length ?? 0) + (text.match(/[\u4e00-\u9fff]/g)?.length ?? 0) / 2;
}

export function cueOf(clause: string): Cue | undefined {
  const words = respell(clause.slice(0, LONGEST_CLAUSE))
    .replace(/"[^"]*"|“[^”]*”|《[^》]*》|https?:\S+/g, 'it')

    .trim();
  const assigned = assigneeIn(words);
  if (assigned && (namesIn(assigned) || /^(?:[A-Z]{2,3}(?:\W.*)?|Team|All|Everyone)$/.test(assigned))) return 'next';
  const deciding = lookUp(DECIDING, words);
  if (deciding) return deciding;
  const characters = words.replace(/[^\u4e00-\u9fff]+/g, '').length;
  const chinese = characters > 0 && characters > wordCount(words);
  const { cue, firm } = (chinese ? undefined : readClause(words)) ?? {};
  if (firm && !(cue === 'done' || cue === 'in_progress')) return cue;
  if (UNFINISHED.test(words)) return 'unfinished';
  if (firm) return cue;
  // What is only asked about or waited for is not so yet.
  const main = words.replace(/(?:^|(?<!\bwaiting) )(?:what|how|whether|if|until|when|once|unless)\b.*/i, '');
  return lookUp(IDIOMS, main) ?? (cue === 'result' ? undefined : cue) ?? lookUp(LAST_RESORT, words) ?? cue;
}

export function isNews(cue: Cue | undefined): boolean {
  return cue !== undefined && cue !== 'talk' && cue !== 'remark' && cue !== 'wish';
}

/** Whether a line says something of its own, or only names a topic. */
export function speaks(text: string, role: Role): boolean {
  const cue = cueOf(text);
  return cue ? isNews(cue) : role === 'worked' && RESULT.test(respell(text.slice(0, LONGEST_CLAUSE)));
}

/** What a line under each heading is when its own words say nothing. */
const BY_DEFAULT: Partial<Record<Role, Section>> = {
  done: 'done',
  in_progress: 'in_progress',
  worked: 'in_progress',
  past: 'done',
  today: 'next',
  goals: 'next',
};

/** Sorts one line, clause by clause, under the heading or marker that governs it. */
export function sortLine(text: string, role: Role): Piece[] {
  if (role === 'next')
    return (wordCount(text) > 50 ? sentencesOf(text) : [text]).map((each) => ({ text: each, section: 'next' }));
  if (role === 'risks') {
    const over =
      wordCount(text) <= 50 &&
      SETTLED.test(text.slice(-LONGEST_CLAUSE)) &&
      !/\b(?:not|until|once|still|partly|partially)\b|但|部分/i.test(text);
    if (over || wordCount(text) <= 50) return [{ text, section: over ? 'done' : 'risks' }];
    // A long account opens with the problem and goes on to what was done about it.
    const [problem = '', ...account] = sentencesOf(text);
    return [
      { text: problem, section: 'risks' },
      ...account.flatMap((sentence) => sortSentence(sentence, 'neutral', false)),
    ];
  }
  if (role === 'decisions')
    return /^(?:proposed|proposal|no (?:decision|consensus)|提议|待定)|[?？]$/i.test(text)
      ? []
      : [{ text, section: 'decisions' }];
  if (wordCount(text) <= 8 && !/[,;，；]/.test(text) && ABSENT.test(text)) return [];
  const pieces: Piece[] = [];
  const brief = wordCount(text) <= 50;
  const sentences = sentencesOf(text);
  for (const [at, sentence] of sentences.entries()) {
    const last = pieces.at(-1);
    const before = sentences[at - 1];
    if (before && last?.section === 'risks' && last.text.endsWith(before.slice(-10)) && CAUSE.test(sentence)) {
      last.text += /[。！]$/.test(before) ? sentence : ` ${sentence}`;
      continue;
    }
    const found = sortSentence(sentence, role, !last);
    if (before && found[0] && POINTS_BACK.test(found[0].text))
      found[0].about ??= clip(before, 160).replace(/[.。]$/, '');
    const remark = !last && (role === 'worked' || role === 'past') && cueOf(sentence) === 'remark';
    const unsure =
      remark || /^@\S+$/.test(sentence) || SUPPOSING.test(sentence) || (role === 'past' && PRESENT.test(sentence));
    const fallback = unsure ? undefined : BY_DEFAULT[role];
    const [first] = found;
    if (last && first && found.length === 1 && qualifies(first, last)) join(last, first, ` ${sentence}`);
    else if (first) for (const piece of found) pieces.push(piece);
    else if (last && brief && fallback) last.text += /[。！]$/.test(last.text) ? sentence : ` ${sentence}`;
    else if (fallback && (brief || role === 'done' || role === 'in_progress'))
      pieces.push({ text: sentence, section: fallback });
  }
  return pieces;
}

function sortSentence(sentence: string, role: Role, opening: boolean): Piece[] {
  if (/[?？]$/.test(sentence)) return [];
  const pieces: Piece[] = [];
  let lead = '';
  let supposing = false;
  const clauses = [...clausesOf(sentence)];
  // Under "In progress", "opened the PR; fixing its tests" still reports one finished thing.
  const mixed =
    role === 'in_progress' && clauses.length > 1 && clauses.some(({ clause }) => cueOf(clause) === 'in_progress');
  for (const { gap, clause } of clauses) {
    if (wordCount(clause) <= 8 && ABSENT.test(clause) && clauses.length > 1 && !lead && pieces.length === 0) continue;
    const last = pieces.at(-1);
    supposing = (supposing && !/[;；]/.test(gap)) || SUPPOSING.test(clause);
    // "Discussed caching, and moving the queue" goes on with what was discussed.
    const listed = lead && /^[a-z]+ing /.test(clause) && cueOf(lead) === 'talk';
    const under = mixed && cueOf(clause) === 'done' ? 'neutral' : role;
    const section =
      supposing || listed ? undefined : sectionOf(clause, under, opening && !last && !lead, last?.section);
    if (!section) {
      if (last) last.text += gap + clause;
      else lead += (lead ? gap : '') + clause;
      continue;
    }
    const piece: Piece = { text: clause, section };
    const fallback = BY_DEFAULT[role];
    // Words that only their heading made "in progress" are the cause of the risk that follows them.
    const cause = section === 'risks' && role === 'in_progress' && pieces.length === 1 && !cueOf(last?.text ?? '');
    if (last && (last.section === section || cause || qualifies(piece, last))) join(last, piece, gap + clause);
    else if (last)
      pieces.push(
        wordCount(clause) <= 3 || /\b(?:it|them|those|these)\b|^(?:was|were) /.test(clause)
          ? { ...piece, about: last.text.slice(0, 120) }
          : piece,
      );
    else if (
      lead &&
      fallback &&
      fallback !== 'next' &&
      section === 'next' &&
      wordCount(lead) >= 3 &&
      !/前|\bby\b/.test(clause)
    )
      pieces.push({ text: lead, section: fallback }, piece);
    else pieces.push({ text: lead ? lead + gap + clause : clause, section });
  }
  return pieces;
}

/** "…, not merged yet" has no subject of its own: it says how far the clause before it has come. */
function qualifies(piece: Piece, last: Piece): boolean {
  if (piece.section === 'next' || piece.section === 'decisions' || last.section === 'decisions') return false;
  if (piece.section === 'done') return last.section === 'risks' && SETTLED.test(piece.text.slice(0, LONGEST_CLAUSE));
  const pronoun = /^(?:(?:it|this|that)\b|not\b|[尚暂还]?未|待|等待|目前正在.{0,5}$)/i.test(piece.text);
  return (
    wordCount(piece.text) <= (pronoun ? 6 : 2.5) ||
    (piece.section === 'risks' && last.section === 'in_progress' && /^(?:blocked|stuck|waiting)/i.test(piece.text))
  );
}

function join(last: Piece, piece: Piece, words: string): void {
  last.text += words;
  if (piece.section === 'done' || (last.section !== 'risks' && (last.section !== 'next' || piece.section === 'risks')))
    last.section = piece.section;
}

function* clausesOf(sentence: string): Generator<{ gap: string; clause: string }> {
  let at = 0;
  let gap = '';
  let scanned = 0;
  let brackets = 0;
  let quoted = false;
  const lastQuote = sentence.lastIndexOf('"');
  for (const match of sentence.matchAll(CLAUSE_BREAK)) {
    for (; scanned < match.index; scanned++) {
      if (sentence.charAt(scanned) === '"') quoted = !quoted;
      else if ('(（“'.includes(sentence.charAt(scanned))) brackets++;
      else if (')）”'.includes(sentence.charAt(scanned))) brackets = 0;
    }
    if (brackets > 0 || (quoted && match.index < lastQuote)) continue;
    yield { gap, clause: sentence.slice(at, match.index) };
    gap = match[0];
    at = match.index + gap.length;
  }
  yield { gap, clause: sentence.slice(at) };
}

function sectionOf(clause: string, role: Role, opening: boolean, before: Section | undefined): Section | undefined {
  const cue = cueOf(clause);
  const planning = before === 'next' || role === 'goals' || role === 'today';
  if (opening && (role === 'done' || role === 'in_progress')) {
    // The heading outranks the verbs, except those that deny it.
    if (cue === 'unfinished' || STILL.test(clause)) return 'in_progress';
    if (cue === 'risks' && role === 'in_progress') return 'risks';
    return cue === 'next' &&
      /^(?:next,? )?(?:\S+[ '])?(?:will|ll|going to|plan(?:s|ning)? to|hope to) |^(?:下周|计划|预计|打算)/i.test(clause)
      ? 'next'
      : role;
  }
  switch (cue) {
    case 'talk':
    case 'remark':
      return undefined;
    case 'wish':
      return role === 'neutral' ? undefined : 'next';
    case 'unfinished':
      return 'in_progress';
    case 'result':
      return planning ? 'next' : role === 'in_progress' ? undefined : 'done';
    case 'done':
      return role === 'in_progress' ? undefined : 'done';
    case 'in_progress':
      if (planning && isOrder(clause)) return 'next';
      return before === 'next' && !/正在|ing\b/.test(clause) ? 'next' : cue;
    case undefined:
      if (
        role === 'worked' &&
        !planning &&
        [RESULT, DEED].some((form) => form.test(respell(clause.slice(0, LONGEST_CLAUSE))))
      )
        return 'done';
      return role === 'today' && isOrder(clause) ? 'next' : undefined;
    default:
      return cue;
  }
}
