// Reads an English clause as a subject, its auxiliaries and its main verb, which together say what kind of news it is.

import type { Cue } from '../words/cues.ts';
import {
  ADJECTIVES,
  ADVERBS,
  DETERMINERS,
  isAction,
  NOUNS_IN_ING,
  PARTICLES,
  PEOPLE,
  POINTERS,
  SUBORDINATORS,
  verbOf,
} from '../words/lexicon.ts';
import { lookUp } from '../words/pattern.ts';
import { AUXILIARIES, type Auxiliary, DEADLINE, HEDGED, OPENING_TIME, PHRASAL } from '../words/verbs.ts';
import { namesIn } from './people.ts';

/** `name` is one unknown word: a handle, initials or a product. `pointer` is "it" or "this". */
type Subject = 'none' | 'person' | 'name' | 'thing' | 'pointer';

interface Clause {
  subject: Subject;
  auxiliaries: Set<Auxiliary>;
  /** From the main verb on. */
  rest: string[];
}

export interface Reading {
  cue: Cue;
  /** The verb settles it, whatever follows: "fixed the crash that blocked us" is no risk. */
  firm?: boolean;
}

const LONGEST_SUBJECT = 9;
const AUXILIARY_OPENERS: ReadonlySet<string> = new Set(
  [...AUXILIARIES.keys()].map((words) => words.split(' ')[0] ?? ''),
);

export function readClause(text: string): Reading | undefined {
  const words =
    text
      .replace(/\([^()]*\)/g, ' ')
      .replace(OPENING_TIME, '')
      .replace(/\b(?:can't|cannot)/gi, 'can not')
      .replace(/\bwon't/gi, 'will not')
      .replace(/n't\b/gi, ' not')
      .replace(/(?<=\w)'(?=(?:ll|ve|re|m|d)\b)|(?<=\b(?:he|she|it|that|there))'(?=s\b)/gi, " '")
      .match(/'?[\p{L}\p{N}@#][\p{L}\p{N}'_/#-]*(?:\.\w+)*|&/gu) ?? [];
  return HEDGED.test(text) ? { cue: 'remark', firm: true } : read(words.slice(0, 40));
}

function read(words: string[]): Reading | undefined {
  const lower = words.map((word) => word.toLowerCase());
  const clause = parse(words, lower);
  if (!clause) return undefined;
  const { auxiliaries, rest, subject } = clause;
  const verb = verbOf(rest[0] ?? '');
  const hands = verb?.kind === 'report' || (rest[1] === 'that' && /^(?:add|share)$/.test(verb?.base ?? ''));
  if (hands && auxiliaries.size === 0 && !verb?.forms.includes('base') && subject !== 'thing') {
    // "Ana reported that the move is done" is as good as "the move is done".
    const from = rest.slice(0, 4).includes('that') ? rest.indexOf('that') + 1 : 1;
    const told = read(words.slice(words.length - rest.length + from));
    return told ?? (/^(?:announce|confirm|report)$/.test(verb?.base ?? '') ? undefined : { cue: 'talk' });
  }
  if (verb?.base === 'wait' && auxiliaries.has('must')) return { cue: 'risks', firm: true };
  if (verb?.base === 'announce' && auxiliaries.has('been')) return { cue: 'done' };
  if (auxiliaries.has('not')) return denied(clause);
  if (auxiliaries.has('might')) return { cue: 'remark' };
  if (auxiliaries.has('will') || auxiliaries.has('must') || auxiliaries.has('wish')) return ahead(clause);
  if (auxiliaries.has('can') && subject === 'person' && isAction(rest[0] ?? '') && DEADLINE.test(rest.join(' ')))
    return { cue: 'next' };
  if (auxiliaries.has('begin')) return subject === 'pointer' ? undefined : { cue: 'in_progress', firm: true };
  if (verb?.forms.includes('ing')) return continuing(clause);
  if (verb?.forms.includes('past') || auxiliaries.has('managed')) return behind(clause);
  if (subject === 'none' && auxiliaries.size === 0)
    return isAction(rest[0] ?? '') && DEADLINE.test(rest.join(' ')) ? { cue: 'next' } : undefined;
  return verb?.kind === 'state' || verb?.kind === 'talk' ? opinion(clause) : { cue: 'remark' };
}

const isAdverb = (word: string): boolean => ADVERBS.has(word) || (/\w{3}ly$/.test(word) && !verbOf(word));

function auxiliaryAt(lower: string[], at: number): [Auxiliary, number] | undefined {
  if (!AUXILIARY_OPENERS.has(lower[at] ?? '')) return undefined;
  for (const length of [6, 5, 4, 3, 2, 1]) {
    const found = at + length <= lower.length && AUXILIARIES.get(lower.slice(at, at + length).join(' '));
    if (found) return [found, length];
  }
  return undefined;
}

function parse(words: string[], lower: string[]): Clause | undefined {
  let start = 0;
  while (isAdverb(lower[start] ?? '') && !(/^[A-Z]\w+ly$/.test(words[start] ?? '') && auxiliaryAt(lower, start + 1)))
    start++;
  let at = verbPosition(words, lower, start);
  if (at < 0) return undefined;
  const subject = subjectOf(words.slice(start, at).filter((word, i) => i === 0 || word === 'and' || !isAdverb(word)));
  const auxiliaries = new Set<Auxiliary>();
  for (; at < lower.length; ) {
    const [auxiliary, length = 1] = auxiliaryAt(lower, at) ?? [];
    // "Did the audit" and "got the keys" have no other verb.
    const main =
      (auxiliary === 'did' && lower[at + 1] !== 'not') ||
      (auxiliary === 'got' && (auxiliaries.size > 0 || !verbOf(lower[at + 1] ?? '')?.forms.includes('past')));
    if (main || (!auxiliary && !isAdverb(lower[at] ?? ''))) break;
    if (auxiliary) auxiliaries.add(auxiliary);
    at += length;
  }
  return { subject, auxiliaries, rest: lower.slice(at) };
}

function verbPosition(words: string[], lower: string[], start: number): number {
  const finite = (at: number): boolean =>
    /^(?:is|are|was|were|has|have|will|would|should|can|could|needs|says|seems|means|makes)$/.test(lower[at] ?? '');
  for (let at = start; at < Math.min(lower.length, start + LONGEST_SUBJECT); at++) {
    const word = lower[at] ?? '';
    if (at > start ? SUBORDINATORS.has(word) : word === 'that' && PEOPLE.has(lower[at + 1] ?? '')) return -1;
    // Will and May are people too, and "the plan to" is a noun.
    if (DETERMINERS.has(lower[at - 1] ?? '') && !/^(?:this|these|those|all)$/.test(lower[at - 1] ?? '')) continue;
    const named =
      /^(?:May|Will)$/.test(words[at] ?? '') && (at > start || /^(?:\w+[^e]ed|is|has|and)$/.test(lower[at + 1] ?? ''));
    if (auxiliaryAt(lower, at) && !named && !(at > start && /^(?:be|been|being)$/.test(word))) return at;
    const verb = verbOf(word);
    if (!verb || lower[at - 1] === 'to') continue;
    const person = at > start && subjectOf(words.slice(start, at)) === 'person';
    if (person && (verb.kind === 'state' || verb.kind === 'report' || /^[a-z]/.test(words[at] ?? ''))) {
      if (verb.kind || verb.forms.includes('past')) return at;
    }
    if (at > start && !verb.forms.includes('past') && !(verb.kind === 'state' && verb.forms.includes('third')))
      continue;
    // In "automated tests are slow" and "porting it is hard", the true verb is still to come.
    const reach = verb.forms.includes('past') ? (DETERMINERS.has(lower[at + 1] ?? '') ? 0 : 3) : 7;
    const following = lower.slice(at + 1, at + 1 + reach);
    const end = following.findIndex((each) => SUBORDINATORS.has(each) || PEOPLE.has(each) || each === 'and');
    const later = following.slice(0, end < 0 ? undefined : end).some((_, i) => finite(at + 1 + i));
    const noun =
      at === start &&
      verb.kind !== 'report' &&
      verb.kind !== 'state' &&
      verb.kind !== 'talk' &&
      !verb.forms.includes('past') &&
      !verb.forms.includes('ing');
    if (noun && !(isAction(word) && DEADLINE.test(lower.join(' ')) && !later)) continue;
    if (!later || verb.kind === 'report' || (verb.kind === 'state' && !verb.forms.includes('base'))) return at;
  }
  return -1;
}

function subjectOf(words: string[]): Subject {
  const last = words.at(-1)?.toLowerCase();
  if (!last) return 'none';
  const capitalised = /^[@\p{Lu}]/u.test(words[0] ?? '') && /^[@\p{Lu}]/u.test(words.at(-1) ?? '');
  if (PEOPLE.has(last) || /^team$/i.test(words[0] ?? '') || (capitalised && namesIn(words.join(' ')))) return 'person';
  if (words.length === 1 && /^[a-z]+(?:ions|ents|ers|ies|ings)$/.test(words[0] ?? '')) return 'thing';
  if (POINTERS.has(last) || /^(?:no|none|nobody|nothing|if|when|once|until)$/i.test(words[0] ?? '')) return 'pointer';
  return words.length === 1 || (words.length === 3 && /^(?:and|&)$/.test(words[1] ?? '')) ? 'name' : 'thing';
}

const acts = ({ subject }: Clause): boolean => subject === 'none' || subject === 'person';

function opinion(clause: Clause): Reading {
  return {
    cue: 'remark',
    firm: acts(clause) && /^(?:thinks|believes|wonder|guess|suggest|propose|ask|recommend)/.test(clause.rest[0] ?? ''),
  };
}

function denied(clause: Clause): Reading {
  const { auxiliaries, rest } = clause;
  const verb = verbOf(rest[0] ?? '');
  const work = verb?.kind === 'finish' || verb?.kind === 'work';
  if (auxiliaries.has('will') || auxiliaries.has('might') || auxiliaries.has('must')) return { cue: 'remark' };
  if ((auxiliaries.has('can') || auxiliaries.has('managed')) && work && acts(clause))
    return { cue: verb.base === 'attend' || verb.base === 'make' ? 'remark' : 'risks' };
  return { cue: work && auxiliaries.has('have') && verb.forms.includes('past') ? 'unfinished' : 'remark' };
}

function ahead(clause: Clause): Reading {
  const { auxiliaries, rest, subject } = clause;
  const verb = verbOf(rest[0] ?? '');
  const passive = auxiliaries.has('be') && !verb?.forms.includes('ing');
  const work = verb?.kind === 'finish' || verb?.kind === 'work';
  const dated = DEADLINE.test(rest.join(' '));
  const agent = acts(clause) || subject === 'name';
  const doing = passive
    ? (work && (subject !== 'pointer' || dated || verb.kind === 'finish')) ||
      (dated && /^(?:ready|out|live|available)$/.test(rest[0] ?? '') && subject !== 'person' && subject !== 'none')
    : agent
      ? (verb
          ? (verb.kind !== 'state' ||
              (auxiliaries.has('will') && /^(?:think about|see (?:if|about|to))\b/.test(rest.join(' ')))) &&
            verb.kind !== 'trouble' &&
            verb.base !== 'say'
          : acts(clause) && auxiliaries.has('will') && !auxiliaries.has('have')) ||
        (auxiliaries.has('have') && acts(clause) && /^(?:a|an|the|it)$/.test(rest[0] ?? ''))
      : (dated && Boolean(verb) && verb?.kind !== 'trouble') ||
        /^(?:ship|launch|land|start|begin|resume|continue|go out|go live|roll out|take place)\b/.test(rest.join(' '));
  if (!doing) return { cue: 'remark' };
  if (auxiliaries.has('wish') && !dated && (passive || !auxiliaries.has('be'))) return { cue: 'wish' };
  if (auxiliaries.has('must') && passive && !dated) return { cue: 'wish' };
  return { cue: 'next', firm: true };
}

function continuing(clause: Clause): Reading | undefined {
  const { auxiliaries, rest, subject } = clause;
  const [word = '', object] = rest;
  const kind = verbOf(word)?.kind;
  if (kind === 'state' || kind === 'talk' || kind === 'report')
    return subject === 'none' ? undefined : { cue: 'remark' };
  const phrasal = lookUp(PHRASAL, rest.join(' '));
  if (phrasal || kind === 'trouble') return phrasal && { cue: phrasal };
  if (!acts(clause))
    return subject === 'name' && auxiliaries.size > 0 && kind && object ? { cue: 'in_progress' } : undefined;
  if (subject === 'none' && auxiliaries.size === 0) {
    const governs = DETERMINERS.has(object ?? '') || /^(?:up|out|on)$/.test(object ?? '');
    const named =
      NOUNS_IN_ING.has(word) ||
      /^(?:strategy|plan|process|guidelines?|framework|tools?|policy)$/.test(rest.slice(1).join(' '));
    if (!object || (!governs && (!kind || named)) || /^(?:done|completed?|finished)$/.test(object)) return undefined;
  }
  return { cue: 'in_progress' };
}

function behind(clause: Clause): Reading | undefined {
  const { auxiliaries, rest, subject } = clause;
  const [word = '', object] = rest.filter((each, at) => at === 0 || each === 'and' || !isAdverb(each));
  const verb = verbOf(word);
  const kind = verb?.kind;
  const phrasal = lookUp(PHRASAL, rest.join(' '));
  if (phrasal) return { cue: phrasal, firm: true };
  if (auxiliaries.has('being')) return kind === 'state' ? undefined : { cue: 'in_progress' };
  if (kind === 'talk') return { cue: 'talk', firm: acts(clause) };
  if (kind === 'state' || kind === 'report') return subject === 'none' ? undefined : { cue: 'remark' };
  if (kind === 'trouble')
    return /^(?:encounter|struggle|stall|regress)$/.test(verb?.base ?? '') ? { cue: 'risks' } : undefined;
  if (kind === 'effort') {
    if (/^(?:help|assist|investigate|explore|tackle)$/.test(verb?.base ?? '') && acts(clause))
      return { cue: 'done', firm: true };
    const begun = /^(?:start|begin|kick|resume)$/.test(verb?.base ?? '') && subject !== 'pointer';
    return acts(clause) || begun || (subject === 'name' && object === 'on')
      ? { cue: 'in_progress', firm: true }
      : undefined;
  }
  if (auxiliaries.has('is')) return { cue: kind === 'finish' && object !== 'by' ? 'done' : 'remark' };
  if (auxiliaries.has('was') || auxiliaries.has('been') || auxiliaries.has('got'))
    return kind ? { cue: 'done' } : undefined;
  if (auxiliaries.has('can')) return { cue: 'remark' };
  if (auxiliaries.has('have') || auxiliaries.has('managed'))
    return subject === 'pointer' && kind !== 'finish' ? undefined : { cue: 'done', firm: acts(clause) };
  if (acts(clause)) {
    // "Set up the server" may be an order, unless a sure past tense stands beside it.
    const unsure = subject === 'none' && verb?.forms.includes('base') && !/ and \w+ed\b/.test(rest.join(' '));
    if (subject === 'none' && ADJECTIVES.has(word) && !DETERMINERS.has(object ?? '') && rest.length <= 3)
      return undefined;
    if (unsure) return DEADLINE.test(rest.join(' ')) ? { cue: 'next' } : undefined;
    if (!object) return kind === 'finish' ? { cue: subject === 'none' ? 'result' : 'done' } : undefined;
    if (object === 'by' && kind === 'finish' && subject === 'none') return { cue: 'result' };
    return /^(?:by|that|how|not)$/.test(object) ? undefined : { cue: 'done', firm: true };
  }
  if (!kind || subject === 'pointer' || verb?.forms.includes('base')) return undefined;
  if (!object || (PARTICLES.has(object) && (kind === 'finish' || /^(?:up|out|and|last|yesterday|today)$/.test(object))))
    return { cue: 'result' };
  return subject === 'name' && !PARTICLES.has(object) ? { cue: 'done' } : undefined;
}
